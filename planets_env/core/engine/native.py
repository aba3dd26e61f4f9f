"""Operations on bit sets and rows that compile to one or two machine instructions.

Each is defined in Python, which is what runs with the JIT off, and paired with its LLVM form.
Numba's own slice assignment counts references and loops, at several times the cost of the rules.
"""

import threading
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, type_callable

from planets_env.core.engine.compiler import Function

MAX_SCRATCH = 32

_BYTE = ir.IntType(8)
_INT64 = ir.IntType(64)
_BYTES = types.Array(types.int8, 1, "C")
_NUMBERS = types.Array(types.int64, 1, "C")
_CACHE_LINE = 64
_WITHOUT_THE_JIT = threading.Lock()


class _Call:
    """The arguments of a call that is being compiled."""

    def __init__(self, context: Any, builder: Any, signature: Any, args: Any) -> None:
        self.context, self.builder, self.types, self.args = context, builder, signature.args, args

    def integer(self, index: int) -> Any:
        return self.context.cast(self.builder, self.args[index], self.types[index], types.int64)

    def repeated(self, index: int, vector: Any) -> Any:
        value = self.builder.trunc(self.integer(index), vector.element)
        first = self.builder.insert_element(vector(None), value, _INT64(0))
        return self.builder.shuffle_vector(
            first, first, ir.VectorType(ir.IntType(32), vector.count)(None)
        )

    def _array(self, index: int) -> Any:
        return self.context.make_array(self.types[index])(
            self.context, self.builder, self.args[index]
        )

    def pointer(self, index: int, to: Any = _BYTE) -> Any:
        return self.builder.bitcast(self._array(index).data, to.as_pointer())

    def cell(self) -> Any:
        """The cell of an `int64` row that the first two arguments name."""
        return self.builder.gep(self.pointer(0, _INT64), [self.integer(1)])

    def byte_count(self, index: int) -> Any:
        array = self._array(index)
        return self.builder.mul(array.nitems, _INT64(self.types[index].dtype.bitwidth // 8))

    def row(self, row_type: Any, data: Any, length: Any) -> Any:
        row = self.context.make_array(row_type)(self.context, self.builder)
        width = _INT64(row_type.dtype.bitwidth // 8)
        self.context.populate_array(
            row, data=data, shape=[length], strides=[width], itemsize=width, meminfo=None
        )
        return row._getvalue()


def _native(returns: Any, generate: Callable[[_Call], Any]) -> Callable[[Function], Function]:
    def register(function: Function) -> Function:
        arity = function.__code__.co_argcount
        typers = (lambda a: returns, lambda a, b: returns, lambda a, b, c: returns)
        type_callable(function)(lambda _: typers[arity - 1])

        def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            result = generate(_Call(context, builder, signature, args))
            return context.get_dummy_value() if returns is types.none else result

        lower_builtin(function, types.VarArg(types.Any))(lower)
        return function

    return register


@_native(types.uint64, lambda call: call.integer(0))
def u64(value: int) -> int:
    """An integer whose arithmetic is unsigned once compiled."""
    return int(value)


@_native(types.int64, lambda call: call.integer(0))
def i64(value: int) -> int:
    """An integer whose arithmetic is signed once compiled."""
    return int(value)


@_native(types.int64, lambda call: call.builder.shl(_INT64(1), call.integer(0)))
def bit(index: int) -> int:
    """The set that holds `index` alone."""
    return 1 << int(index)


@_native(types.int64, lambda call: call.builder.ctpop(call.integer(0)))
def count(members: int) -> int:
    """The size of a set."""
    return int(members).bit_count()


@_native(types.int64, lambda call: call.builder.cttz(call.integer(0), cgutils.false_bit))
def lowest(members: int) -> int:
    """The least member of a set that is not empty."""
    return (int(members) & -int(members)).bit_length() - 1


def _part(call: _Call) -> Any:
    return call.row(_BYTES, call.builder.gep(call.pointer(0), [call.integer(1)]), call.integer(2))


@_native(_BYTES, _part)
def part(buffer: Any, start: int, length: int) -> Any:
    """A stretch of a buffer of bytes as an `int8` row, without a copy."""
    return np.frombuffer(buffer, np.int8, length, start)


def _scratch(call: _Call) -> Any:
    cells = cgutils.alloca_once(call.builder, _INT64, size=MAX_SCRATCH)
    cgutils.memset(call.builder, cells, call.builder.mul(call.integer(0), _INT64(8)), 0)
    return call.row(_NUMBERS, cells, call.integer(0))


@_native(_NUMBERS, _scratch)
def scratch(length: int) -> Any:
    """Up to `MAX_SCRATCH` zeros on the stack. They last until the calling function returns."""
    return [0] * length


def _fill(call: _Call) -> None:
    value = call.builder.trunc(call.integer(1), _BYTE)
    cgutils.memset(call.builder, call.pointer(0), call.byte_count(0), value)


@_native(types.none, _fill)
def fill(cells: Any, value: int) -> None:
    """Set every cell. Cells wider than a byte can be set to 0 or -1 only."""
    np.asarray(cells)[...] = value


def _copy(call: _Call) -> None:
    cgutils.raw_memcpy(call.builder, call.pointer(0), call.pointer(1), call.byte_count(0), 1)


@_native(types.none, _copy)
def copy(target: Any, source: Any) -> None:
    """Overwrite `target` with the start of `source`, whose cells are as wide."""
    cells = np.asarray(target)
    cells[...] = np.asarray(source)[: len(cells)]


def _keep_least(call: _Call) -> None:
    builder, width = call.builder, call.types[0].shape[1]
    vector = ir.VectorType(_BYTE, width)
    row = builder.gep(call.pointer(0), [builder.mul(call.integer(1), _INT64(width))])
    target = builder.bitcast(row, vector.as_pointer())
    old, new = builder.load(target, align=1), builder.load(call.pointer(2, vector), align=1)
    builder.store(builder.select(builder.icmp_signed("<", new, old), new, old), target, align=1)


@_native(types.none, _keep_least)
def keep_least(grid: Any, row: int, source: Any) -> None:
    """Lower each cell in one row of an `int8` field to the matching cell of `source`."""
    cells = np.asarray(grid)[row]
    np.minimum(cells, np.asarray(source), out=cells)


def _spread(call: _Call) -> None:
    builder, width = call.builder, 64
    lanes = ir.VectorType(ir.IntType(1), width)
    cells = ir.VectorType(_BYTE, width)
    length = call.byte_count(0)
    staged = cgutils.alloca_once(builder, cells)
    builder.store(builder.zext(builder.bitcast(call.integer(1), lanes), cells), staged)
    source = builder.bitcast(staged, _BYTE.as_pointer())
    cgutils.raw_memcpy(builder, call.pointer(0), source, length, 1)


@_native(types.none, _spread)
def spread(row: Any, members: int) -> None:
    """Write a set as zeros and ones into an `int8` row of at most 64 cells."""
    cells = np.asarray(row)
    cells[...] = [int(members) >> index & 1 for index in range(len(cells))]


def _meeting(call: _Call) -> Any:
    builder, length = call.builder, call.types[0].shape[0]
    cell = ir.IntType(call.types[0].dtype.bitwidth)
    sets = builder.load(call.pointer(0, ir.VectorType(cell, length)), align=1)
    shared = builder.and_(sets, call.repeated(1, sets.type))
    meets = builder.icmp_unsigned("!=", shared, sets.type(None))
    return builder.zext(builder.bitcast(meets, ir.IntType(length)), _INT64)


@_native(types.int64, _meeting)
def meeting(field: Any, members: int) -> int:
    """Which of a field's sets share a member with `members`."""
    return sum(1 << index for index, others in enumerate(field) if others & members)


def _holding(call: _Call) -> Any:
    builder, length = call.builder, call.types[0].shape[0]
    cells = builder.load(call.pointer(0, ir.VectorType(_BYTE, length)), align=1)
    equal = builder.icmp_signed("==", cells, call.repeated(1, cells.type))
    return builder.zext(builder.bitcast(equal, ir.IntType(length)), _INT64)


@_native(types.int64, _holding)
def holding(field: Any, value: int) -> int:
    """Which cells of an `int8` field hold a value."""
    return sum(1 << index for index, cell in enumerate(field) if cell == value)


def _add_to_each(call: _Call) -> None:
    builder, length = call.builder, call.types[0].shape[0]
    vector = ir.VectorType(_BYTE, length)
    chosen = builder.trunc(call.integer(1), ir.IntType(length))
    lanes = builder.bitcast(chosen, ir.VectorType(ir.IntType(1), length))
    amounts = builder.select(lanes, call.repeated(2, vector), vector(None))
    target = call.pointer(0, vector)
    builder.store(builder.add(builder.load(target, align=1), amounts), target, align=1)


@_native(types.none, _add_to_each)
def add_to_each(field: Any, members: int, amount: int) -> None:
    """Add to those cells of an `int8` field whose index is in a set."""
    for index in range(len(field)):
        field[index] += amount * (int(members) >> index & 1)


def _prefetch(call: _Call) -> None:
    builder, word = call.builder, ir.IntType(32)
    signature = ir.FunctionType(ir.VoidType(), [_BYTE.as_pointer(), word, word, word])
    fetch = cgutils.get_or_insert_function(builder.module, signature, "llvm.prefetch.p0")
    start = call.pointer(0)
    stop, step = call.integer(1), _INT64(_CACHE_LINE)
    with cgutils.for_range_slice(builder, _INT64(0), stop, step) as (at, _):
        builder.call(fetch, [builder.gep(start, [at]), word(0), word(2), word(1)])


@_native(types.none, _prefetch)
def prefetch(row: Any, length: int) -> None:
    """Start loading the first bytes of a row into the second-level cache.

    Loading into the first level would stall the processor once ten lines are under way.
    """


@_native(types.int64, lambda call: call.builder.load_atomic(call.cell(), "acquire", 8))
def peek(row: Any, index: int) -> int:
    """Read an `int64` cell that another thread may write."""
    return int(row[index])


@_native(
    types.none, lambda call: call.builder.store_atomic(call.integer(2), call.cell(), "release", 8)
)
def post(row: Any, index: int, value: int) -> None:
    """Write an `int64` cell that another thread may read."""
    with _WITHOUT_THE_JIT:
        row[index] = value


@_native(
    types.int64,
    lambda call: call.builder.atomic_rmw("add", call.cell(), call.integer(2), "acq_rel"),
)
def fetch_add(row: Any, index: int, amount: int) -> int:
    """Add to an `int64` cell in one go, and return what it held."""
    with _WITHOUT_THE_JIT:
        row[index] += amount
        return int(row[index]) - amount
