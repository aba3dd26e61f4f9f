"""Where a roll lets a player go, by ship, by a treasure's power or on foot."""

from planets_env.core.engine.compiler import rule
from planets_env.core.engine.journal import tell
from planets_env.core.engine.legal import allow_each
from planets_env.core.engine.native import bit
from planets_env.core.engine.sets import has, with_at_least
from planets_env.games.space_pirates.actions import Action, Event
from planets_env.games.space_pirates.rules.treasures import use_treasure
from planets_env.games.space_pirates.state import (
    ASTEROID_ROLL,
    MAX_COLORS,
    TREASURE_KINDS,
    State,
    Treasure,
)


@rule
def allow_moves(state: State) -> None:
    seat = state.turn_seat
    here = state.ship[seat]
    in_asteroids = state.roll == ASTEROID_ROLL
    flights = _if(not in_asteroids, state.paths[here, min(state.roll, MAX_COLORS - 1)])
    stuck = flights & state.stocked == 0
    stranded = stuck & (not in_asteroids)
    usable = with_at_least(state.hand[seat], TREASURE_KINDS, 1)
    paths, planets = state.neighbors[here], state.planets & ~bit(here)

    allow_each(state, Action.FLY, flights)
    allow_each(state, Action.WAIT, _if((flights == 0) | state.may_stay, 1))
    allow_each(state, Action.REFUEL, _if(stranded & has(usable, Treasure.FUEL), paths))
    allow_each(state, Action.WARP, _if(stranded & has(usable, Treasure.SPACESHIP), planets))
    allow_each(state, Action.DODGE, _if(in_asteroids & has(usable, Treasure.ASTEROID), paths))
    if state.advanced:
        bridges_open = stuck if state.bridge_in_asteroids else stranded
        allow_each(state, Action.BRIDGE, _if(bridges_open, state.bridges[here]))


@rule
def _if(condition: int, targets: int) -> int:
    """The targets or none. The die decides these conditions, so a branch would be mispredicted."""
    return targets * condition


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
