"""How compiled code calls a rule: with its integers widened, so that each rule compiles once.

Numba's `register_jitable` compiles a function anew for every width of integer and kind of caller.
"""

import inspect
from typing import Any
from weakref import WeakSet

import numba
from numba import types
from numba.core import cgutils, typing
from numba.core.funcdesc import ExternalFunctionDescriptor
from numba.extending import lower_builtin, type_callable

from planets_env.core.engine._numba.compiled_rules import compiled_rule

RULES: WeakSet[Any] = WeakSet()


def _widened(kind: Any) -> Any:
    kind = types.unliteral(kind)
    return types.int64 if isinstance(kind, types.Integer) and kind.bitwidth < 64 else kind


def _call_unchecked(context: Any, builder: Any, library: Any, kinds: Any, args: Any) -> Any:
    """Without the twenty instructions that make sense of a status, which here is always 0."""
    shape = context.call_conv.get_function_type(library.return_type, kinds)
    callee = cgutils.get_or_insert_function(builder.module, shape, library.symbol)
    result, caught = (cgutils.alloca_once(builder, each.pointee) for each in shape.args[:2])
    words = context.get_arg_packer(kinds).as_arguments(builder, args)
    builder.call(callee, [result, caught, *words])
    return context.get_returned_value(builder, library.return_type, builder.load(result))


def make_callable(function: Any) -> None:
    """Compile a function when compiled code first calls it."""
    parameters = inspect.signature(function)

    def defaults_after(given: int) -> list[Any]:
        return [each.default for each in list(parameters.parameters.values())[given:]]

    def kinds_for(given: tuple[Any, ...]) -> tuple[Any, ...]:
        return *map(_widened, given), *map(numba.typeof, defaults_after(len(given)))

    def resolve(*args: Any, **named: Any) -> Any:
        given = parameters.bind(*args, **named).args
        kinds = kinds_for(given)
        return typing.signature(compiled_rule(function, kinds).return_type, *kinds[: len(given)])

    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        kinds = kinds_for(signature.args)
        library = compiled_rule(function, kinds)
        omitted = zip(kinds[len(args) :], defaults_after(len(args)), strict=True)
        args = [*args, *(context.get_constant_generic(builder, *each) for each in omitted)]
        context.add_linking_libs([library])
        if not (library.can_raise or isinstance(signature.return_type, types.Optional)):
            return _call_unchecked(context, builder, library, kinds, args)
        whole = typing.signature(library.return_type, *kinds)
        callee = ExternalFunctionDescriptor(library.symbol, library.return_type, kinds)
        return context.call_internal(builder, callee, whole, args)

    RULES.add(function)
    resolve.__dict__["pysig"] = parameters
    type_callable(function)(lambda _: resolve)
    lower_builtin(function, types.VarArg(types.Any))(lower)
