"""The steps that every way of playing shares."""

from collections.abc import Callable
from typing import Any

from planets_env.core.engine._numba.compiler import rule
from planets_env.core.engine._numba.native import bit, fill
from planets_env.core.engine.dice import forget_dice
from planets_env.core.engine.legal import legal_count, only_legal
from planets_env.core.engine.sets import has
from planets_env.core.engine.state import NOBODY, BaseState, everybody

NO_ACTION = -1


@rule
def end_game(state: BaseState, winners: int) -> None:
    """With no winners the game counts as truncated."""
    state.done = 1
    state.winners = winners
    state.to_act = NOBODY


@rule
def refresh_legal(state: BaseState, allow_actions: Callable[[Any], None]) -> None:
    fill(state.legal, 0)
    if not state.done:
        allow_actions(state)


@rule
def forced_action(state: BaseState) -> int:
    """The action to play unasked, if any. Each seat is asked its first, so that it acts at all."""
    if state.skip_forced and legal_count(state.legal) == 1 and has(state.asked, state.to_act):
        return only_legal(state.legal)
    return NO_ACTION


@rule
def move(
    state: BaseState,
    action: int,
    apply: Callable[[Any, int], None],
    allow_actions: Callable[[Any], None],
) -> int:
    """Play one legal action, and return the forced action that follows it, if any."""
    state.asked |= bit(state.to_act)
    apply(state, action)
    refresh_legal(state, allow_actions)
    return forced_action(state)


@rule
def forfeit(state: BaseState, finish: Callable[[Any, int], None]) -> None:
    """The seat to act loses, and the others share the win."""
    state.forfeiter = state.to_act
    finish(state, everybody(state) & ~bit(state.to_act))
    fill(state.legal, 0)


@rule
def hide_from(state: BaseState, seat: int, conceal: Callable[[Any, int], None]) -> None:
    """Reduce a copy of a state to what a seat may know."""
    forget_dice(state)
    if seat != state.to_act:
        fill(state.legal, 0)
    conceal(state, seat)


@rule
def reroll(state: BaseState, seed: int, reshuffle: Callable[[Any], None]) -> None:
    """Draw anew all that nobody knows yet."""
    forget_dice(state)
    state.seed = seed
    reshuffle(state)
