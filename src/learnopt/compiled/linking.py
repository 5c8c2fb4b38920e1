"""Optimising each function once.

Numba links, optimises and makes machine code for every function, and does it all again as part of
each caller. Here an inner function waits until a kernel gathers all that it calls, and a kernel
that another one calls is not copied: its machine code is called.
"""

from typing import Any

import llvmlite.binding as llvm
from numba.core.codegen import JITCodeLibrary

from learnopt.compiled.references import promise_constant


class _Library(JITCodeLibrary):  # type: ignore[misc]
    def add_ir_module(self, module: Any) -> None:
        for function in module.functions:
            if "alwaysinline" not in function.attributes:
                promise_constant(function)
        super().add_ir_module(module)

    def _optimize_functions(self, module: Any) -> None:
        """Only so that there is less to copy into each caller."""
        module.data_layout = self._codegen._data_layout
        passes = llvm.create_new_module_pass_manager()
        passes.add_sroa_pass()
        passes.add_simplify_cfg_pass()
        passes.run(module, self._pass_builder())

    def _pass_builder(self) -> Any:
        tuning = llvm.create_pipeline_tuning_options(speed_level=2)
        tuning.loop_vectorization, tuning.slp_vectorization = True, False
        # Level 3 and unrolled loops take far longer to compile, and ran no faster.
        tuning.loop_unrolling = tuning.loop_interleaving = False
        return llvm.create_pass_builder(self._codegen._tm, tuning)

    def callees(self) -> list[Any]:
        """The libraries that it reaches through inner functions, each once."""
        found = list(dict.fromkeys(self._linking_libraries))
        for library in found:
            if isinstance(library, InnerLibrary):
                found += dict.fromkeys(
                    each for each in library._linking_libraries if each not in found
                )
        # The inner ones come first, as LLVM takes from the others only what is called by then.
        return sorted(found, key=lambda library: not isinstance(library, InnerLibrary))

    def _gather(self, module: Any) -> None:
        for library in self.callees():
            is_inner = isinstance(library, InnerLibrary)
            code = library._final_module if is_inner else library._get_module_for_linking()
            module.link_in(code, preserve=True)


class InnerLibrary(_Library):
    def finalize(self) -> None:
        self._finalized = True

    def _get_module_for_linking(self) -> Any:
        """For a caller that Numba compiles in its own way."""
        module = self._final_module.clone()
        self._gather(module)
        for function in module.functions:
            if not function.is_declaration and function.linkage == llvm.Linkage.external:
                function.linkage = "linkonce_odr"
        return module


class KernelLibrary(_Library):
    def finalize(self) -> None:
        module = self._final_module
        own = {each.name for each in _definitions(module)}
        self._gather(module)
        for each in _definitions(module):
            if each.name not in own:
                each.linkage = "internal"
        self._optimize_final_module()
        module.verify()
        self._finalize_final_module()
        offer_no_copy(self)

    def _optimize_final_module(self) -> None:
        builder = self._pass_builder()
        builder.getModulePassManager().run(self._final_module, builder)


def offer_no_copy(library: Any) -> None:
    """With no code to link, a caller finds the function by its name among those that are loaded."""
    library._shared_module = llvm.parse_assembly("")


def _definitions(module: Any) -> list[Any]:
    return [
        each for each in (*module.functions, *module.global_variables) if not each.is_declaration
    ]
