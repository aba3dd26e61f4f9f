"""An afterstate network's features for any game, from its observation alone."""

from collections.abc import Callable
from functools import cache
from math import prod
from typing import Any, NamedTuple

import numpy as np

from planets_agents.knowledge.seat_network import MOST_FEATURES, mark
from planets_env.kit import Array, Engine, fill, rule

_MOST_IN_ALL = np.iinfo(np.int16).max
_COARSE_STEPS = 3, 7, 16


class _Digit(NamedTuple):
    """A cell of the observation, divided by a step, has so many values."""

    cell: int
    step: int
    values: int


@cache
def _groups(engine: Engine) -> list[list[_Digit]]:
    """Each group turns on one feature. It has a single cell, unless there are too many for that.

    If there is room, a cell with many values also gets coarse groups, so that neighbors share
    what is learned.
    """
    fields = engine.observation.fields.values()
    highs = [field.high for field in fields for _ in range(field.length)]
    fine = [_Digit(cell, 1, high + 1) for cell, high in enumerate(highs)]
    coarse = [
        _Digit(cell, step, high // step + 1)
        for cell, high in enumerate(highs)
        for step in _COARSE_STEPS
        if high >= 4 * step
    ]
    if len(fine) + len(coarse) <= MOST_FEATURES:
        return [[digit] for digit in fine + coarse]
    most = 1
    while len(groups := _packed(fine, most)) > MOST_FEATURES:
        most *= 2
    return groups


def _packed(digits: list[_Digit], most: int) -> list[list[_Digit]]:
    """Neighbors share a group, as long as that has at most so many values."""
    groups = [digits[:1]]
    for digit in digits[1:]:
        if _values(groups[-1]) * digit.values > most:
            groups.append([])
        groups[-1].append(digit)
    return groups


def _values(group: list[_Digit]) -> int:
    return prod(digit.values for digit in group)


def count_observation_features(engine: Engine) -> int:
    return sum(map(_values, _groups(engine)))


def observation_fits(engine: Engine) -> bool:
    """Whether a network can number them all."""
    return 0 < count_observation_features(engine) <= _MOST_IN_ALL


@cache
def observation_featurizer(engine: Engine) -> Callable[[Any, int, bool, Array, Array], None]:
    """A rule of a state, a seat, a flag that it ignores, a row to work in, and one for features."""
    groups, observe = _groups(engine), engine.rules.observe
    digits = np.array([digit for group in groups for digit in group])
    starts = np.cumsum([0, *map(len, groups)])

    @rule
    def describe(state: Any, seat: int, home: bool, observation: Array, out: Array) -> None:
        fill(observation, 0)
        observe(state, seat, observation)
        out[0] = at = 0
        for group in range(len(starts) - 1):
            value, size = 0, 1
            for digit in range(starts[group], starts[group + 1]):
                cell, step, values = digits[digit, 0], digits[digit, 1], digits[digit, 2]
                value, size = value * values + int(observation[cell]) // step, size * values
            at = mark(out, at, value, size)

    return describe
