"""Where a roll lets a player go, by ship, by a treasure's power or on foot."""

from planets_env.core.engine.compiler import rule
from planets_env.core.engine.journal import tell
from planets_env.core.engine.legal import allow, allow_each
from planets_env.core.engine.native import bit
from planets_env.games.space_pirates.actions import Action, Event
from planets_env.games.space_pirates.rules.treasures import use_treasure
from planets_env.games.space_pirates.state import ABOARD, ASTEROID_ROLL, State, Treasure


@rule
def whereabouts(state: State, seat: int) -> int:
    """The place where a seat's pirate is, on foot or aboard."""
    return state.ship[seat] if state.pirate[seat] == ABOARD else state.pirate[seat]


@rule
def allow_moves(state: State) -> None:
    seat = state.turn_seat
    here = state.ship[seat]
    in_asteroids = state.roll == ASTEROID_ROLL
    flights = 0 if in_asteroids else state.paths[here, state.roll]
    allow_each(state, Action.FLY, flights)
    if flights == 0 or state.may_stay:
        allow(state, Action.WAIT)

    stuck = flights & state.stocked == 0
    if not stuck:
        return
    if in_asteroids:
        if state.hand[seat, Treasure.ASTEROID]:
            allow_each(state, Action.DODGE, state.neighbors[here])
    else:
        if state.hand[seat, Treasure.FUEL]:
            allow_each(state, Action.REFUEL, state.neighbors[here])
        if state.hand[seat, Treasure.SPACESHIP]:
            allow_each(state, Action.WARP, state.planets & ~bit(here))
    if state.advanced and (state.bridge_in_asteroids or not in_asteroids):
        allow_each(state, Action.BRIDGE, state.bridges[here])


@rule
def power_for(way: int) -> int:
    """The treasure that pays for `refuel`, `dodge` or `warp`."""
    if way == Action.REFUEL:
        return Treasure.FUEL
    return Treasure.ASTEROID if way == Action.DODGE else Treasure.SPACESHIP


@rule
def travel(state: State, way: int, place: int) -> None:
    seat = state.turn_seat
    if way == Action.BRIDGE:
        state.pirate[seat] = place
        tell(state, Event.CROSS, seat, place)
        return
    if way != Action.FLY:
        use_treasure(state, seat, power_for(way))
    state.ship[seat] = place
    tell(state, Event.FLY, seat, place)
