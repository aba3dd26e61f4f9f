"""Operations on all cells of a field at once, which compile to a few vector instructions."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from planets_env.core.engine._numba.lowering import BYTE, INT64, Call, native

_ROWS_COMPARED = 16


def _stretch(builder: Any, cells: Any, start: int, length: int) -> Any:
    lanes = ir.VectorType(ir.IntType(32), length)(list(range(start, start + length)))
    return builder.shuffle_vector(cells, cells, lanes)


def _zeros_and_ones(call: Call, members: int) -> Any:
    """An argument's set as 64 bytes, each of which tests one bit of a byte of the set.

    Without AVX-512, LLVM would widen single bits one at a time, or abort on 31 of them.
    """
    builder, cells = call.builder, ir.VectorType(BYTE, 64)
    octets = builder.bitcast(call.integer(members), ir.VectorType(BYTE, 8))
    octet_of_each = ir.VectorType(ir.IntType(32), 64)([cell // 8 for cell in range(64)])
    bit_of_each = cells([1 << (cell % 8) for cell in range(64)])
    tested = builder.and_(builder.shuffle_vector(octets, octets, octet_of_each), bit_of_each)
    return builder.zext(builder.icmp_unsigned("!=", tested, cells(None)), cells)


def _spread(call: Call) -> None:
    builder = call.builder
    staged = cgutils.alloca_once_value(builder, _zeros_and_ones(call, 1))
    source = builder.bitcast(staged, BYTE.as_pointer())
    cgutils.raw_memcpy(builder, call.pointer(0), source, call.byte_count(0), 1)


@native(types.none, _spread)
def spread(row: Any, members: int) -> None:
    """Write a set as zeros and ones into an `int8` row of at most 64 cells."""
    cells = np.asarray(row)
    cells[...] = [int(members) >> index & 1 for index in range(len(cells))]


def _meeting(call: Call) -> Any:
    builder, length = call.builder, call.types[0].shape[0]
    cell = ir.IntType(call.types[0].dtype.bitwidth)
    sets = builder.load(call.pointer(0, ir.VectorType(cell, length)), align=1)
    shared = builder.and_(sets, call.repeated(1, sets.type))
    meets = builder.icmp_unsigned("!=", shared, sets.type(None))
    return builder.zext(builder.bitcast(meets, ir.IntType(length)), INT64)


@native(types.int64, _meeting)
def meeting(field: Any, members: int) -> int:
    """Which of a field's sets share a member with `members`."""
    return sum(1 << index for index, others in enumerate(field) if others & members)


def _holding(call: Call) -> Any:
    builder, length = call.builder, call.types[0].shape[0]
    cells = builder.load(call.pointer(0, ir.VectorType(BYTE, length)), align=1)
    equal = builder.icmp_signed("==", cells, call.repeated(1, cells.type))
    return builder.zext(builder.bitcast(equal, ir.IntType(length)), INT64)


@native(types.int64, _holding)
def holding(field: Any, value: int) -> int:
    """Which cells of an `int8` field hold a value."""
    return sum(1 << index for index, cell in enumerate(field) if cell == value)


def _add_to_each(call: Call) -> None:
    builder, length = call.builder, call.types[0].shape[0]
    vector = ir.VectorType(BYTE, length)
    chosen = _stretch(builder, _zeros_and_ones(call, 1), 0, length)
    amounts = builder.and_(builder.sub(vector(None), chosen), call.repeated(2, vector))
    target = call.pointer(0, vector)
    builder.store(builder.add(builder.load(target, align=1), amounts), target, align=1)


@native(types.none, _add_to_each)
def add_to_each(field: Any, members: int, amount: int) -> None:
    """Add to those cells of an `int8` field whose index is in a set."""
    for index in range(len(field)):
        field[index] += amount * (int(members) >> index & 1)


def _least(builder: Any, cells: Any, others: Any) -> Any:
    return builder.select(builder.icmp_unsigned("<", cells, others), cells, others)


def _keep_least(call: Call) -> None:
    builder, width = call.builder, call.types[1].shape[1]
    row_words = width // 8
    words = ir.VectorType(INT64, _ROWS_COMPARED * row_words)
    row_of_each = words([1 << (word // row_words) for word in range(words.count)])
    chosen = builder.and_(call.repeated(2, words), row_of_each)
    grid = builder.load(call.pointer(1, words), align=1)
    grid = builder.select(builder.icmp_unsigned("!=", chosen, words(None)), grid, words(-1))
    cells = builder.bitcast(grid, ir.VectorType(BYTE, _ROWS_COMPARED * width))
    while (half := cells.type.count // 2) >= width:
        cells = _least(builder, *(_stretch(builder, cells, start, half) for start in (0, half)))
    target = call.pointer(0, cells.type)
    builder.store(_least(builder, cells, builder.load(target, align=1)), target, align=1)


@native(types.none, _keep_least)
def keep_least(row: Any, grid: Any, rows: int) -> None:
    """Lower each cell to the least in its column, among a set of a field's first 16 rows.

    Cells are `int8` and not negative, and a row has a multiple of eight.
    """
    cells = np.asarray(row)
    for index in range(_ROWS_COMPARED):
        if rows >> index & 1:
            np.minimum(cells, np.asarray(grid)[index], out=cells)
