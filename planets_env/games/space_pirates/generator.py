"""Boards made from a seed."""

from collections import Counter
from itertools import combinations
from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from planets_env.games.space_pirates.board import ASTEROID_FACE, HARBOR_NAME, Board, TreasureMix
from planets_env.games.space_pirates.state import MAX_COLORS, MAX_PLANETS
from planets_env.kit import (
    FirstSeed,
    Luck,
    Whole,
    WorldCount,
    WorldGenerator,
    size_for,
    sizes_from,
    validated,
    worlds_of,
)

COLORS = ("red", "yellow", "green", "blue", "purple", "orange", "white", "pink")

_Cell = tuple[int, int]
"""A point of a triangular grid, as (half steps across, row). Links between them never cross."""
_Link = tuple[int, int]

_STEPS = ((2, 0), (1, 1), (-1, 1), (-2, 0), (-1, -1), (1, -1))
_ROW_HEIGHT = 0.87
_RINGS = 3
_POWER_PERCENT = 15
_SPARE_PATH_PERCENT = 60
"""Of the links that are not needed to reach every planet. The others become bridges."""


class RandomBoards(WorldGenerator):
    """The boards of `count` seeds from `seed` onward. Each game is dealt on one of them."""

    planets: Annotated[int | tuple[int, ...], sizes_from(2, MAX_PLANETS)]
    seed: FirstSeed = 0
    count: WorldCount = 1
    colors: Whole = Field(5, ge=1, le=MAX_COLORS, description="Colors, each a face of the die.")
    treasures: TreasureMix | None = Field(None, description="Default: 15% of each power.")

    @model_validator(mode="after")
    def _check(self) -> Self:
        for planets in self.check_sizes(self.planets):
            if self.treasures is not None:
                self.treasures.check_fits(planets)
        return self

    def boards(self) -> list[Board]:
        """Make all the boards."""
        return worlds_of(self)

    def generate(self, seed: int) -> Board:
        """The board of one seed."""
        luck, colors, planets = Luck(seed), COLORS[: self.colors], size_for(seed, self.planets)
        cells = _grow(planets + 1, luck)
        names = [HARBOR_NAME, *(f"p{number}" for number in range(1, len(cells)))]
        paths, bridges = _connect(cells, luck)
        painted = _paint(paths, colors, luck)
        return Board(
            die=(*colors, ASTEROID_FACE),
            paths=tuple((names[a], names[b], color) for a, b, color in painted),
            bridges=tuple((names[a], names[b]) for a, b in bridges),
            treasures=self.treasures or _usual_mix(planets),
            places={
                name: (across / 2, round(row * _ROW_HEIGHT, 2))
                for name, (across, row) in zip(names, cells, strict=True)
            },
        )


def random_board(planets: int = 20, seed: int = 0, **settings: Any) -> Board:
    """A connected board whose links do not cross. It also takes `colors` and `treasures`."""
    chosen = {"planets": planets, "seed": seed, **settings}
    checked = validated(RandomBoards, chosen, "random_board")
    return checked.generate(checked.seed)


def _ring(cell: _Cell) -> int:
    across, row = map(abs, cell)
    return max(row, (across + row) // 2)


def _grow(size: int, luck: Luck) -> list[_Cell]:
    """Touching cells around the harbor, the inner ones first."""
    cells, shore = [(0, 0)], dict.fromkeys(_STEPS)
    while len(cells) < size:
        across, row = luck.least(shore)
        cells.append((across, row))
        del shore[across, row]
        near = ((across + right, row + up) for right, up in _STEPS)
        shore |= {cell: None for cell in near if cell not in cells and _ring(cell) <= _RINGS}
    return sorted(cells, key=lambda cell: (_ring(cell), -cell[1], cell[0]))


def _connect(cells: list[_Cell], luck: Luck) -> tuple[list[_Link], list[_Link]]:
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


def _paint(paths: list[_Link], colors: tuple[str, ...], luck: Luck) -> list[tuple[int, int, str]]:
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
