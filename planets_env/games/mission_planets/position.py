"""Setting up a position of Mission Planets by hand."""

from collections import Counter

from pydantic import Field

from planets_env.games.mission_planets.options import stack_the_rest
from planets_env.games.mission_planets.rules.cards import receive
from planets_env.games.mission_planets.rules.counting import whole_table
from planets_env.games.mission_planets.rules.scoring import set_bases
from planets_env.games.mission_planets.rules.turn import (
    begin_turn,
    check_for_win,
    shuffle_deck,
    shuffle_map,
)
from planets_env.games.mission_planets.state import (
    ALIEN,
    FIRST_SPACE_TILE,
    PLANET_KINDS,
    Card,
    Phase,
    State,
)
from planets_env.games.mission_planets.universe import CARD_NUMBERS, Universe
from planets_env.kit import (
    MAX_LOADED_DICE,
    BasePosition,
    Pips,
    Seat,
    Whole,
    bit,
    check_seats,
    fill,
    load_dice,
    look_up,
    open_turn,
    require,
)


class Position(BasePosition):
    """Cards that nobody holds lie in the bank or the deck. The seat in turn is the starter."""

    turn_dice: tuple[Pips, ...] = Field(
        (), max_length=MAX_LOADED_DICE, description="The next rolls for the roulette."
    )
    rolled: bool = Field(False, description="Skip this turn's roll, and start with its actions.")
    jumps: Whole = Field(0, ge=0, le=100, description="Jumps available in this turn.")
    tiles: tuple[str, ...] = Field((), description="The whole map, row by row. Default: shuffled.")
    ships: dict[Seat, str] = Field({}, description="Each ship's tile. Default: `space_1` onward.")
    astronauts: dict[Seat, Seat] = Field({}, description="Cells past START.")
    bases: dict[Seat, tuple[str, ...]] = Field({}, description="The planets with a seat's bases.")
    hands: dict[Seat, tuple[str, ...]] = Field(
        {},
        description="Whole hands, empty by default. Everybody knows the planet cards, "
        "and only the holder the space cards.",
    )
    deck: tuple[str, ...] = Field((), description="The deck's top cards. The rest is shuffled.")

    def arrange(self, state: State, world: Universe) -> None:
        for key in ("ships", "astronauts", "bases", "hands"):
            check_seats(state, key, getattr(self, key))
        rolls = [pips - 1 for pips in self.turn_dice]
        state.loaded_turn_dice_left = load_dice(state.loaded_turn_dice, rolls)
        state.jumps = self.jumps
        self._arrange_pieces(state, world)
        self._arrange_cards(state)

    def _arrange_pieces(self, state: State, universe: Universe) -> None:
        shuffle_map(state)
        require(len(self.tiles) in (0, state.spot_count), f"a map has {state.spot_count} tiles")
        for spot, name in enumerate(self.tiles):
            state.tile_at[spot] = look_up("tile", name, universe.tile_numbers)
        tiles = {name: tile for name, tile in universe.tile_numbers.items() if tile != ALIEN}
        planets = {name: tiles[name] for name in universe.planet_kinds}
        for seat in range(state.players):
            name = self.ships.get(seat, universe.tile_names[FIRST_SPACE_TILE + seat])
            state.ship[seat] = look_up("tile", name, tiles)
            cell = self.astronauts.get(seat, 0)
            require(cell < state.roulette_size, "an astronaut is off the roulette")
            state.astronaut[seat] = cell
            bases = {bit(look_up("planet", name, planets)) for name in self.bases.get(seat, ())}
            set_bases(state, seat, sum(bases))

    def _arrange_cards(self, state: State) -> None:
        hands = {seat: _cards(names) for seat, names in self.hands.items()}
        top = _cards(self.deck)
        require(all(card >= PLANET_KINDS for card in top), "the deck holds space cards only")
        for card, amount in sum(map(Counter, hands.values()), Counter(top)).items():
            require(amount <= state.supply[card], f"there are too few of {Card(card).label!r}")
        for field in (state.hand, state.hand_size, state.known):
            fill(field, 0)
        for seat, hand in hands.items():
            for card in hand:
                receive(state, seat, card, whole_table(state) if card < PLANET_KINDS else bit(seat))
        stack_the_rest(state)
        shuffle_deck(state)
        for index, card in enumerate(top):
            found = list(state.deck).index(card, index)
            state.deck[index], state.deck[found] = card, state.deck[index]

    def begin(self, state: State) -> None:
        state.starter = self.turn
        open_turn(state, self.turn)
        state.phase = Phase.ACT
        if not self.rolled:
            begin_turn(state)
        check_for_win(state)


def _cards(names: tuple[str, ...]) -> list[int]:
    return [look_up("card", name, CARD_NUMBERS) for name in names]
