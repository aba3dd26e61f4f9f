"""The sums of a small network's layers and of their gradients, kept in vector registers.

Rows are `float32` and a multiple of `LANES` wide. Terms are added in order and never fused, so
every processor gives the same result.
"""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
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

_Rows = Callable[[Call], AbstractContextManager[tuple[Any, Any]]]
"""A loop over those rows of a table that the third argument picks, each with a factor or none."""


@contextmanager
def _named(call: Call) -> Iterator[tuple[Any, Any]]:
    builder, rows = call.builder, call.pointer(2, ir.IntType(16))
    with cgutils.for_range(builder, builder.udiv(call.byte_count(2), INT64(2))) as each:
        yield builder.zext(builder.load(builder.gep(rows, [each.index])), INT64), None


@contextmanager
def _weighted(against_zero: str, call: Call) -> Iterator[tuple[Any, Any]]:
    builder, factors = call.builder, call.pointer(2, _FLOAT)
    with cgutils.for_range(builder, builder.udiv(call.byte_count(2), _BLOCK_BYTES)) as block:
        cells = builder.load(builder.gep(call.pointer(2, _BLOCK), [block.index]), align=4)
        picked = builder.bitcast(builder.fcmp_ordered(against_zero, cells, _BLOCK(None)), INT64)
        left = cgutils.alloca_once_value(builder, picked)
        with cgutils.for_range(builder, builder.ctpop(picked)):
            members = builder.load(left)
            builder.store(builder.and_(members, builder.sub(members, INT64(1))), left)
            first = builder.mul(block.index, INT64(LANES))
            row = builder.add(first, builder.cttz(members, cgutils.true_bit))
            factor = builder.load(builder.gep(factors, [row]))
            factor = builder.insert_element(_BLOCK(None), factor, INT64(0))
            everywhere = ir.VectorType(ir.IntType(32), LANES)(None)
            yield row, builder.shuffle_vector(factor, factor, everywhere)


def _add_to(builder: Any, target: Any, term: Any, factor: Any) -> None:
    term = term if factor is None else builder.fmul(term, factor)
    builder.store(builder.fadd(builder.load(target, align=4), term), target, align=4)


def _gather(rows: _Rows, call: Call) -> None:
    """Add rows of the second argument to the first."""
    builder = call.builder
    blocks = builder.udiv(call.byte_count(0), _BLOCK_BYTES)
    with cgutils.for_range(builder, blocks) as block:
        target = builder.gep(call.pointer(0, _BLOCK), [block.index])
        column = builder.gep(call.pointer(1, _BLOCK), [block.index])
        sums = cgutils.alloca_once_value(builder, builder.load(target, align=4))
        with rows(call) as (row, factor):
            term = builder.load(builder.gep(column, [builder.mul(row, blocks)]), align=4)
            _add_to(builder, sums, term, factor)
        builder.store(builder.load(sums), target, align=4)


def _spread(rows: _Rows, call: Call) -> None:
    """Add the second argument to rows of the first."""
    builder = call.builder
    blocks = builder.udiv(call.byte_count(1), _BLOCK_BYTES)
    with cgutils.for_range(builder, blocks) as block:
        column = builder.gep(call.pointer(0, _BLOCK), [block.index])
        term = builder.load(builder.gep(call.pointer(1, _BLOCK), [block.index]), align=4)
        with rows(call) as (row, factor):
            _add_to(builder, builder.gep(column, [builder.mul(row, blocks)]), term, factor)


@native(types.none, partial(_gather, _named))
def add_rows(sums: Any, table: Any, rows: Any) -> None:
    """Add those rows of a table that some `int16` numbers name."""
    for row in rows:
        sums += table[row]


@native(types.none, partial(_gather, partial(_weighted, ">")))
def add_rectified(sums: Any, table: Any, inputs: Any) -> None:
    """`sums += relu(inputs) @ table`, at no cost for the inputs that are not positive."""
    for row in np.flatnonzero(inputs > 0):
        sums += table[row] * inputs[row]


@native(types.none, partial(_gather, partial(_weighted, "!=")))
def add_product(sums: Any, table: Any, factors: Any) -> None:
    """`sums += factors @ table`, at no cost for the factors that are zero."""
    for row in np.flatnonzero(factors):
        sums += table[row] * factors[row]


@native(types.none, partial(_spread, _named))
def add_to_rows(table: Any, term: Any, rows: Any) -> None:
    """Add to those rows of a table that some `int16` numbers name."""
    for row in rows:
        table[row] += term


@native(types.none, partial(_spread, partial(_weighted, "!=")))
def add_outer(table: Any, term: Any, factors: Any) -> None:
    """`table += outer(factors, term)`, at no cost for the factors that are zero."""
    for row in np.flatnonzero(factors):
        table[row] += term * factors[row]
