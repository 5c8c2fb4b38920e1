"""Numba's compiler, with the parts of this package in place of its own."""

from functools import cache
from typing import Any

from numba import _dynfunc
from numba.core.compiler import Compiler
from numba.core.typed_passes import NopythonRewrites
from numba.core.untyped_passes import InlineClosureLikes, WithLifting

from learnopt.compiled.linking import InnerLibrary, KernelLibrary

_UNNEEDED = (WithLifting, InlineClosureLikes, NopythonRewrites)
"""They serve `with`, comprehensions and expressions of whole arrays, which would allocate."""


@cache
def _signature_of(typing: Any, function: Any, arguments: tuple[Any, ...], *keywords: Any) -> Any:
    """Numba asks this many times for each call, and tries every version of the function anew."""
    return typing.resolve_function_type(function, arguments, dict(keywords))


class _Typing:
    """Numba's typing context, but it remembers the signature of each call."""

    def __init__(self, context: Any) -> None:
        self._context = context

    def __getattr__(self, name: str) -> Any:
        return getattr(self._context, name)

    def resolve_function_type(self, function: Any, arguments: Any, keywords: Any) -> Any:
        return _signature_of(self._context, function, tuple(arguments), *keywords.items())


class KernelCompiler(Compiler):  # type: ignore[misc]
    library_class: Any = KernelLibrary

    def compile_extra(self, function: Any) -> Any:
        library = self.library_class(self.state.targetctx.codegen(), function.__qualname__)
        library.enable_object_caching()
        self.state.library, self.state.typingctx = library, _Typing(self.state.typingctx)
        return super().compile_extra(function)

    def define_pipelines(self) -> list[Any]:
        [pipeline] = super().define_pipelines()
        pipeline.passes = [
            (step, description) for step, description in pipeline.passes if step not in _UNNEEDED
        ]
        pipeline.finalize()
        return [pipeline]


class InnerCompiler(KernelCompiler):
    library_class = InnerLibrary

    def compile_extra(self, function: Any) -> Any:
        # This context is the compiler's own copy.
        self.state.targetctx.get_executable = _without_code
        return super().compile_extra(function)


def _without_code(library: Any, description: Any, environment: Any) -> Any:
    """Numba knows a compiled function by such an object, even one that Python cannot call."""
    module = description.lookup_module()
    name = description.qualname
    return _dynfunc.make_function(module, name, "", 0, environment, (library,))
