"""What generators of boards and universes share.

Records and policies hold only their settings, so a seed must give the same world for good.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import numpy as np
from pydantic import BeforeValidator, Field

from planets_env.core.definition.components import MOST_WORLDS, Components
from planets_env.core.engine.streams import MAX_SEED, derive, pick
from planets_env.utils.checks import Seed, Whole, as_integer
from planets_env.utils.errors import brief

Item = TypeVar("Item")
_MOST_SIZES = 100

FirstSeed = Annotated[Seed, Field(le=MAX_SEED - MOST_WORLDS, description="The first world's seed.")]
WorldCount = Annotated[Whole, Field(ge=1, le=MOST_WORLDS, description="How many worlds there are.")]


def sizes_from(low: int, high: int) -> BeforeValidator:
    """Reads a generator's size, or a list or a `range` of sizes."""

    def read(value: Any) -> int | tuple[int, ...]:
        value = value.tolist() if isinstance(value, np.ndarray) else value
        given = value[: _MOST_SIZES + 1] if isinstance(value, list | tuple | range) else [value]
        if not 0 < len(given) <= _MOST_SIZES:
            raise ValueError(f"a list must have 1 to {_MOST_SIZES} sizes")
        for size in given:
            if as_integer(size) not in range(low, high + 1):
                raise ValueError(f"must be a whole number from {low} to {high}, not {brief(size)}")
        return int(given[0]) if len(given) == 1 else tuple(map(int, given))

    return BeforeValidator(read)


class WorldGenerator(Components):
    """The worlds of `count` seeds from `seed` onward. Seeds take the sizes in turn."""

    if TYPE_CHECKING:  # Each generator lists these, since the order of its keys is in checksums.
        seed: int
        count: int

    def generate(self, seed: int) -> Any:
        """The world of one seed."""
        raise NotImplementedError

    def check_sizes(self, sizes: int | tuple[int, ...]) -> tuple[int, ...]:
        """All the sizes, unless some would never come up."""
        each = (sizes,) if isinstance(sizes, int) else sizes
        if self.count < len(each):
            raise ValueError(f"count: must be at least {len(each)}, to give a world of each size")
        return each


def size_for(seed: int, sizes: int | tuple[int, ...]) -> int:
    """The size of a seed's world."""
    return sizes if isinstance(sizes, int) else sizes[seed % len(sizes)]


def entries_of(option: Any) -> tuple[Any, ...]:
    """The worlds and generators that an option lists, or its only one."""
    return option if isinstance(option, tuple) else (option,)


def worlds_of(option: Any) -> list[Any]:
    """All the worlds that an option stands for, in order."""
    worlds: list[Any] = []
    for entry in entries_of(option):
        if isinstance(entry, WorldGenerator):
            worlds += map(entry.generate, range(entry.seed, entry.seed + entry.count))
        else:
            worlds.append(entry)
    return worlds


class Luck:
    """Draws from the engine's streams, which no release of Python or NumPy can change."""

    def __init__(self, seed: int) -> None:
        self._seed, self._draws = seed, 0

    def below(self, limit: int) -> int:
        """A number from 0 to `limit - 1`."""
        self._draws += 1
        return pick(derive(self._seed, self._draws), limit)

    def among(self, items: Sequence[Item]) -> Item:
        """One of the items."""
        return items[self.below(len(items))]

    def least(self, items: Iterable[Item], cost: Callable[[Item], int] = lambda _: 0) -> Item:
        """One of the cheapest items."""
        costs = {item: cost(item) for item in items}
        lowest = min(costs.values())
        return self.among([item for item in costs if costs[item] == lowest])

    def shuffled(self, items: Iterable[Item]) -> list[Item]:
        """The items in a random order."""
        left = list(items)
        return [left.pop(self.below(size)) for size in range(len(left), 0, -1)]
