"""The decorators that turn a function into a Numba kernel.

`kernel` marks what Python calls. `inlined` and `subroutine` mark what only other kernels call.
No kernel allocates: Python makes every array, so Numba need not count references, which would
cost more than the work in a small function that takes a tuple of arrays.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.core import event

from learnopt.compiled.cache import KernelCache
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
    dispatcher._cache = KernelCache(function)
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


class _Listener(event.Listener):  # type: ignore[misc]
    def __init__(self, started: Callable[[], None], ended: Callable[[], None]) -> None:
        self.started, self.ended = started, ended

    def on_start(self, _: object) -> None:
        self.started()

    def on_end(self, _: object) -> None:
        self.ended()


event.register("numba:compiler_lock", _Listener(clock.pause, clock.resume))
