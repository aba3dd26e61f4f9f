"""The rule options of Mission Planets, and the template that they make."""

import os
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import Field, ModelWrapValidatorHandler, StrictBool, model_validator

from planets_env.games.mission_planets.generator import RandomUniverses
from planets_env.games.mission_planets.rules.cards import receive
from planets_env.games.mission_planets.rules.counting import whole_table
from planets_env.games.mission_planets.rules.roulette import count_odds
from planets_env.games.mission_planets.rules.scoring import set_bases
from planets_env.games.mission_planets.state import (
    ALIEN,
    FIRST_SPACE_TILE,
    MAX_HAND,
    MAX_OFFERS,
    MAX_PLAYERS,
    MAX_POINTS_TO_WIN,
    MAX_TRADE_CARDS,
    NO_CARD,
    PLANET_KINDS,
    UNPLACED,
    Card,
    State,
)
from planets_env.games.mission_planets.universe import (
    CARD_NUMBERS,
    DRAW_CELLS,
    PLANET_CARDS,
    Universe,
)
from planets_env.kit import (
    BaseOptions,
    Whole,
    below,
    bit,
    components_field,
    components_loader,
    entries_of,
    fill,
    tidy_keys,
    worlds_of,
)

UNIVERSES = Path(__file__).parent / "universes"
_Entry = Universe | RandomUniverses


def _universe_model(data: Any) -> type[_Entry]:
    """The generator's settings ask for a number of `planet_tiles`, where a universe has `rows`."""
    keys = tidy_keys(data) if isinstance(data, dict) else {}
    asks = "rows" not in keys and keys.keys() & {"planet_tiles", "seed", "count"}
    return RandomUniverses if asks or isinstance(data, RandomUniverses) else Universe


class Options(BaseOptions):
    """The options of Mission Planets."""

    players: Whole = Field(2, ge=2, le=MAX_PLAYERS, description="Number of seats.")
    universe: Annotated[
        _Entry | tuple[_Entry, ...], components_loader(_universe_model, UNIVERSES)
    ] = components_field()
    points_to_win: Whole = Field(8, ge=1, le=MAX_POINTS_TO_WIN, description="Points that win.")
    hand_limit: Whole = Field(7, ge=0, le=MAX_HAND, description="Cards kept at a turn's end.")
    max_offers: Whole = Field(
        2, ge=0, le=MAX_OFFERS, description="Trade offers a turn; 0 turns trade off."
    )
    max_trade_cards: Whole = Field(
        2, ge=1, le=MAX_TRADE_CARDS, description="Cards on each side of an offer."
    )
    found_after_spend: StrictBool = Field(
        True, description="A base may be founded on a planet that was reached by `spend`."
    )

    @model_validator(mode="wrap")
    @classmethod
    def _check(cls, data: Any, build: ModelWrapValidatorHandler[Self]) -> Self:
        options = build(data)
        for index, entry in enumerate(entries_of(options.universe)):
            try:
                entry.check_enough_for(options.players)
            except ValueError as error:
                raise ValueError(f"universe: {_origin(data, index)}{error}") from None
        return options


def _origin(data: Any, index: int) -> str:
    """Which of the given universes an error is about."""
    source, entry = data.get("universe") if isinstance(data, dict) else None, ""
    if isinstance(source, list | tuple):
        source, entry = source[index], f"entry {index + 1}: "
    return f"{entry}{source}: " if isinstance(source, str | os.PathLike) else entry


def universes(options: Options) -> list[Universe]:
    """The universes that a game may be dealt in."""
    return worlds_of(options.universe)


def prepare(state: State, options: Options, universe: Universe) -> None:
    """Lay out the components in order, and hand out the starting cards."""
    state.points_to_win = options.points_to_win
    state.hand_limit = options.hand_limit
    state.max_offers = options.max_offers
    state.max_trade_cards = options.max_trade_cards
    state.found_after_spend = options.found_after_spend
    state.base_supply = universe.bases
    _lay_out_tiles(state, universe)

    state.roulette_size = len(universe.roulette)
    for cell, name in enumerate(universe.roulette):
        state.roulette_card[cell] = CARD_NUMBERS.get(name, NO_CARD)
        state.roulette_draws[cell] = DRAW_CELLS.get(name, 0)
    count_odds(state)

    fill(state.ship, UNPLACED)
    for card in Card:
        state.supply[card] = universe.supply(card.label)
    for seat in range(state.players):
        set_bases(state, seat, 0)
        for name in universe.starting_hand:
            receive(state, seat, CARD_NUMBERS[name], whole_table(state))
    stack_the_rest(state)


def stack_the_rest(state: State) -> None:
    """Put the cards that nobody holds in the bank and, in order, in the deck."""
    fill(state.deck, NO_CARD)
    state.deck_size = 0
    for card in Card:
        left = state.supply[card] - sum(state.hand[seat, card] for seat in range(state.players))
        if card < PLANET_KINDS:
            state.bank[card] = left
        else:
            for _ in range(left):
                state.deck[state.deck_size] = card
                state.deck_size += 1


def _lay_out_tiles(state: State, universe: Universe) -> None:
    state.planets = below(len(universe.planet_kinds))
    state.space_tiles = below(universe.space_tiles) << FIRST_SPACE_TILE
    for planet, name in enumerate(universe.planet_kinds.values()):
        state.kind_of[planet] = CARD_NUMBERS[name]
        state.planets_of[CARD_NUMBERS[name]] |= bit(planet)
    for kind, name in enumerate(PLANET_CARDS):
        state.points_of[kind] = universe.planets[name].points
        state.set_bonus_of[kind] = universe.planets[name].set_bonus

    tiles = [tile for tile in universe.tile_names if tile != ALIEN] + [ALIEN] * universe.alien_tiles
    state.spot_count = len(tiles)
    for spot, (across, row) in enumerate(universe.spots):
        state.tile_at[spot] = tiles[spot]
        for other, (other_across, other_row) in enumerate(universe.spots):
            if (abs(across - other_across), abs(row - other_row)) in ((2, 0), (1, 1)):
                state.touching[spot] |= bit(other)
