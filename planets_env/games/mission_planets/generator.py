"""Universes made from a seed.

Each can be played to its end: all kinds of planet are on the roulette, a seat's bases are worth
eight points or more, and no place for the one alien tile cuts the map in two.
"""

from functools import cache
from itertools import accumulate, combinations_with_replacement, product
from math import isqrt
from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from planets_env.games.mission_planets.state import (
    MAX_PLANETS,
    MAX_PLAYERS,
    MAX_SPACE_TILES,
    PLANET_KINDS,
)
from planets_env.games.mission_planets.universe import (
    PLANET_CARDS,
    START,
    PlanetKind,
    Universe,
    check_space_tiles,
)
from planets_env.kit import (
    FirstSeed,
    Luck,
    Whole,
    WorldCount,
    WorldGenerator,
    size_for,
    sizes_from,
    validated,
)

_GROWTH = ("fire", "ice", "water", "sand", "fire", "ice", "gas", "water", "sand", "fire")
"""The kinds of the planets beyond the first six. So their number fixes each planet's name and
action ids, and twelve are those of the default universe."""
_POINTS = {1: (2, 3, 4), 2: (1, 1, 2), 3: (1,), 4: (1,)}
_SET_BONUS = {1: (0,), 2: (1, 2), 3: (1, 2, 3), 4: (2, 3, 4)}
"""Both by the number of a kind's tiles."""
_PLANET_CARDS = range(10, 15)
_SPACE_CARDS = {
    "fuel": range(8, 13),
    "extra_planet": range(2, 7),
    "black_hole": range(1, 5),
    "hidden_base": range(4),
    "terraforming": range(4),
    "alien_invasion": range(4),
    "meteorite": range(3),
}
_DRAWS = ("+1", "+1", "+1", "+2")
_STARTING_KINDS = 4
_BASES = 8


class RandomUniverses(WorldGenerator):
    """The universes of `count` seeds from `seed` onward. Each game is dealt in one of them."""

    planet_tiles: Annotated[int | tuple[int, ...], sizes_from(PLANET_KINDS, MAX_PLANETS)]
    seed: FirstSeed = 0
    count: WorldCount = 1
    space_tiles: Whole = Field(MAX_PLAYERS, ge=2, le=MAX_SPACE_TILES)

    @model_validator(mode="after")
    def _check(self) -> Self:
        self.check_sizes(self.planet_tiles)
        return self

    def check_enough_for(self, players: int) -> None:
        """Refuse a player count that there are too few tiles for. The cards do for any."""
        check_space_tiles(self.space_tiles, players)

    def generate(self, seed: int) -> Universe:
        """The universe of one seed."""
        luck, size = Luck(seed), size_for(seed, self.planet_tiles)
        planets, aliens = (*PLANET_CARDS, *_GROWTH)[:size], luck.below(2)
        return Universe(
            rows=luck.among(_maps(size + self.space_tiles + aliens)),
            space_tiles=self.space_tiles,
            alien_tiles=aliens,
            bases=min(size, _BASES),
            starting_hand=(*luck.shuffled(PLANET_CARDS)[:_STARTING_KINDS], "fuel"),
            roulette=_roulette(planets, luck),
            planets={kind: _planet_kind(planets.count(kind), luck) for kind in PLANET_CARDS},
            space_cards={card: luck.among(amounts) for card, amounts in _SPACE_CARDS.items()},
        )


def random_universe(planet_tiles: int = 12, seed: int = 0, **settings: Any) -> Universe:
    """A universe that can be played to its end. It also takes `space_tiles`."""
    chosen = {"planet_tiles": planet_tiles, "seed": seed, **settings}
    checked = validated(RandomUniverses, chosen, "random_universe")
    return checked.generate(checked.seed)


@cache
def _maps(tiles: int) -> list[tuple[int, ...]]:
    """The rows of all roundish maps: each grows by one, stays or shrinks by one, in that order."""
    heights = range(max(isqrt(tiles) - 1, 2), isqrt(tiles) + 2)
    return [
        rows
        for height, first in product(heights, range(2, tiles))
        for steps in combinations_with_replacement((1, 0, -1), height - 1)
        if sum(rows := tuple(accumulate(steps, initial=first))) == tiles and rows[-1] >= 2
    ]


def _roulette(planets: tuple[str, ...], luck: Luck) -> tuple[str, ...]:
    """A cell for each planet and a few more, and about one in four that draws space cards."""
    cells = [*planets, *(luck.among(planets) for _ in range(luck.below(3)))]
    draws = [luck.among(_DRAWS) for _ in range(len(cells) // 3 + luck.below(2))]
    return START, *luck.shuffled(cells + draws)


def _planet_kind(tiles: int, luck: Luck) -> PlanetKind:
    return PlanetKind(
        tiles=tiles,
        points=luck.among(_POINTS[tiles]),
        set_bonus=luck.among(_SET_BONUS[tiles]),
        cards=luck.among(_PLANET_CARDS),
    )
