"""Lets compiled code lay a record over a buffer, as `Struct(buffer, offset)` does in Python."""

from functools import cache
from typing import Any

import numba
from numba import types
from numba.extending import lower_builtin, models, register_model, type_callable


class _StructType(types.Record):  # type: ignore[misc]
    """Numba describes a type at every call that it compiles, and a state has a hundred fields."""

    def __repr__(self) -> str:
        return "Struct"


register_model(_StructType)(models.RecordModel)


@cache
def type_of(struct: Any) -> Any:
    record = numba.from_dtype(struct.dtype)
    fields = [(name, field._asdict()) for name, field in record.fields.items()]
    return _StructType(fields, record.size, record.aligned)


def compile_constructor(struct: Any) -> None:
    def resolve(buffer: Any, offset: Any = None) -> Any:
        given = [buffer] if offset is None else [buffer, types.intp]
        return type_of(struct)(*given) if isinstance(buffer, types.Buffer) else None

    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        start = context.make_array(signature.args[0])(context, builder, args[0]).data
        if len(args) > 1:
            start = builder.gep(start, [args[1]])
        return builder.bitcast(start, context.get_value_type(signature.return_type))

    type_callable(struct)(lambda _: resolve)
    lower_builtin(struct, types.VarArg(types.Any))(lower)
