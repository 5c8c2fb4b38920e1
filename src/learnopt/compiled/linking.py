"""Compiling an inner function only as far as its callers need.

Numba optimises every function and makes machine code for it, though an inner function only runs
as part of a kernel, which is optimised again as a whole. Skipping that shortens the first run.
"""

from typing import Any

from numba.core import codegen, compiler, registry
from numba.core.types.misc import unliteral


class _UnoptimisedLibrary(codegen.JITCodeLibrary):  # type: ignore[misc]
    def _optimize_final_module(self) -> None:
        """Left to the kernel that links this."""

    def _finalize_specific(self) -> None:
        # Callers get a copy with the code. What stays is marked as made elsewhere, so none is made.
        self._finalized = True
        self._get_module_for_linking()
        for function in self._final_module.functions:
            if not function.is_declaration:
                function.linkage = "available_externally"
        super()._finalize_specific()


class InnerCompiler(compiler.Compiler):  # type: ignore[misc]
    def compile_extra(self, function: Any) -> Any:
        library = _UnoptimisedLibrary(self.state.targetctx.codegen(), function.__qualname__)
        library.enable_object_caching()
        self.state.library = library
        return super().compile_extra(function)


class InnerDispatcher(registry.CPUDispatcher):  # type: ignore[misc]
    def get_call_template(self, arguments: Any, keywords: Any) -> Any:
        """A constant argument does not get a version of the function to itself."""
        return super().get_call_template(tuple(map(unliteral, arguments)), keywords)
