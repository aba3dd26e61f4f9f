"""Lets the games of a batch read the large tables of their world from one copy.

Every state holds its whole world, so that a copy of it stands alone. Thousands of copies do not
fit in the processor's cache, so for the length of a step a state also says where its template is.
"""

from typing import Any, TypeVar

from numba import types
from numba.extending import lower_builtin, type_callable

from planets_env.core.engine._numba.lowering import BYTE, INT64, Call, native
from planets_env.core.engine.state import BaseState
from planets_env.utils.arrays import Array

State = TypeVar("State", bound=BaseState)


def template_of(state: State) -> State:
    """The state or its template, so read through it only what no deal or move changes."""
    return state


type_callable(template_of)(lambda _: lambda state: state)


@lower_builtin(template_of, types.Record)  # type: ignore[untyped-decorator]
def _template_of(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    (state,), record = args, signature.return_type
    offset = context.get_getattr(record, "template_at")(
        context, builder, record, state, "template_at"
    )
    start = builder.bitcast(state, BYTE.as_pointer())
    return builder.bitcast(builder.gep(start, [offset]), state.type)


def _bytes_between(call: Call) -> Any:
    start, stop = (call.builder.ptrtoint(call.pointer(index), INT64) for index in range(2))
    return call.builder.sub(stop, start)


@native(types.int64, _bytes_between)
def bytes_between(state: Array, template: Array) -> int:
    """The value for `template_at`. It holds for this copy of the state alone, so set 0 after."""
    return int(template.ctypes.data - state.ctypes.data)
