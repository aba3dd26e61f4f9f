"""How compiled code calls a rule: with its integers widened, so that each rule compiles once.

Numba's `register_jitable` compiles a function anew for every width of integer and kind of caller.
"""

import inspect
from collections.abc import Callable
from functools import cache
from typing import Any

import numba
from numba import types
from numba.extending import lower_builtin, type_callable


def _widened(kind: Any) -> Any:
    kind = types.unliteral(kind)
    return types.int64 if isinstance(kind, types.Integer) and kind.bitwidth < 64 else kind


def make_callable(function: Callable[..., Any], options: dict[str, Any]) -> None:
    """Compile a function with Numba's `options` when compiled code first calls it."""
    parameters = inspect.signature(function)

    @cache
    def dispatcher() -> Any:
        return numba.njit(**options)(function)

    def defaults_after(given: int) -> list[Any]:
        return [each.default for each in list(parameters.parameters.values())[given:]]

    def compiled_for(given: tuple[Any, ...]) -> Any:
        kinds = (*map(_widened, given), *map(numba.typeof, defaults_after(len(given))))
        dispatcher().compile(kinds)
        return dispatcher().overloads[kinds]

    def resolve(*args: Any, **named: Any) -> Any:
        given = parameters.bind(*args, **named).args
        whole = compiled_for(given).signature
        return whole.replace(args=whole.args[: len(given)])

    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        compiled = compiled_for(signature.args)
        omitted = zip(compiled.signature.args[len(args) :], defaults_after(len(args)), strict=True)
        args = [*args, *(context.get_constant_generic(builder, *each) for each in omitted)]
        context.add_linking_libs([compiled.library])
        call = builder, compiled.fndesc, compiled.signature, args
        if compiled.library.can_raise or isinstance(signature.return_type, types.Optional):
            return context.call_internal(*call)
        return context.call_internal_no_propagate(*call)[1]

    resolve.__dict__["pysig"] = parameters
    type_callable(function)(lambda _: resolve)
    lower_builtin(function, types.VarArg(types.Any))(lower)
