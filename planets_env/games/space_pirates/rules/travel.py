"""Where a roll lets a player go, by ship, by a treasure's power or on foot."""

from planets_env.games.space_pirates.actions import KIND_OF, Action, Event
from planets_env.games.space_pirates.rules.treasures import use_treasure
from planets_env.games.space_pirates.state import ASTEROID_ROLL, TREASURE_KINDS, State, Treasure
from planets_env.kit import (
    allow_each,
    allow_if,
    bit,
    either,
    has,
    rule,
    tell,
    template_of,
    when,
    with_at_least,
)

_HELP_WHEN_STUCK = bit(Treasure.FUEL) | bit(Treasure.SPACESHIP)
_HELP_IN_ASTEROIDS = bit(Treasure.ASTEROID)


@rule
def allow_moves(state: State) -> None:
    seat, board = state.turn_seat, template_of(state)
    here = state.ship[seat]
    in_asteroids = state.roll == ASTEROID_ROLL
    flights = board.paths[here, state.roll]
    stuck = flights & state.stocked == 0

    allow_each(state, Action.FLY, flights)
    allow_if(state, Action.WAIT, (flights == 0) | state.may_stay)
    if state.advanced:
        bridges_open = stuck & (state.bridge_in_asteroids | (not in_asteroids))
        allow_each(state, Action.BRIDGE, when(bridges_open, board.bridges[here]))
    helpful = either(in_asteroids, _HELP_IN_ASTEROIDS, when(stuck, _HELP_WHEN_STUCK))
    powers = helpful & with_at_least(state.hand[seat], TREASURE_KINDS, 1)
    if powers:
        paths, planets = board.neighbors[here], state.planets & ~bit(here)
        allow_each(state, Action.REFUEL, when(has(powers, Treasure.FUEL), paths))
        allow_each(state, Action.WARP, when(has(powers, Treasure.SPACESHIP), planets))
        allow_each(state, Action.DODGE, when(has(powers, Treasure.ASTEROID), paths))


@rule
def power_for(way: int) -> int:
    """The treasure that pays for `refuel`, `dodge` or `warp`."""
    if way == Action.REFUEL:
        return Treasure.FUEL
    return Treasure.ASTEROID if way == Action.DODGE else Treasure.SPACESHIP


@rule
def travel(state: State, action: int) -> int:
    """Play a move, and return where the player then is. To wait is to fly to the same place."""
    seat, waits = state.turn_seat, action == Action.WAIT
    move = either(waits, Action.FLY + state.ship[seat], action)
    place = move - Action.FLY
    if move >= Action.REFUEL:
        way: int = KIND_OF[move]
        place = move - way
        if way == Action.BRIDGE:
            state.pirate[seat] = place
            tell(state, Event.CROSS, seat, place)
            return place
        use_treasure(state, seat, power_for(way))
    state.ship[seat] = place
    tell(state, Event.WAIT if waits else Event.FLY, seat, 0 if waits else place)
    return place
