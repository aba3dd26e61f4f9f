"""Links rules into kernels, so that LLVM works through each of them once.

Left alone, Numba optimizes each function and emits its machine code, then does both again inside
every caller up the chain. Rules run only inside kernels, so the kernel's own pass is all they need.
"""

import re
from typing import Any

from llvmlite import binding as llvm
from numba.core.codegen import JITCodeLibrary

from planets_env.core.engine._numba.indexing import UnsignedIndexCompiler

_RULE = re.compile(r"^(define internal [^!\n]*) \{$", re.MULTILINE)
_FUNCTION = re.compile(r"^(define [^!\n]*) \{$", re.MULTILINE)


def _with_speed_hints(module: Any) -> Any:
    """The hints go into the text, since llvmlite cannot set them on a parsed function."""
    text = _RULE.sub(r"\1 alwaysinline {", str(module))
    # This lets LLVM split 512-bit vectors for the processors that slow down for them.
    text = _FUNCTION.sub(r'\1 "min-legal-vector-width"="0" {', text)
    hinted = llvm.parse_assembly(text)
    hinted.name = module.name
    return hinted


class _RuleLibrary(JITCodeLibrary):  # type: ignore[misc]
    """One rule's code, which only notes what it calls."""

    def __init__(self, codegen: Any, name: str) -> None:
        super().__init__(codegen, name)
        self.callees: list[Any] = []

    def add_linking_library(self, library: Any) -> None:
        self.callees.append(library)

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class _KernelLibrary(JITCodeLibrary):  # type: ignore[misc]
    """A kernel's code, with a copy of every rule that it reaches."""

    def __init__(self, codegen: Any, name: str) -> None:
        super().__init__(codegen, name)
        self.linked: set[Any] = set()

    def add_linking_library(self, library: Any) -> None:
        if library not in self.linked:
            self.linked.add(library)
            super().add_linking_library(library)  # First, as LLVM links only what is called.
            for callee in library.callees if isinstance(library, _RuleLibrary) else ():
                self.add_linking_library(callee)

    def _optimize_final_module(self) -> None:
        # Two games' cached copies of a shared rule can have one name, and must not be mixed up.
        for function in self._final_module.functions:
            if function.linkage == llvm.Linkage.linkonce_odr:
                function.linkage = llvm.Linkage.internal
        self.optimize()

    def optimize(self) -> None:
        self._final_module: Any = _with_speed_hints(self._final_module)
        super()._optimize_final_module()


class _LightLibrary(_KernelLibrary):
    def optimize(self) -> None:
        level = llvm.create_pipeline_tuning_options(speed_level=1)
        passes = llvm.create_pass_builder(self.codegen._tm, level)
        passes.getModulePassManager().run(self._final_module, passes)


class KernelCompiler(UnsignedIndexCompiler):
    """A `pipeline_class` for entry points, which makes the fastest code."""

    library_class: type[_KernelLibrary] = _KernelLibrary

    def compile_extra(self, func: Any) -> Any:
        self.state.library = self.library_class(self.state.targetctx.codegen(), func.__qualname__)
        self.state.library.enable_object_caching()
        return super().compile_extra(func)


class LightKernelCompiler(KernelCompiler):
    """Compiles sooner, for entry points that do less work than the Python around them."""

    library_class = _LightLibrary


class RuleCompiler(UnsignedIndexCompiler):
    """A `pipeline_class` for functions that Python never calls in compiled form."""

    def compile_extra(self, func: Any) -> Any:
        context = self.state.targetctx
        self.state.flags.no_compile = True
        self.state.library = _RuleLibrary(context.codegen(), func.__qualname__)
        compiled = super().compile_extra(func)
        # Numba looks a function up by its entry point, so any built-in will do if it is unique.
        handle = object().__sizeof__
        context.insert_user_function(handle, compiled.fndesc, [compiled.library])
        return compiled._replace(entry_point=handle)
