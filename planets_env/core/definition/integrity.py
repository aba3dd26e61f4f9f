"""Checks that a state from outside is one that the compiled rules can safely run on."""

import numpy as np

from planets_env.core.engine._numba.native import bit
from planets_env.core.engine.dice import DIE_FACES
from planets_env.core.engine.state import NOBODY, BaseState, everybody, is_truncated, steps_to
from planets_env.utils.errors import InvalidInput


def require(holds: object, problem: str) -> None:
    """Refuse a state unless a condition holds."""
    if not holds:
        raise InvalidInput(f"Impossible position: {problem}.")


def decider(state: BaseState) -> int:
    """The seat whose decision is open, or was when it forfeited."""
    return state.forfeiter if state.done else state.to_act


def check_turn(state: BaseState, turn_die_faces: int) -> None:
    """Check the fields that every game has."""
    players = state.players
    require(max(state.starter, state.turn_seat) < players, "the turn is with a missing seat")
    require(max(state.to_act, state.forfeiter) < players, "a missing seat is to act")
    require((state.asked | state.winners) & ~everybody(state) == 0, "a missing seat is named")
    require(bool(state.done) == (state.to_act == NOBODY), "somebody acts exactly until the end")
    require(state.done or not state.winners, "there are winners before the end")
    require(state.round <= state.max_rounds, "the last round is over")
    out_of_rounds = state.round == state.max_rounds
    require(out_of_rounds == is_truncated(state), "the last round ends the game with no winner")
    begun = state.round * players + steps_to(state, state.starter, state.turn_seat) + 1
    require(state.turns <= begun, "more turns than the rounds allow")
    require(
        state.forfeiter == NOBODY or state.winners == everybody(state) & ~bit(state.forfeiter),
        "after a forfeit the others win",
    )
    dice = list(state.loaded_dice)[: state.loaded_dice_left]
    require(all(1 <= pips <= DIE_FACES for pips in dice), "a die shows 1 to 6")
    turn_dice = list(state.loaded_turn_dice)[: state.loaded_turn_dice_left]
    require(all(face < turn_die_faces for face in turn_dice), "the turn die has no such face")


def check_counts(known: object, hands: object, players: int) -> None:
    """Check `known[observer, holder, kind]`, whose last observer is the table at large."""
    counted, held = np.asarray(known), np.asarray(hands)
    require(not counted[players + 1 :].any(), "a missing seat has counted something")
    counted = counted[: players + 1]
    require(not held[players:].any(), "a missing seat holds something")
    require((counted <= held).all(), "somebody has counted more than a hand holds")
    require((counted >= counted[players]).all(), "somebody has missed what everybody saw")
    own = [np.array_equal(counted[seat, seat], held[seat]) for seat in range(players)]
    require(all(own), "a seat does not know its own hand")
