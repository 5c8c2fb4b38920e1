"""SCIP's C functions, for kernels to call.

A node's LP takes about a millisecond, and reading it through PySCIPOpt's objects takes half as
long again. A kernel that calls the same getters needs a few nanoseconds for each.
Pointers are plain integers here.
"""

import ctypes
from pathlib import Path
from typing import Any

import pyscipopt
from llvmlite import binding
from numba.core import types
from numba.extending import intrinsic

OKAY = 1
"""The return code of success."""
INFINITY = 1e20

_TYPES = {"p": types.intp, "i": types.int32, "l": types.int64, "d": types.float64}
# Windows finds a symbol only in its own library. Elsewhere the extension leads to it.
_bundled = Path(pyscipopt.__file__).parent.parent.glob("pyscipopt.libs/*libscip*")
_library = ctypes.CDLL(str(next(_bundled, pyscipopt.scip.__file__)))
_open_capsule = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


def pointer_of(model: Any) -> int:
    """The `SCIP*` of a PySCIPOpt model."""
    return int(_open_capsule(model.to_ptr(give_ownership=False), b"scip"))


def function(name: str, arguments: str, result: str) -> Any:
    """Declare a function, with a letter for each type: pointer, int, long long or double.

    It is linked by name, so a kernel that calls it can be cached.
    """
    binding.add_symbol(name, ctypes.cast(getattr(_library, name), ctypes.c_void_p).value)
    return types.ExternalFunction(name, _TYPES[result](*(_TYPES[letter] for letter in arguments)))


def _reader(kind: Any) -> Any:
    def typed(_: Any, array: Any, index: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            start = builder.inttoptr(arguments[0], context.get_value_type(kind).as_pointer())
            return builder.load(builder.gep(start, [arguments[1]]))

        return kind(types.intp, types.intp), generate

    return intrinsic(typed)


def _address(_: Any, array: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(array)(context, builder, arguments[0]).data
        return builder.ptrtoint(data, context.get_value_type(types.intp))

    return types.intp(array), generate


pointer_at = _reader(types.intp)
"""pointer_at(array, index): an item of a C array of pointers."""
double_at = _reader(types.float64)
address = intrinsic(_address)
"""address(array): where a NumPy array starts, for SCIP to write to."""
