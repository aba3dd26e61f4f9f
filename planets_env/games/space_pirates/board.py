"""A board as data: its places, paths, bridges, die and treasures."""

from functools import cached_property
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, FiniteFloat, model_validator

from planets_env.games.space_pirates.state import (
    HARBOR,
    MAX_COLORS,
    MAX_FACES,
    MAX_PLACES,
    MAX_PLANETS,
    Treasure,
)
from planets_env.kit import Components, Label, Whole, brief, distinct_keys, spelling, unknown

HARBOR_NAME = "harbor"
ASTEROID_FACE = "asteroid"
_MAX_LINKS = MAX_PLACES**2 * MAX_COLORS


def _rows_as_table(places: Any) -> Any:
    """Read rows of `[name, x, y]`, whose order no tool that sorts keys can change."""
    if not isinstance(places, list | tuple):
        return places
    if len(places) > MAX_PLACES:
        raise ValueError(f"there are {len(places)}, and the limit is {MAX_PLACES}")
    table = {}
    for row in places:
        match row:
            case [str() | int() as name, x, y]:
                if name in table:
                    raise ValueError(f"{brief(name)} stands twice")
                table[name] = x, y
            case _:
                raise ValueError(f"each is a name, an x and a y, unlike {brief(row)}")
    return table


Amount = Annotated[Whole, Field(ge=0, le=MAX_PLANETS)]
Places = Annotated[
    dict[Label, tuple[FiniteFloat, FiniteFloat]],
    distinct_keys(Label),
    BeforeValidator(_rows_as_table),
]


class TreasureMix(Components):
    """How many treasures there are of each kind."""

    plain: Amount = 0
    spaceship: Amount = 0
    fuel: Amount = 0
    asteroid: Amount = 0
    bang: Amount = 0

    def counts(self) -> list[int]:
        """The amounts in the engine's order of kinds."""
        return [getattr(self, kind.label) for kind in Treasure]

    def check_fits(self, planets: int) -> None:
        """Refuse a mix that does not have one treasure for each planet."""
        if (treasures := sum(self.counts())) != planets:
            raise ValueError(f"treasures: there are {treasures} for {planets} planets")


class Board(Components):
    """The components of Space Pirates. Paths and bridges run both ways."""

    die: tuple[Label, ...] = Field(min_length=1, max_length=MAX_FACES)
    paths: tuple[tuple[Label, Label, Label], ...] = Field(max_length=_MAX_LINKS)
    bridges: tuple[tuple[Label, Label], ...] = Field((), max_length=_MAX_LINKS)
    treasures: TreasureMix
    places: Places = Field(min_length=2, max_length=MAX_PLACES)

    @cached_property
    def place_numbers(self) -> dict[str, int]:
        """The engine's number for each place: the planets in the order given, then the harbor."""
        planets = [name for name in self.places if name != HARBOR_NAME]
        return {name: number for number, name in enumerate(planets)} | {HARBOR_NAME: HARBOR}

    @cached_property
    def place_names(self) -> dict[int, str]:
        """The name for each of the engine's place numbers."""
        return {number: name for name, number in self.place_numbers.items()}

    @cached_property
    def colors(self) -> tuple[str, ...]:
        """The die's colors, in the engine's order."""
        return tuple(dict.fromkeys(face for face in self.die if face != ASTEROID_FACE))

    @model_validator(mode="after")
    def _check(self) -> Self:
        if HARBOR_NAME not in self.places:
            raise ValueError(f"places: one of them must be named {HARBOR_NAME!r}")
        if len({spelling(name) for name in self.places}) < len(self.places):
            raise ValueError("places: two names differ in their spaces or underscores alone")
        if len(self.colors) > MAX_COLORS:
            raise ValueError(f"die: has {len(self.colors)} colors, and the limit is {MAX_COLORS}")
        self.treasures.check_fits(len(self.places) - 1)
        for start, end, color in self.paths:
            self._check_ends("paths", start, end)
            if color not in self.colors:
                raise ValueError(f"paths: the color {color!r} is not on the die")
        for start, end in self.bridges:
            self._check_ends("bridges", start, end)
            if HARBOR_NAME in (start, end):
                raise ValueError("bridges: they join planets, and the harbor is none")
        for planet in self._unreachable():
            raise ValueError(f"paths: none lead from the harbor to the planet {planet!r}")
        return self

    def _check_ends(self, key: str, start: str, end: str) -> None:
        for place in (start, end):
            if place not in self.places:
                raise ValueError(f"{key}: {unknown('place', place, self.places)}")
        if start == end:
            raise ValueError(f"{key}: one joins {start!r} to itself")

    def _unreachable(self) -> list[str]:
        links = {frozenset(path[:2]) for path in self.paths}
        reached = {HARBOR_NAME}
        while onward := {link for link in links if link & reached}:
            reached = reached.union(*onward)
            links -= onward
        return [place for place in self.places if place not in reached]
