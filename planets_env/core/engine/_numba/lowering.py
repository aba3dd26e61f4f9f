"""Pairs a Python function, which runs with the JIT off, with the LLVM code that replaces it."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import lower_builtin, type_callable

from planets_env.core.engine._numba.compiler import Function

BYTE = ir.IntType(8)
INT64 = ir.IntType(64)


class Call:
    """The arguments of a call that is being compiled."""

    def __init__(self, context: Any, builder: Any, signature: Any, args: Any) -> None:
        self.context, self.builder, self.types, self.args = context, builder, signature.args, args

    def integer(self, index: int) -> Any:
        return self.context.cast(self.builder, self.args[index], self.types[index], types.int64)

    def repeated(self, index: int, vector: Any) -> Any:
        value = self.builder.trunc(self.integer(index), vector.element)
        first = self.builder.insert_element(vector(None), value, INT64(0))
        return self.builder.shuffle_vector(
            first, first, ir.VectorType(ir.IntType(32), vector.count)(None)
        )

    def _array(self, index: int) -> Any:
        return self.context.make_array(self.types[index])(
            self.context, self.builder, self.args[index]
        )

    def pointer(self, index: int, to: Any = BYTE) -> Any:
        return self.builder.bitcast(self._array(index).data, to.as_pointer())

    def cell(self) -> Any:
        """The cell of an `int64` row that the first two arguments name."""
        return self.builder.gep(self.pointer(0, INT64), [self.integer(1)])

    def byte_count(self, index: int) -> Any:
        array = self._array(index)
        return self.builder.mul(array.nitems, INT64(self.types[index].dtype.bitwidth // 8))

    def row(self, row_type: Any, data: Any, length: Any) -> Any:
        row = self.context.make_array(row_type)(self.context, self.builder)
        width = INT64(row_type.dtype.bitwidth // 8)
        self.context.populate_array(
            row, data=data, shape=[length], strides=[width], itemsize=width, meminfo=None
        )
        return row._getvalue()


def native(returns: Any, generate: Callable[[Call], Any]) -> Callable[[Function], Function]:
    """Compile each call of a function, which has one to three arguments, with `generate`."""

    def register(function: Function) -> Function:
        arity = function.__code__.co_argcount
        typers = (lambda a: returns, lambda a, b: returns, lambda a, b, c: returns)
        type_callable(function)(lambda _: typers[arity - 1])

        def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            result = generate(Call(context, builder, signature, args))
            return context.get_dummy_value() if returns is types.none else result

        lower_builtin(function, types.VarArg(types.Any))(lower)
        return function

    return register
