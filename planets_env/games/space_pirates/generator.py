"""Boards made from a seed.

Records and policies hold only the settings, so a seed must give the same board for good.
"""

from collections import Counter
from collections.abc import Callable, Iterable
from itertools import combinations
from typing import Any, Self, TypeVar

from pydantic import Field, model_validator

from planets_env.games.space_pirates.board import ASTEROID_FACE, HARBOR_NAME, Board, TreasureMix
from planets_env.games.space_pirates.state import MAX_COLORS, MAX_PLANETS
from planets_env.kit import MAX_SEED, Components, Seed, Whole, derive, pick, validated

COLORS = ("red", "yellow", "green", "blue", "purple", "orange", "white", "pink")
MAX_BOARDS = 2000
"""All are made before the first game, which takes some seconds for this many."""

Item = TypeVar("Item")
_Cell = tuple[int, int]
"""A point of a triangular grid, as (half steps across, row). Links between them never cross."""
_Link = tuple[int, int]

_STEPS = ((2, 0), (1, 1), (-1, 1), (-2, 0), (-1, -1), (1, -1))
_ROW_HEIGHT = 0.87
_RINGS = 3
_POWER_PERCENT = 15
_SPARE_PATH_PERCENT = 60
"""Of the links that are not needed to reach every planet. The others become bridges."""


class RandomBoards(Components):
    """The boards of `count` seeds from `seed` onward. Each game is dealt on one of them."""

    planets: Whole = Field(ge=2, le=MAX_PLANETS, description="Planets on each board.")
    seed: Seed = Field(0, le=MAX_SEED - MAX_BOARDS, description="The first board's seed.")
    count: Whole = Field(1, ge=1, le=MAX_BOARDS, description="How many boards there are.")
    colors: Whole = Field(5, ge=1, le=MAX_COLORS, description="Colors, each a face of the die.")
    treasures: TreasureMix | None = Field(None, description="Default: 15% of each power.")

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.treasures is not None:
            self.treasures.check_fits(self.planets)
        return self

    def boards(self) -> list[Board]:
        """Make all the boards."""
        return [_generate(self, self.seed + index) for index in range(self.count)]


def random_board(planets: int = 20, seed: int = 0, **settings: Any) -> Board:
    """A connected board whose links do not cross. It also takes `colors` and `treasures`."""
    chosen = {"planets": planets, "seed": seed, **settings}
    checked = validated(RandomBoards, chosen, "random_board")
    return _generate(checked, checked.seed)


class _Luck:
    """Draws from the engine's streams, which no release of Python or NumPy can change."""

    def __init__(self, seed: int) -> None:
        self._seed, self._draws = seed, 0

    def below(self, limit: int) -> int:
        self._draws += 1
        return pick(derive(self._seed, self._draws), limit)

    def least(self, items: Iterable[Item], cost: Callable[[Item], int] = lambda _: 0) -> Item:
        costs = {item: cost(item) for item in items}
        lowest = min(costs.values())
        cheapest = [item for item in costs if costs[item] == lowest]
        return cheapest[self.below(len(cheapest))]


def _generate(settings: RandomBoards, seed: int) -> Board:
    luck, colors = _Luck(seed), COLORS[: settings.colors]
    cells = _grow(settings.planets + 1, luck)
    names = [HARBOR_NAME, *(f"p{number}" for number in range(1, len(cells)))]
    paths, bridges = _connect(cells, luck)
    return Board(
        die=(*colors, ASTEROID_FACE),
        paths=tuple((names[a], names[b], color) for a, b, color in _paint(paths, colors, luck)),
        bridges=tuple((names[a], names[b]) for a, b in bridges),
        treasures=settings.treasures or _usual_mix(settings.planets),
        places={
            name: (across / 2, round(row * _ROW_HEIGHT, 2))
            for name, (across, row) in zip(names, cells, strict=True)
        },
    )


def _ring(cell: _Cell) -> int:
    across, row = map(abs, cell)
    return max(row, (across + row) // 2)


def _grow(size: int, luck: _Luck) -> list[_Cell]:
    """Touching cells around the harbor, the inner ones first."""
    cells, shore = [(0, 0)], dict.fromkeys(_STEPS)
    while len(cells) < size:
        across, row = luck.least(shore)
        cells.append((across, row))
        del shore[across, row]
        near = ((across + right, row + up) for right, up in _STEPS)
        shore |= {cell: None for cell in near if cell not in cells and _ring(cell) <= _RINGS}
    return sorted(cells, key=lambda cell: (_ring(cell), -cell[1], cell[0]))


def _connect(cells: list[_Cell], luck: _Luck) -> tuple[list[_Link], list[_Link]]:
    """Share out the links between touching cells as paths and bridges."""
    spare = [
        (a, b)
        for (a, start), (b, end) in combinations(enumerate(cells), 2)
        if (end[0] - start[0], end[1] - start[1]) in _STEPS
    ]
    paths, reached = [], {0}
    while len(reached) < len(cells):
        link = luck.least((a, b) for a, b in spare if (a in reached) != (b in reached))
        spare.remove(link)
        paths.append(link)
        reached.update(link)
    bridges: list[_Link] = []
    for link in spare:
        by_ship = 0 in link or luck.below(100) < _SPARE_PATH_PERCENT
        (paths if by_ship else bridges).append(link)
    return sorted(paths), bridges


def _paint(paths: list[_Link], colors: tuple[str, ...], luck: _Luck) -> list[tuple[int, int, str]]:
    """Give each path a color that is rare at its ends, so that many rolls lead somewhere."""
    at: list[Counter[str]] = [Counter() for _ in range(len(paths) + 1)]
    painted = []
    for start, end in paths:
        color = luck.least(colors, (at[start] + at[end]).__getitem__)
        at[start][color] += 1
        at[end][color] += 1
        painted.append((start, end, color))
    return painted


def _usual_mix(planets: int) -> TreasureMix:
    each = (planets * _POWER_PERCENT + 50) // 100
    return TreasureMix(
        plain=planets - 4 * each, spaceship=each, fuel=each, asteroid=each, bang=each
    )
