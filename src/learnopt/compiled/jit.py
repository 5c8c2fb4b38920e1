"""The decorators that turn a function into a Numba kernel.

`kernel` marks what Python calls. `inlined` and `subroutine` mark what only other kernels call.
No kernel allocates: Python makes every array, so Numba need not count references, which would
cost more than the work in a small function that takes a tuple of arrays.
"""

import hashlib
import inspect
import os
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.misc.appdirs import user_cache_dir

from learnopt.compiled.linking import InnerCompiler, InnerDispatcher
from learnopt.core.clock import clock

Function = TypeVar("Function", bound=Callable[..., Any])

# Sums may be reordered, so that they vectorise, but infinities and NaNs keep their meaning.
_COMMON = {
    "_nrt": False,
    "error_model": "numpy",
    "fastmath": {"reassoc", "contract", "nsz"},
    "no_cfunc_wrapper": True,
}


def kernel(function: Function) -> Function:
    """Compile an entry point: it releases the GIL, and is cached on disk."""
    dispatcher = numba.njit(nogil=True, **_COMMON)(function)
    usual = numba.config.CACHE_DIR
    numba.config.CACHE_DIR = _cache_folder(Path(inspect.getfile(function)).parent)
    # With nowhere to write, Numba refuses to cache, and the kernel is compiled in each process.
    with suppress(RuntimeError):
        dispatcher.enable_caching()
    numba.config.CACHE_DIR = usual
    return cast(Function, dispatcher)


def inlined(function: Function) -> Function:
    """Compile a small function into each of its callers."""
    return _inner(function, forceinline=True)


def subroutine(function: Function) -> Function:
    """Compile a function that is too long to copy into each of its callers."""
    return _inner(function, forceinline=False)


def _inner(function: Function, forceinline: bool) -> Function:
    options = {"nopython": True, "no_cpython_wrapper": True, "forceinline": forceinline, **_COMMON}
    return cast(
        Function, InnerDispatcher(function, targetoptions=options, pipeline_class=InnerCompiler)
    )


def on_first_compile(notify: Callable[[], None]) -> None:
    """Call `notify` once, when a kernel first turns out not to be in the cache."""
    pending = [notify]

    def notify_once() -> None:
        while pending:
            pending.pop()()

    event.register("numba:compile", _Listener(notify_once, lambda: None))


@cache
def _cache_folder(sources: Path) -> str:
    """A folder named for the state of every file whose code the kernels in `sources` may include.

    Numba itself notices a change only in the entry point's own file.
    """
    files = sorted({*sources.glob("*.py"), *Path(__file__).parent.glob("*.py")})
    stamps = [(str(file), file.stat().st_size, file.stat().st_mtime_ns) for file in files]
    root = os.environ.get("NUMBA_CACHE_DIR") or user_cache_dir("learnopt", appauthor=False)
    return str(Path(root, hashlib.sha256(repr(stamps).encode()).hexdigest()[:16]))


class _Listener(event.Listener):  # type: ignore[misc]
    def __init__(self, started: Callable[[], None], ended: Callable[[], None]) -> None:
        self.started, self.ended = started, ended

    def on_start(self, _: object) -> None:
        self.started()

    def on_end(self, _: object) -> None:
        self.ended()


event.register("numba:compiler_lock", _Listener(clock.pause, clock.resume))
