"""A universe as data: its tiles, cards, roulette and scoring."""

import re
from functools import cached_property
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, model_validator

from planets_env.games.mission_planets.state import (
    ALIEN,
    FIRST_SPACE_TILE,
    MAX_ALIEN_TILES,
    MAX_DECK,
    MAX_DRAWS,
    MAX_OF_A_CARD,
    MAX_PLANETS,
    MAX_POINTS_A_BASE,
    MAX_ROULETTE,
    MAX_SET_BONUS,
    MAX_SPACE_TILES,
    MAX_SPOTS,
    PLANET_KINDS,
    Card,
)
from planets_env.kit import (
    DIE_FACES,
    Components,
    Keyword,
    Whole,
    as_integer,
    distinct_keys,
    unknown,
)

START = "start"
ALIEN_NAME = "alien"
CARD_NUMBERS = {card.label: int(card) for card in Card}
PLANET_CARDS = tuple(CARD_NUMBERS)[:PLANET_KINDS]
SPACE_CARDS = tuple(CARD_NUMBERS)[PLANET_KINDS:]
DRAW_CELLS = {f"+{draws}": draws for draws in range(1, MAX_DRAWS + 1)}


def _cell_name(cell: Any) -> Any:
    """TOML reads a `+1` without quotes as a number."""
    number = as_integer(cell)
    if number is not None:
        return f"{number:+}"
    return re.sub(r"\+\s+", "+", cell) if isinstance(cell, str) else cell


Amount = Annotated[Whole, Field(ge=0, le=MAX_OF_A_CARD)]
Cell = Annotated[Keyword, BeforeValidator(_cell_name)]


class PlanetKind(Components):
    """The tiles and cards of one kind of planet, and what bases there score."""

    tiles: Whole = Field(ge=1, le=MAX_PLANETS)
    points: Whole = Field(ge=0, le=MAX_POINTS_A_BASE)
    set_bonus: Whole = Field(0, ge=0, le=MAX_SET_BONUS)
    cards: Amount


class Universe(Components):
    """The components of Mission Planets. The black hole's die needs all six kinds of planet."""

    rows: tuple[Annotated[Whole, Field(ge=1, le=MAX_SPOTS)], ...] = Field(max_length=MAX_SPOTS)
    space_tiles: Whole = Field(ge=2, le=MAX_SPACE_TILES)
    alien_tiles: Whole = Field(0, ge=0, le=MAX_ALIEN_TILES)
    bases: Whole = Field(ge=1, le=MAX_PLANETS)
    starting_hand: tuple[Keyword, ...] = Field(max_length=MAX_DECK)
    roulette: tuple[Cell, ...] = Field(min_length=DIE_FACES, max_length=MAX_ROULETTE)
    planets: Annotated[dict[Keyword, PlanetKind], distinct_keys(Keyword)]
    space_cards: Annotated[dict[Keyword, Amount], distinct_keys(Keyword)]

    @cached_property
    def planet_kinds(self) -> dict[str, str]:
        """Each planet's kind, in the engine's order. The only one of a kind has no number."""
        return {
            f"{kind}_{number}" if self.planets[kind].tiles > 1 else kind: kind
            for kind in PLANET_CARDS
            for number in range(1, self.planets[kind].tiles + 1)
        }

    @cached_property
    def tile_names(self) -> dict[int, str]:
        """The name for each of the engine's tile numbers."""
        spaces = (f"space_{number}" for number in range(1, self.space_tiles + 1))
        names = dict(enumerate(self.planet_kinds)) | dict(enumerate(spaces, FIRST_SPACE_TILE))
        return names | {ALIEN: ALIEN_NAME}

    @cached_property
    def tile_numbers(self) -> dict[str, int]:
        """The engine's number for each tile."""
        return {name: number for number, name in self.tile_names.items()}

    @cached_property
    def spots(self) -> tuple[tuple[int, int], ...]:
        """The map's spots, row by row, as (half tile widths from the middle, row)."""
        spots: list[tuple[int, int]] = []
        for row, length in enumerate(self.rows):
            # Each row must sit half a tile off the one above, whatever their lengths.
            left = 1 - length + (length - self.rows[0] + row) % 2
            spots += [(left + 2 * index, row) for index in range(length)]
        return tuple(spots)

    def supply(self, card: str) -> int:
        """How many of a card there are."""
        return self.planets[card].cards if card in PLANET_CARDS else self.space_cards.get(card, 0)

    @model_validator(mode="after")
    def _check(self) -> Self:
        _check_names("planets", "kind of planet", tuple(self.planets), PLANET_CARDS)
        _check_names("space_cards", "space card", tuple(self.space_cards), SPACE_CARDS)
        _check_names("starting_hand", "card", self.starting_hand, tuple(CARD_NUMBERS))
        if self.roulette[0] != START or START in self.roulette[1:]:
            raise ValueError(f"roulette: its first cell, and no other, must be {START!r}")
        _check_names("roulette", "cell", self.roulette[1:], (*PLANET_CARDS, *DRAW_CELLS))
        for kind in PLANET_CARDS:
            if kind not in self.planets:
                raise ValueError(f"planets: {kind!r} is missing")
        planets = len(self.planet_kinds)
        if planets > MAX_PLANETS:
            raise ValueError(f"planets: there are {planets}, and the limit is {MAX_PLANETS}")
        if (deck := sum(self.space_cards.values())) > MAX_DECK:
            raise ValueError(f"space_cards: there are {deck}, and the limit is {MAX_DECK}")
        if (tiles := planets + self.space_tiles + self.alien_tiles) != sum(self.rows):
            raise ValueError(f"rows: they have room for {sum(self.rows)} of the {tiles} tiles")
        return self

    def check_enough_for(self, players: int) -> None:
        """Refuse a player count that there are too few tiles or cards for."""
        check_space_tiles(self.space_tiles, players)
        for card in self.starting_hand:
            if (needed := players * self.starting_hand.count(card)) > self.supply(card):
                raise ValueError(
                    f"starting_hand: {players} players need {needed} of {card!r}, "
                    f"and there are {self.supply(card)}"
                )


def check_space_tiles(space_tiles: int, players: int) -> None:
    """Each ship begins on a space tile of its own."""
    if space_tiles < players:
        raise ValueError(f"space_tiles: {players} players need one each, not {space_tiles}")


def _check_names(key: str, kind: str, names: tuple[str, ...], known: tuple[str, ...]) -> None:
    for name in names:
        if name not in known:
            raise ValueError(f"{key}: {unknown(kind, name, known)}")
