"""The ways to move a ship: free jumps, fuel, three equal cards and the black hole."""

from planets_env.games.mission_planets.actions import Action, Event
from planets_env.games.mission_planets.rules.cards import give_up, play_card
from planets_env.games.mission_planets.state import PLANET_KINDS, Card, Phase, State
from planets_env.kit import allow_each, allow_if, bit, roll_die, rule, tell, when, with_at_least

CARDS_FOR_A_JUMP = 3


@rule
def jump_targets(state: State) -> int:
    return state.neighbors[state.ship[state.turn_seat]]


@rule
def allow_travel(state: State) -> None:
    seat, targets = state.turn_seat, jump_targets(state)
    allow_each(state, Action.JUMP, when(state.jumps, targets))
    if targets:  # Aliens can wall a tile in, on a map with several.
        allow_if(state, Action.PLAY__FUEL, state.hand[seat, Card.FUEL])
        triples = with_at_least(state.hand[seat], PLANET_KINDS, CARDS_FOR_A_JUMP)
        allow_each(state, Action.SPEND, triples)
    allow_if(state, Action.PLAY__BLACK_HOLE, state.hand[seat, Card.BLACK_HOLE])


@rule
def jumps_per_fuel(state: State, seat: int) -> int:
    return jumps_per_fuel_with(state, state.bases[seat])


@rule
def jumps_per_fuel_with(state: State, bases: int) -> int:
    return 2 if bases & state.planets_of[Card.GAS] else 1


@rule
def burn_fuel(state: State) -> None:
    """The first jump is made at once; a second keeps for the rest of the turn."""
    play_card(state, Card.FUEL)
    state.jumps += jumps_per_fuel(state, state.turn_seat) - 1
    state.phase = Phase.FUEL_JUMP


@rule
def spend(state: State, card: int) -> None:
    for _ in range(CARDS_FOR_A_JUMP):
        give_up(state, state.turn_seat, card)
    tell(state, Event.SPEND, state.turn_seat, card)
    state.phase = Phase.SPEND_JUMP


@rule
def jump(state: State, tile: int) -> None:
    state.jumps -= state.phase == Phase.ACT
    state.may_not_found = (state.phase == Phase.SPEND_JUMP) & (not state.found_after_spend)
    state.ship[state.turn_seat] = tile
    state.phase = Phase.ACT
    tell(state, Event.JUMP, state.turn_seat, tile)


@rule
def enter_black_hole(state: State) -> None:
    play_card(state, Card.BLACK_HOLE)
    pips = roll_die(state)
    state.warp_kind = pips - 1
    state.phase = Phase.WARP
    tell(state, Event.BLACK_HOLE, state.turn_seat, pips, state.warp_kind)


@rule
def warp_targets(state: State, seat: int, kind: int) -> int:
    """Another planet of the kind, or the present one if there is no other."""
    others = state.planets_of[kind] & ~bit(state.ship[seat])
    return others if others else state.planets_of[kind]


@rule
def allow_warps(state: State) -> None:
    allow_each(state, Action.WARP, warp_targets(state, state.turn_seat, state.warp_kind))


@rule
def warp(state: State, planet: int) -> None:
    if planet != state.ship[state.turn_seat]:
        state.may_not_found = 0
    state.ship[state.turn_seat] = planet
    state.warp_kind = 0
    state.phase = Phase.ACT
    tell(state, Event.WARP, state.turn_seat, planet)
