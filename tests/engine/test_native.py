"""The operations that are written in LLVM, against what they mean."""

import numba
import numpy as np
import pytest

from planets_env.core.engine._numba.linking import OPTIONS
from planets_env.core.engine._numba.native import either
from planets_env.core.engine._numba.vectors import keep_least, spread
from planets_env.core.engine.batch_kernels import draw_actions
from planets_env.core.engine.streams import derive, pick
from planets_env.core.engine.structs import Struct, ints


class Cells(Struct):
    grid = ints(24, 24, high=127)


def compiled(function, **options):
    return numba.njit(**OPTIONS, **options)(function)


def test_either_takes_any_nonzero_condition_and_keeps_signs():
    choose = compiled(lambda cells: either(cells[0], cells[1], cells[2]))
    for condition in (-128, -1, 0, 1, 2):
        assert choose(np.array([condition, -5, 7], np.int8)) == (-5 if condition else 7)


def test_spread_writes_each_member_of_a_set_into_its_own_cell():
    write = compiled(lambda row, members: spread(row, members))
    for member in range(64):
        write(row := np.full(64, 7, np.int8), np.int64(1) << member)
        assert row.tolist() == [cell == member for cell in range(64)]


def test_keep_least_lowers_a_row_by_any_set_of_rows():
    def lower(row, table, rows):
        keep_least(row, Cells(table).grid, rows)

    draw, ways = np.random.default_rng(0), (lower, compiled(lower))
    for rows in [0, 2**16 - 1, *(1 << np.arange(16)).tolist(), *draw.integers(2**16, size=50)]:
        grid, start = draw.integers(128, size=(24, 24), dtype=np.int8), draw.integers(128, size=24)
        expected = np.min([start, *(grid[row] for row in range(16) if rows >> row & 1)], axis=0)
        for way in ways:
            row = start.astype(np.int8)
            way(row, grid.ravel(), rows)
            assert np.array_equal(row, expected)


def test_a_drawn_action_is_the_legal_one_that_its_number_counts_to():
    draw, size = np.random.default_rng(0), 999  # Odd, so that the vector loop leaves a rest.
    masks = draw.random((size, 256)) < draw.choice([0, 0.01, 0.5, 1], (size, 1))
    masks[np.arange(size), np.arange(size) % 256] = True
    actions = np.empty(size, np.int64)
    draw_actions(np.packbits(masks, axis=1, bitorder="little").view(np.int8), 5, actions)
    for slot, legal in enumerate(map(np.flatnonzero, masks)):
        assert actions[slot] == legal[pick(derive(5, slot), len(legal))]


def test_bounds_checks_catch_a_negative_index_since_it_does_not_count_from_the_end():
    def write(cells, index):
        cells[0, index] = 1

    for access in (lambda cells, index: cells[0][index], write):
        with pytest.raises(IndexError):
            compiled(access, boundscheck=True)(np.zeros((2, 3)), -1)
