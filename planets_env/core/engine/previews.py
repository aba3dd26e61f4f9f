"""Appending previews to an observation, and writing them as distances from the best action."""

from collections.abc import Callable
from typing import Any

from planets_env.core.engine._numba.compiler import rule
from planets_env.core.engine._numba.native import part
from planets_env.core.engine.legal import next_legal
from planets_env.core.engine.structs import Row
from planets_env.utils.arrays import Array

_LEAST, _MOST = -128, 127


def observe_with_previews(
    observe: Callable[[Any, int, Array], None],
    preview: Callable[[Any, Array], None],
    observation_size: int,
    graph_size: int,
) -> Callable[[Any, int, Array], None]:
    """A second `observe`, so that games without previews compile none of their code."""

    @rule
    def observe_and_preview(state: Any, seat: int, out: Array) -> None:
        observe(state, seat, out)
        if seat == state.to_act:
            start = observation_size + (graph_size if state.observe_graph else 0)
            preview(state, part(out, start, len(out) - start))

    return observe_and_preview


@rule
def as_cell(number: int) -> int:
    """The nearest number that a feature's cell can hold until `measure_from_best` has run."""
    return max(_LEAST, min(number, _MOST))


@rule
def measure_from_best(row: Row, legal: Row, first: int, stop: int, high: int) -> None:
    """Shift the cells of the legal actions from `first` to `stop - 1` so that the best is `high`.

    Those that are further behind get 0, and so do all if none is behind. A network tells the best
    action far sooner from these than from numbers that differ by a small share of their range.
    """
    best, worst, action = _LEAST, _MOST, next_legal(legal, first)
    while action < stop:
        best, worst = max(best, row[action]), min(worst, row[action])
        action = next_legal(legal, action + 1)
    action = next_legal(legal, first)
    while action < stop:
        row[action] = max(row[action] - best + high, 0) if worst < best else 0
        action = next_legal(legal, action + 1)
