"""Lets compiled code lay a record over a buffer, as `Struct(buffer, offset)` does in Python."""

from typing import Any

import numba
from numba.extending import intrinsic, overload

from planets_env.core.engine._numba.compiler import RULE_OPTIONS


def compile_constructor(struct: Any) -> None:
    @intrinsic  # type: ignore[untyped-decorator]
    def window(_: Any, buffer: Any, offset: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            data = context.make_array(signature.args[0])(context, builder, args[0]).data
            start = builder.gep(data, [args[1]])
            return builder.bitcast(start, context.get_value_type(signature.return_type))

        return numba.from_dtype(struct.dtype)(buffer, numba.intp), generate

    @overload(struct, jit_options=RULE_OPTIONS)
    def construct(buffer, offset=0):  # type: ignore[no-untyped-def]
        return lambda buffer, offset=0: window(buffer, offset)
