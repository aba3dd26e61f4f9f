"""Contests with dice. Ties always roll again, and only the deciding dice are reported."""

from planets_env.games.mission_planets.actions import Event
from planets_env.games.mission_planets.state import State
from planets_env.kit import roll_highest, roll_unequal, rule, tell


@rule
def duel(state: State, challenger: int, defender: int) -> bool:
    """Whether the challenger wins."""
    first, second = roll_unequal(state)
    tell(state, Event.DUEL, challenger, defender, first, second)
    return first > second


@rule
def roll_off(state: State, seats: int) -> int:
    """The seat that rolls highest. They roll by rising seat, and a lone one need not."""
    winner, pips = roll_highest(state, seats)
    if pips:
        tell(state, Event.ROLL_OFF, winner, pips)
    return winner
