"""Numba's steps from bytecode to LLVM, less those that rules have no use for."""

import inspect
from functools import cache
from typing import Any

from numba import types
from numba.core import typed_passes, untyped_passes
from numba.core.compiler import Compiler, DefaultPassBuilder
from numba.core.compiler_machinery import PassManager, register_pass

from planets_env.core.engine._numba.statements import RuleLower, compares_integers

_NEEDLESS = (
    typed_passes.NopythonRewrites,  # Fuses expressions of whole arrays.
    typed_passes.IRLegalization,  # Marks where references are dropped.
    typed_passes.AnnotateTypes,
    typed_passes.DumpParforDiagnostics,
    untyped_passes.IRProcessing,  # Works out lifetimes, as the rewrites do again.
    untyped_passes.InlineClosureLikes,
    untyped_passes.MakeFunctionToJitFunction,
)
"""In a function that has no other inside it, and is no generator."""


class _RememberedTypes:
    """A typing context that answers each question once. Numba tries every overload each time."""

    def __init__(self, context: Any) -> None:
        self._context = context
        self._resolve_call = cache(self._resolve_anew)
        self.resolve_setitem = cache(context.resolve_setitem)
        self.resolve_getattr = cache(context.resolve_getattr)

    def resolve_function_type(self, function: Any, args: Any, named: Any) -> Any:
        if named:
            return self._context.resolve_function_type(function, args, named)
        return self._resolve_call(function, tuple(args))

    def _resolve_anew(self, function: Any, args: Any) -> Any:
        if compares_integers(function, args):
            wider = max(map(types.unliteral, args), key=lambda kind: getattr(kind, "bitwidth", 1))
            return wider(wider, wider)
        return self._context.resolve_function_type(function, args, {})

    def __getattr__(self, name: str) -> Any:
        return getattr(self._context, name)


_remembered = cache(_RememberedTypes)


@register_pass(mutates_CFG=True, analysis_only=False)
class _Lowering(typed_passes.NativeLowering):  # type: ignore[misc]
    _name = "planets_lowering"
    lowering_class = RuleLower


class _Steps(PassManager):  # type: ignore[misc]
    def _runPass(self, index: int, step: Any, state: Any) -> None:  # noqa: N802
        """Without the checks, timers and analyses that Numba repeats after each step."""
        step.analysis = self._analysis
        step.run_pass(state)


class LeanCompiler(Compiler):  # type: ignore[misc]
    """The base of each `pipeline_class`."""

    def define_pipelines(self) -> list[Any]:
        self.state.typingctx = _remembered(self.state.typingctx)
        self.state.targetctx = self.state.targetctx.subtarget(typing_context=self.state.typingctx)
        function = self.state.func_id
        plain = not function.is_generator and not any(map(inspect.iscode, function.code.co_consts))
        steps = _Steps("nopython")
        for step, description in DefaultPassBuilder.define_nopython_pipeline(self.state).passes:
            if not (plain and step in _NEEDLESS):
                is_lowering = step is typed_passes.NativeLowering
                steps.add_pass(_Lowering if is_lowering else step, description)
        steps.finalize()
        return [steps]
