"""The sums of a small network's layers, kept in vector registers.

Rows are `float32` and a multiple of `LANES` wide. Terms are added in order and never fused, so
every processor gives the same result.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from planets_env.core.engine._numba.lowering import INT64, Call, native

LANES = 64
_FLOAT = ir.FloatType()
_BLOCK = ir.VectorType(_FLOAT, LANES)
_BLOCK_BYTES = INT64(4 * LANES)


@contextmanager
def _summing(call: Call) -> Iterator[Any]:
    """For each block of the first argument, a function that adds a row of the second to it."""
    builder = call.builder
    blocks = builder.udiv(call.byte_count(0), _BLOCK_BYTES)
    with cgutils.for_range(builder, blocks) as block:
        target = builder.gep(call.pointer(0, _BLOCK), [block.index])
        column = builder.gep(call.pointer(1, _BLOCK), [block.index])
        sums = cgutils.alloca_once(builder, _BLOCK)
        builder.store(builder.load(target, align=4), sums)

        def add(row: Any, factor: Any = None) -> None:
            term = builder.load(builder.gep(column, [builder.mul(row, blocks)]), align=4)
            term = term if factor is None else builder.fmul(term, factor)
            builder.store(builder.fadd(builder.load(sums), term), sums)

        yield add
        builder.store(builder.load(sums), target, align=4)


def _add_rows(call: Call) -> None:
    builder, rows = call.builder, call.pointer(2, ir.IntType(16))
    count = builder.udiv(call.byte_count(2), INT64(2))
    with _summing(call) as add, cgutils.for_range(builder, count) as each:
        add(builder.zext(builder.load(builder.gep(rows, [each.index])), INT64))


@native(types.none, _add_rows)
def add_rows(sums: Any, table: Any, rows: Any) -> None:
    """Add those rows of a table that some `int16` numbers name."""
    for row in rows:
        sums += table[row]


def _add_rectified(call: Call) -> None:
    builder, inputs = call.builder, call.pointer(2, _FLOAT)
    blocks = builder.udiv(call.byte_count(2), _BLOCK_BYTES)
    with _summing(call) as add, cgutils.for_range(builder, blocks) as block:
        cells = builder.load(builder.gep(call.pointer(2, _BLOCK), [block.index]), align=4)
        positive = builder.bitcast(builder.fcmp_ordered(">", cells, _BLOCK(None)), INT64)
        left = cgutils.alloca_once_value(builder, positive)
        with cgutils.for_range(builder, builder.ctpop(positive)):
            members = builder.load(left)
            builder.store(builder.and_(members, builder.sub(members, INT64(1))), left)
            first = builder.mul(block.index, INT64(LANES))
            row = builder.add(first, builder.cttz(members, cgutils.true_bit))
            factor = builder.load(builder.gep(inputs, [row]))
            factor = builder.insert_element(_BLOCK(None), factor, INT64(0))
            everywhere = ir.VectorType(ir.IntType(32), LANES)(None)
            add(row, builder.shuffle_vector(factor, factor, everywhere))


@native(types.none, _add_rectified)
def add_rectified(sums: Any, table: Any, inputs: Any) -> None:
    """`sums += relu(inputs) @ table`, at no cost for the inputs that are not positive."""
    for row in np.flatnonzero(inputs > 0):
        sums += table[row] * inputs[row]
