"""A digest of everything that goes into a kernel's machine code.

Numba copies into a kernel the functions that it calls and the globals that they read, from any
module. So this follows the same names. It reads the loaded bytecode and not the files: paths, times
and comments do not count, and a file edited after its import cannot mislabel the old code.
"""

import hashlib
import inspect
import sys
from collections.abc import Iterator
from enum import Enum
from functools import cache
from numbers import Number
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np
from numba.core import types
from numba.core.dispatcher import Dispatcher

_COMPILER = ("jit", "pipeline", "references", "linking", "cache")
"""The modules that decide how any kernel is compiled and stored."""


def fingerprint(function: Any, signature: Any) -> str:
    """Of a Python function as a kernel, for these argument types."""
    options = [_source_digest(f"{__package__}.{name}") for name in _COMPILER]
    return digest(options, *_function_parts(function, set()), *_type_parts(signature))


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def _function_parts(function: Any, seen: set[object]) -> Iterator[object]:
    yield function.__module__, function.__qualname__
    if function not in seen:
        seen.add(function)
        captured = tuple(cell.cell_contents for cell in function.__closure__ or ())
        yield from _code_parts(function.__code__, function.__globals__, seen)
        yield from _value_parts((function.__defaults__, captured), function.__code__, seen)


def _code_parts(code: CodeType, scope: dict[str, Any], seen: set[object]) -> Iterator[object]:
    yield code.co_code, code.co_names, code.co_varnames, code.co_argcount
    for constant in code.co_consts:
        yield from _code_parts(constant, scope, seen) if inspect.iscode(constant) else [constant]
    yield from _named_parts(scope, code, seen)


def _named_parts(scope: dict[str, Any], code: CodeType, seen: set[object]) -> Iterator[object]:
    for name in code.co_names:
        if name in scope:
            yield name
            yield from _value_parts(scope[name], code, seen)


def _value_parts(value: Any, reader: CodeType, seen: set[object]) -> Iterator[object]:
    if isinstance(value, Dispatcher):
        yield value.targetoptions.get("forceinline")
        yield from _function_parts(value.py_func, seen)
    elif isinstance(value, ModuleType):
        # What a library holds depends on what else was imported, and its version says enough.
        is_library = value.__name__.partition(".")[0] in ("numpy", "numba")
        yield value.__name__
        if not is_library and (value, id(reader)) not in seen:
            seen.add((value, id(reader)))
            yield from _named_parts(vars(value), reader, seen)
    elif isinstance(value, tuple):
        yield getattr(value, "_fields", len(value))
        for item in value:
            yield from _value_parts(item, reader, seen)
    elif isinstance(value, np.ndarray):
        yield value.dtype, value.shape, value.tobytes()
    elif isinstance(value, Number | str | bytes | Enum | np.generic | np.dtype | types.Type):
        yield repr(value), getattr(value, "sig", None)
    elif isinstance(getattr(value, "__wrapped__", value), FunctionType):
        # An intrinsic, or an overload. Its module may also register types and operators.
        yield value.__qualname__, _source_digest(value.__module__)
        yield from _function_parts(inspect.unwrap(value), seen)
    else:
        yield [getattr(value, key, None) for key in ("__name__", "_fields", "_field_defaults")]


def _type_parts(kinds: Any) -> Iterator[object]:
    """The name of a named tuple's type leaves out its fields, whose order a kernel relies on."""
    for kind in kinds:
        yield str(kind), getattr(kind, "fields", None)
        yield from _type_parts(getattr(kind, "types", ()))


@cache
def _source_digest(module: str) -> str:
    file = getattr(sys.modules.get(module), "__file__", None)
    return digest(file and Path(file).read_bytes())
