"""The decorators that turn a function into a Numba kernel.

`kernel` marks what Python calls, and another kernel may. `inlined` and `subroutine` mark what only
kernels call, and are compiled anew into each of them.

No kernel allocates: Python makes every array, so Numba need not count references, which would
cost more than the work in a small function that takes a tuple of arrays.

Sums may be reordered, and then `math.isfinite` is always true. Compare with infinity instead.
"""

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar, cast

import numpy as np
from numba.core import event
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import CPUDispatcher
from numba.core.types.containers import BaseTuple
from numba.core.types.misc import unliteral
from numba.core.types.npytypes import Array
from numba.np.numpy_support import from_dtype, map_layout

from learnopt.compiled.cache import KernelCache
from learnopt.compiled.pipeline import InnerCompiler, KernelCompiler
from learnopt.compiled.references import by_reference
from learnopt.core.clock import clock

Function = TypeVar("Function", bound=Callable[..., Any])

# Sums may be reordered, so that they vectorise, but infinities and NaNs keep their meaning.
_COMMON = {
    "nopython": True,
    "_nrt": False,
    "error_model": "numpy",
    "fastmath": {"reassoc", "contract", "nsz"},
    "no_cfunc_wrapper": True,
}


def kernel(function: Function) -> Function:
    """Compile an entry point: it releases the GIL, and is cached on disk."""
    return cast(Function, _Kernel(function))


def inlined(function: Function) -> Function:
    """Compile a small function into each of its callers."""
    return cast(Function, _Inner(function, forceinline=True))


def subroutine(function: Function) -> Function:
    """Compile a function that is too long to copy into each of its callers."""
    return cast(Function, _Inner(function, forceinline=False))


class _Dispatcher(CPUDispatcher):  # type: ignore[misc]
    def get_call_template(self, arguments: Any, keywords: Any) -> Any:
        """A constant argument does not get a version of the function to itself."""
        return super().get_call_template(tuple(map(unliteral, arguments)), keywords)


class _Inner(_Dispatcher):
    def __init__(self, function: Callable[..., Any], forceinline: bool) -> None:
        options = {"no_cpython_wrapper": True, "forceinline": forceinline, **_COMMON}
        super().__init__(function, targetoptions=options, pipeline_class=InnerCompiler)

    def __reduce__(self) -> Any:
        return _Inner, (self.py_func, self.targetoptions["forceinline"])


class _Kernel(_Dispatcher):
    def __init__(self, function: Callable[..., Any]) -> None:
        options = {"nogil": True, **_COMMON}
        super().__init__(function, targetoptions=options, pipeline_class=KernelCompiler)
        self._cache = KernelCache(function)
        self._types: set[Any] = set()
        self._inserted: set[tuple[int, ...]] = set()

    def __reduce__(self) -> Any:
        return _Kernel, (self.py_func,)

    def typeof_pyval(self, value: Any) -> Any:
        """Numba's way imports `numpy.ma`, and searches all its rules for each class of tuple."""
        if isinstance(value, tuple):
            kind = BaseTuple.from_types(list(map(self.typeof_pyval, value)), type(value))
        elif type(value) is np.ndarray and value.dtype.kind in "biuf":
            item, layout = from_dtype(value.dtype), map_layout(value)
            kind = Array(item, value.ndim, layout, readonly=not value.flags.writeable)
        else:
            kind = super().typeof_pyval(value)
        # The caller keeps only its number, which a type that is made again would not have.
        self._types.add(kind)
        return kind

    def _compile_for_args(self, *arguments: Any) -> Any:
        """Python calls it with types that are new. Its named tuples become references."""
        given = tuple(map(self.typeof_pyval, arguments))
        taken = tuple(map(by_reference, given))
        with global_compiler_lock, _no_garbage_collection():
            entry_point = self.compile(taken)
            self._insert([kind._code for kind in given], entry_point, False)
        return entry_point

    def _insert(self, codes: list[int], *entry: Any) -> None:
        """Another kernel may pass plain tuples too. With two entries, no call would find one."""
        if tuple(codes) not in self._inserted:
            self._inserted.add(tuple(codes))
            super()._insert(codes, *entry)


@contextmanager
def _no_garbage_collection() -> Iterator[None]:
    """Compiling makes millions of objects, which the collector would search again and again."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@contextmanager
def on_first_compile(notify: Callable[[], None]) -> Iterator[None]:
    """Call `notify` once, when a kernel in the block first turns out not to be in the cache."""
    pending = [notify]

    def notify_once() -> None:
        while pending:
            pending.pop()()

    with event.install_listener("numba:compile", _Listener(notify_once, lambda: None)):
        yield


class _Listener(event.Listener):  # type: ignore[misc]
    def __init__(self, started: Callable[[], None], ended: Callable[[], None]) -> None:
        self.started, self.ended = started, ended

    def on_start(self, _: object) -> None:
        self.started()

    def on_end(self, _: object) -> None:
        self.ended()


event.register("numba:compiler_lock", _Listener(clock.pause, clock.resume))
