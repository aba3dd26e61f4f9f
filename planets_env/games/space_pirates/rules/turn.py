"""The course of a game: the deal, a turn, and the end."""

from planets_env.games.space_pirates.actions import Action, Event
from planets_env.games.space_pirates.rules.battle import (
    allow_attacks,
    allow_bang,
    bang,
    hold,
    open_battle,
    opponents_met,
    places_with_ships,
)
from planets_env.games.space_pirates.rules.travel import allow_moves, travel
from planets_env.games.space_pirates.rules.treasures import find_treasure, points
from planets_env.games.space_pirates.state import ABOARD, Phase, State
from planets_env.kit import (
    bit,
    count,
    end_game,
    has,
    lowest,
    open_turn,
    pass_turn,
    roll_turn_die,
    rule,
    seat_after,
    shuffle_pile,
    tell,
)


@rule
def deal(state: State) -> None:
    """Shuffle the treasures, which the template has laid out in order. Seat 0 starts."""
    shuffle_pile(state, state.treasure, count(state.planets), 0)
    open_turn(state, 0)
    roll_colors(state)


@rule
def allow_actions(state: State) -> None:
    if state.phase == Phase.MOVE:
        allow_moves(state)
    elif state.phase == Phase.ATTACK:
        allow_attacks(state)
    else:
        allow_bang(state)


@rule
def apply(state: State, action: int) -> None:
    if state.phase == Phase.MOVE:
        turn_is_over = _move(state, action)
    elif action == Action.HOLD:
        turn_is_over = hold(state)
    elif action == Action.BANG:
        turn_is_over = bang(state)
    else:
        open_battle(state, seat_after(state, state.turn_seat, action - Action.ATTACK + 1))
        turn_is_over = False
    if turn_is_over:
        _end_turn(state)


@rule
def _move(state: State, action: int) -> bool:
    """Travel, take the treasure or start a battle, and return whether the turn is over."""
    seat = state.turn_seat
    ships_elsewhere = places_with_ships(state) & ~bit(state.ship[seat])
    place = travel(state, action)
    if has(state.stocked, place):  # Then nobody has been here, so there is nobody to fight.
        find_treasure(state, seat, place)
        return True
    if state.pirate[seat] == ABOARD and not has(ships_elsewhere, place):
        return True  # The ship has waited, or has come to a place with no other.
    opponents = opponents_met(state)
    if count(opponents) > 1:
        state.phase = Phase.ATTACK
    elif opponents:
        open_battle(state, lowest(opponents))
    return opponents == 0


@rule
def _end_turn(state: State) -> None:
    state.phase = Phase.MOVE
    state.defender = state.attack_die = state.defense_die = 0
    if state.stocked == 0:
        finish(state, leaders(state))
    elif pass_turn(state):
        begin_turn(state)
    else:
        finish(state, 0)


@rule
def begin_turn(state: State) -> None:
    """A pirate on foot spends the whole turn walking back. The first one aboard rolls."""
    while state.pirate[state.turn_seat] != ABOARD:
        state.pirate[state.turn_seat] = ABOARD
        tell(state, Event.WALK_BACK, state.turn_seat, state.ship[state.turn_seat])
        if not pass_turn(state):
            finish(state, 0)
            return
    roll_colors(state)


@rule
def roll_colors(state: State) -> None:
    state.roll = state.faces[roll_turn_die(state, state.face_count)]
    tell(state, Event.ROLL, state.turn_seat, state.roll)


@rule
def leaders(state: State) -> int:
    most, seats = -1, 0
    for seat in range(state.players):
        total = points(state, seat)
        if total > most:
            most, seats = total, 0
        if total == most:
            seats |= bit(seat)
    return seats


@rule
def finish(state: State, winners: int) -> None:
    end_game(state, winners)
