"""Operations on bit sets and rows that compile to one or two machine instructions.

Numba's own slice assignment counts references and loops, at several times the cost of the rules.
"""

import threading
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from planets_env.core.engine._numba.lowering import BYTE, INT64, Call, native

MAX_SCRATCH = 32

_BYTES = types.Array(types.int8, 1, "C")
_NUMBERS = types.Array(types.int64, 1, "C")
_CACHE_LINE = 64
_WITHOUT_THE_JIT = threading.Lock()


@native(types.uint64, lambda call: call.integer(0))
def u64(value: int) -> int:
    """An integer whose arithmetic is unsigned once compiled."""
    return int(value)


@native(types.int64, lambda call: call.integer(0))
def i64(value: int) -> int:
    """An integer whose arithmetic is signed once compiled."""
    return int(value)


@native(types.int64, lambda call: call.builder.shl(INT64(1), call.integer(0)))
def bit(index: int) -> int:
    """The set that holds `index` alone."""
    return 1 << int(index)


@native(types.int64, lambda call: call.builder.ctpop(call.integer(0)))
def count(members: int) -> int:
    """The size of a set."""
    return int(members).bit_count()


@native(types.int64, lambda call: call.builder.cttz(call.integer(0), cgutils.false_bit))
def lowest(members: int) -> int:
    """The least member of a set that is not empty."""
    return (int(members) & -int(members)).bit_length() - 1


def _either(call: Call) -> Any:
    builder = call.builder
    holds = builder.icmp_unsigned("!=", call.integer(0), INT64(0))
    chosen = builder.select(holds, call.integer(1), call.integer(2))
    chosen.set_metadata("unpredictable", builder.module.add_metadata([]))
    # An empty instruction hides the choice, or LLVM would turn it back into a branch.
    return builder.asm(ir.FunctionType(INT64, [INT64]), "", "=r,0", [chosen], side_effect=False)


@native(types.int64, _either)
def either(condition: int, chosen: int, otherwise: int) -> int:
    """`chosen if condition else otherwise` without a branch, for conditions that chance decides.

    The processor guesses such a branch wrong so often that it costs more than both sides do.
    """
    return chosen if condition else otherwise


def _part(call: Call) -> Any:
    return call.row(_BYTES, call.builder.gep(call.pointer(0), [call.integer(1)]), call.integer(2))


@native(_BYTES, _part)
def part(buffer: Any, start: int, length: int) -> Any:
    """A stretch of a buffer of bytes as an `int8` row, without a copy."""
    return np.asarray(buffer).view(np.int8).reshape(-1)[start : start + length]


def _scratch(call: Call) -> Any:
    cells = cgutils.alloca_once(call.builder, INT64, size=MAX_SCRATCH)
    cgutils.memset(call.builder, cells, call.builder.mul(call.integer(0), INT64(8)), 0)
    return call.row(_NUMBERS, cells, call.integer(0))


@native(_NUMBERS, _scratch)
def scratch(length: int) -> Any:
    """Up to `MAX_SCRATCH` zeros on the stack. They last until the calling function returns."""
    return [0] * length


def _fill(call: Call) -> None:
    value = call.builder.trunc(call.integer(1), BYTE)
    cgutils.memset(call.builder, call.pointer(0), call.byte_count(0), value)


@native(types.none, _fill)
def fill(cells: Any, value: int) -> None:
    """Set every cell. Cells wider than a byte can be set to 0 or -1 only."""
    np.asarray(cells)[...] = value


def _copy(call: Call) -> None:
    cgutils.raw_memcpy(call.builder, call.pointer(0), call.pointer(1), call.byte_count(0), 1)


@native(types.none, _copy)
def copy(target: Any, source: Any) -> None:
    """Overwrite `target` with the start of `source`, whose cells are as wide."""
    cells = np.asarray(target)
    cells[...] = np.asarray(source)[: len(cells)]


def _prefetch(call: Call) -> None:
    builder, word = call.builder, ir.IntType(32)
    signature = ir.FunctionType(ir.VoidType(), [BYTE.as_pointer(), word, word, word])
    fetch = cgutils.get_or_insert_function(builder.module, signature, "llvm.prefetch.p0")
    start = call.pointer(0)
    stop, step = call.integer(1), INT64(_CACHE_LINE)
    with cgutils.for_range_slice(builder, INT64(0), stop, step) as (at, _):
        builder.call(fetch, [builder.gep(start, [at]), word(0), word(3), word(1)])


@native(types.none, _prefetch)
def prefetch(row: Any, length: int) -> None:
    """Start loading the first bytes of a row into the cache."""


@native(types.int64, lambda call: call.builder.load_atomic(call.cell(), "acquire", 8))
def peek(row: Any, index: int) -> int:
    """Read an `int64` cell that another thread may write."""
    return int(row[index])


@native(
    types.none, lambda call: call.builder.store_atomic(call.integer(2), call.cell(), "release", 8)
)
def post(row: Any, index: int, value: int) -> None:
    """Write an `int64` cell that another thread may read."""
    with _WITHOUT_THE_JIT:
        row[index] = value


@native(
    types.int64,
    lambda call: call.builder.atomic_rmw("add", call.cell(), call.integer(2), "acq_rel"),
)
def fetch_add(row: Any, index: int, amount: int) -> int:
    """Add to an `int64` cell in one go, and return what it held."""
    with _WITHOUT_THE_JIT:
        row[index] += amount
        return int(row[index]) - amount
