"""Compiled kernels kept on disk, a file each. A fault of the cache only ever costs a compilation.

Numba's own cache stops the program on a full disk or a damaged file, cannot be read where it cannot
be written, and notices a change only in the entry point's file. Its index can also point two
signatures at one file when two processes compile at once.
"""

import hashlib
import os
import pickle
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, NamedTuple

import llvmlite
import numba
import numpy as np
from llvmlite.binding import parse_assembly
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.runtime import rtsys
from numba.misc.appdirs import user_cache_dir

from learnopt.compiled.fingerprint import digest, fingerprint
from learnopt.compiled.linking import offer_no_copy
from learnopt.core.errors import InputError
from learnopt.io.files import check_writable, replacing


class _Callee(NamedTuple):
    """A kernel whose machine code must be loaded before that of one which calls it."""

    name: str
    signature: Any
    symbol: str

    def load(self) -> bool:
        """False if it has since been compiled under another symbol."""
        kernel = resolve_name(self.name)
        kernel.compile(self.signature)
        return bool(kernel.overloads[self.signature].fndesc.llvm_func_name == self.symbol)


class KernelCache(NullCache):  # type: ignore[misc]
    """What a Numba dispatcher asks before it compiles, and tells after."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function

    def load_overload(self, signature: Any, context: Any) -> Any:
        for path in self._paths(signature, context, create=False):
            # The file may be missing or damaged, or name a kernel that no longer exists.
            with suppress(Exception):
                callees, parts = pickle.loads(_verified(path.read_bytes()))
                if all(callee.load() for callee in callees):
                    return self._named(_rebuild(context, *parts))
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        self._named(compiled)
        if compiled.library.has_dynamic_globals:
            return  # It holds addresses that are valid only in this process.
        callees = [
            each.as_callee for each in compiled.library.callees() if hasattr(each, "as_callee")
        ]
        content = pickle.dumps((callees, compiled._reduce()))
        for path in self._paths(signature, compiled.target_context, create=True):
            with suppress(InputError), replacing(path) as scratch:
                scratch.write_bytes(hashlib.sha256(content).digest() + content)
                return

    def _named(self, compiled: Any) -> Any:
        """Mark its library, by which the kernels that call it know it."""
        name = f"{self.function.__module__}:{self.function.__qualname__}"
        symbol = compiled.fndesc.llvm_func_name
        compiled.library.as_callee = _Callee(name, compiled.signature.args, symbol)
        return compiled

    def _paths(self, signature: Any, context: Any, create: bool) -> Iterator[Path]:
        versions = sys.version, numba.__version__, llvmlite.__version__, np.__version__
        platform = digest(versions, context.codegen().magic_tuple())
        code = fingerprint(self.function, signature)
        name = f"{self.function.__module__}.{self.function.__qualname__}-{code}.kernel"
        return (folder / platform / name for folder in _folders(create))


def _verified(stored: bytes) -> bytes:
    """What follows the checksum. Damaged machine code would unpickle, and then crash."""
    size = hashlib.sha256().digest_size
    checksum, content = stored[:size], stored[size:]
    if hashlib.sha256(content).digest() != checksum:
        raise ValueError("the cached kernel is damaged")
    return content


def _rebuild(context: Any, library: Any, description: Any, *rest: Any) -> Any:
    """Load the machine code alone. Numba would also prepare to compile, which takes far longer."""
    name, kind, (machine_code, _) = library
    if b"NRT_" in machine_code:
        rtsys.initialize(context)
    # Numba reads the bitcode only for the names of the functions, so empty ones will do.
    names = description.llvm_func_name, description.llvm_cpython_wrapper_name
    outline = parse_assembly("".join(f'define void @"{n}"() {{ ret void }}\n' for n in names))
    library = name, kind, (machine_code, outline.as_bitcode())
    compiled = CompileResult._rebuild(context, library, description, *rest)
    offer_no_copy(compiled.library)
    return compiled


def can_be_kept() -> bool:
    """Whether there is any folder to write kernels to."""
    for folder in _folders(create=True):
        with suppress(InputError):
            check_writable(folder / "any.kernel")
            return True
    return False


def _folders(create: bool) -> Iterator[Path]:
    """The usual folder, then one for a user who has no home to write to."""
    if chosen := os.environ.get("NUMBA_CACHE_DIR"):
        yield Path(chosen)
    elif (usual := Path(user_cache_dir("learnopt", appauthor=False))).is_absolute():
        yield usual
    if hasattr(os, "getuid"):
        with suppress(OSError):
            private = Path(tempfile.gettempdir(), f"learnopt-kernels-{os.getuid()}")
            if create:
                private.mkdir(mode=0o700, exist_ok=True)
            # The files are run as code, so nobody else may have been able to put one there.
            status = private.lstat()
            if status.st_uid == os.getuid() and not status.st_mode & 0o077:
                yield private
