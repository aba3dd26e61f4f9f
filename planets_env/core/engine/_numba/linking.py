"""Links rules into kernels, so that LLVM works through each of them once.

Left alone, Numba optimizes each function and emits its machine code, then does both again inside
every caller up the chain. Rules run only inside kernels, so the kernel's own pass is all they need.
"""

import re
from typing import Any

from llvmlite import binding as llvm
from numba.core.codegen import JITCodeLibrary
from numba.core.funcdesc import default_mangler

from planets_env.core.engine._numba.inlining import with_hints
from planets_env.core.engine._numba.pipeline import LeanCompiler

_FAILURE = re.compile(r"^  ret (?!i32 0$)", re.MULTILINE)


class _Library(JITCodeLibrary):  # type: ignore[misc]
    def pass_builder(self, speed_level: int) -> Any:
        options = llvm.create_pipeline_tuning_options(speed_level=speed_level)
        options.loop_vectorization = options.loop_unrolling = speed_level > 1
        options.slp_vectorization = False
        return llvm.create_pass_builder(self.codegen._tm, options)

    def hide_copies(self) -> None:
        """What was linked in may have the name of something else in another process's code."""
        for function in self._final_module.functions:
            if function.linkage == llvm.Linkage.linkonce_odr:
                function.linkage = llvm.Linkage.internal

    def _optimize_functions(self, module: Any) -> None:
        """Only tidy up. This is done once, and leaves less for every kernel that has the rule."""
        module.data_layout = self.codegen._data_layout
        passes = llvm.create_new_module_pass_manager()
        passes.add_sroa_pass()
        passes.add_simplify_cfg_pass()
        passes.add_instruction_combine_pass()
        passes.add_simplify_cfg_pass()
        passes.run(module, self.pass_builder(1))


class RuleLibrary(_Library):
    """One rule's code, which only notes the rules that it calls.

    Attributes:
        symbol: Its function's name, which is the same in every process.
    """

    def __init__(self, codegen: Any, name: str) -> None:
        super().__init__(codegen, name)
        self.callees: list[RuleLibrary] = []

    @classmethod
    def restored(cls, codegen: Any, symbol: str, callees: Any, *stored: Any) -> "RuleLibrary":
        library = cls(codegen, symbol)
        library.symbol, library.callees = symbol, callees
        library.return_type, library.can_raise, bitcode = stored
        library._final_module = library._shared_module = llvm.parse_bitcode(bitcode)
        library._finalized = True
        return library

    def publish(self, name: str, symbol: str, return_type: Any) -> None:
        """Let other code call its function."""
        self._ensure_finalized()
        function, self._shared_module = self.get_function(name), self._final_module
        function.name, function.linkage = symbol, llvm.Linkage.linkonce_odr
        self.symbol, self.return_type = symbol, return_type
        # A compiled function returns its status, which is 0 unless it has raised an error.
        self.can_raise = bool(_FAILURE.search(str(function)))

    @property
    def bitcode(self) -> bytes:
        return bytes(self._final_module.as_bitcode())

    def add_linking_library(self, library: Any) -> None:
        if not isinstance(library, RuleLibrary):
            super().add_linking_library(library)
        elif library not in self.callees:
            self.callees.append(library)

    def _optimize_final_module(self) -> None:
        self.hide_copies()

    def _finalize_final_module(self) -> None:
        self._finalize_dynamic_globals()
        self._finalized = True


class _KernelLibrary(_Library):
    """A kernel's code, with a copy of every rule that it reaches."""

    speed_level = 3

    def __init__(self, codegen: Any, name: str) -> None:
        super().__init__(codegen, name)
        self.linked: set[Any] = set()

    def add_linking_library(self, library: Any) -> None:
        if library not in self.linked:
            self.linked.add(library)
            super().add_linking_library(library)  # First, as LLVM links only what is called.
            for callee in library.callees if isinstance(library, RuleLibrary) else ():
                self.add_linking_library(callee)

    def _optimize_final_module(self) -> None:
        self.hide_copies()
        self.optimize()

    def optimize(self) -> None:
        module = llvm.parse_assembly(with_hints(str(self._final_module)))
        module.name = self._final_module.name
        inlining = llvm.create_new_module_pass_manager()
        inlining.add_ipsccp_pass()
        inlining.add_always_inliner_pass()
        inlining.run(module, self.pass_builder(1))
        passes = self.pass_builder(self.speed_level)
        passes.getModulePassManager().run(module, passes)
        self._final_module: Any = module


class _LightLibrary(_KernelLibrary):
    speed_level = 1


class KernelCompiler(LeanCompiler):
    """A `pipeline_class` for entry points, which makes the fastest code."""

    library_class: type[_KernelLibrary] = _KernelLibrary

    def compile_extra(self, func: Any) -> Any:
        self.state.library = self.library_class(self.state.targetctx.codegen(), func.__qualname__)
        self.state.library.enable_object_caching()
        return super().compile_extra(func)


class LightKernelCompiler(KernelCompiler):
    """Compiles sooner, for entry points that do less work than the Python around them."""

    library_class = _LightLibrary


def _short_name(name: str, _: Any, *, abi_tags: Any = (), uid: int | None = None) -> str:
    """Each compilation has its own `uid`, so the symbol needs no thousand letters of types."""
    return str(default_mangler(name, (), uid=uid))


class RuleCompiler(LeanCompiler):
    """A `pipeline_class` for functions that Python never calls in compiled form."""

    def compile_extra(self, func: Any) -> Any:
        context = self.state.targetctx = self.state.targetctx.subtarget(mangler=_short_name)
        self.state.flags.no_compile = True
        self.state.library = RuleLibrary(context.codegen(), func.__qualname__)
        compiled = super().compile_extra(func)
        # Numba looks a function up by its entry point, so any built-in will do if it is unique.
        handle = object().__sizeof__
        context.insert_user_function(handle, compiled.fndesc, [compiled.library])
        return compiled._replace(entry_point=handle)


# Rules never allocate, so reference counting is off: it would cost more than the rules do.
OPTIONS: dict[str, Any] = {
    "_nrt": False,
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
    "pipeline_class": KernelCompiler,
}
RULE_OPTIONS = {**OPTIONS, "no_cpython_wrapper": True, "pipeline_class": RuleCompiler}
