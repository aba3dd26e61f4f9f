"""Where each action leads. The features ignore the dice that follow, so each has one case."""

from planets_env.games.space_pirates.actions import Action
from planets_env.games.space_pirates.rules.turn import apply
from planets_env.games.space_pirates.state import State, Treasure
from planets_env.kit import Code, fill, rule


class Moment(Code):
    BEFORE_DICE = 0
    BANGING = 1
    HOLDING = 2


@rule
def count_cases(state: State, action: int) -> int:
    return 1


@rule
def weigh_case(state: State, action: int, case: int) -> tuple[int, float]:
    return 0, 1.0


@rule
def play_case(state: State, action: int, case: int) -> int:
    """What follows a choice in a battle depends on hidden hands, so it is left to the network."""
    if action >= Action.BANG:
        return Moment.BANGING if action == Action.BANG else Moment.HOLDING
    seat, stocked = state.turn_seat, state.stocked
    fill(state.treasure, Treasure.PLAIN)
    apply(state, action)
    state.hand[seat, Treasure.PLAIN] -= state.stocked != stocked  # A find is of no known kind yet.
    return int(Moment.BEFORE_DICE)


@rule
def changes_rivals(action: int) -> bool:
    return True
