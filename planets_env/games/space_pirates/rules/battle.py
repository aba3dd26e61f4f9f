"""Battles: who fights, the dice, and the Bang with its answer."""

from planets_env.games.space_pirates.actions import Action, Event
from planets_env.games.space_pirates.rules.treasures import steal_treasure, use_treasure
from planets_env.games.space_pirates.state import (
    ABOARD,
    HARBOR,
    MAX_PLAYERS,
    Phase,
    State,
    Treasure,
)
from planets_env.kit import (
    allow,
    allow_each,
    allow_if,
    bit,
    everybody,
    holding,
    roll_die,
    rule,
    seen_from,
    tell,
)


@rule
def places_with_ships(state: State) -> int:
    places = 0
    for seat in range(MAX_PLAYERS):
        places |= bit(state.ship[seat])
    return places


@rule
def opponents_at(state: State, seat: int, place: int, on_foot: bool) -> int:
    """Whom a seat would have to fight on arriving: crewed ships, and on foot pirates too."""
    crewed_ships = holding(state.ship, place) & holding(state.pirate, ABOARD)
    opponents = crewed_ships | holding(state.pirate, place) * on_foot
    return 0 if place == HARBOR else opponents & everybody(state) & ~bit(seat)


@rule
def opponents_met(state: State) -> int:
    """Whom the player in turn has just come upon."""
    seat = state.turn_seat
    on_foot = state.pirate[seat] != ABOARD
    return opponents_at(state, seat, state.pirate[seat] if on_foot else state.ship[seat], on_foot)


@rule
def allow_attacks(state: State) -> None:
    allow_each(state, Action.ATTACK, seen_from(state, state.turn_seat, opponents_met(state)) >> 1)


@rule
def open_battle(state: State, defender: int) -> None:
    state.defender = defender
    state.attack_die = roll_die(state)
    state.defense_die = roll_die(state)
    state.phase = Phase.BANG
    state.to_act = first_to_choose(state)
    tell(state, Event.BATTLE, state.turn_seat, defender, state.attack_die, state.defense_die)


@rule
def first_to_choose(state: State) -> int:
    """Whoever is behind; on equal rolls, the attacker."""
    return state.defender if state.defense_die < state.attack_die else state.turn_seat


@rule
def adversary(state: State, fighter: int) -> int:
    return state.defender if fighter == state.turn_seat else state.turn_seat


@rule
def allow_bang(state: State) -> None:
    allow(state, Action.HOLD)
    allow_if(state, Action.BANG, state.hand[state.to_act, Treasure.BANG])


@rule
def bang(state: State) -> bool:
    """Play a Bang, and return whether the battle is over."""
    use_treasure(state, state.to_act, Treasure.BANG)
    if state.phase == Phase.ANSWER_BANG:
        tell(state, Event.BATTLE_DRAWN, state.turn_seat, state.defender)
        return True
    state.phase = Phase.ANSWER_BANG
    state.to_act = adversary(state, state.to_act)
    return False


@rule
def hold(state: State) -> bool:
    """Play no Bang, and return whether the battle is over."""
    seat = state.to_act
    tell(state, Event.HOLD, seat)
    if state.phase == Phase.ANSWER_BANG or state.attack_die != state.defense_die:
        winner = adversary(state, seat)
        tell(state, Event.BATTLE_WON, winner, seat)
        steal_treasure(state, winner, seat)
    elif state.phase == Phase.BANG:
        state.phase = Phase.BANG_AFTER_HOLD
        state.to_act = state.defender
        return False
    else:
        tell(state, Event.BATTLE_DRAWN, state.turn_seat, state.defender)
    return True
