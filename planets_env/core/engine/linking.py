"""Compiles rules for linking only, which more than halves the wait for a cold start.

Left alone, Numba optimizes each function and emits its machine code, then does both again inside
every caller up the chain. Rules run only inside kernels, so the kernel's own pass is all they need.
"""

from typing import Any

from numba.core.codegen import JITCodeLibrary

from planets_env.core.engine.indexing import UnsignedIndexCompiler


class _LinkOnlyLibrary(JITCodeLibrary):  # type: ignore[misc]
    """Should Numba rename these two steps, they run as usual and only time is lost."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class LinkOnlyCompiler(UnsignedIndexCompiler):
    """A `pipeline_class` for functions that Python never calls in compiled form."""

    def compile_extra(self, func: Any) -> Any:
        context = self.state.targetctx
        self.state.flags.no_compile = True
        self.state.library = _LinkOnlyLibrary(context.codegen(), func.__qualname__)
        compiled = super().compile_extra(func)
        # Numba looks a function up by its entry point, so any built-in will do if it is unique.
        handle = object().__sizeof__
        context.insert_user_function(handle, compiled.fndesc, [compiled.library])
        return compiled._replace(entry_point=handle)
