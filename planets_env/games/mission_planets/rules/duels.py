"""Contests with dice. Ties always roll again, and only the deciding dice are reported."""

from planets_env.games.mission_planets.actions import Event
from planets_env.games.mission_planets.state import State
from planets_env.kit import bit, count, has, lowest, roll_die, rule, tell


@rule
def duel(state: State, challenger: int, defender: int) -> bool:
    """Whether the challenger wins."""
    first = second = 0
    while first == second:
        first = roll_die(state)
        second = roll_die(state)
    tell(state, Event.DUEL, challenger, defender, first, second)
    return first > second


@rule
def roll_off(state: State, seats: int) -> int:
    """The seat that rolls highest. They roll by rising seat, and a lone one need not."""
    highest = 0
    while count(seats) > 1:
        highest, leaders = 0, 0
        for seat in range(state.players):
            if has(seats, seat):
                pips = roll_die(state)
                if pips > highest:
                    highest, leaders = pips, 0
                if pips == highest:
                    leaders |= bit(seat)
        seats = leaders
    if highest:
        tell(state, Event.ROLL_OFF, lowest(seats), highest)
    return lowest(seats)
