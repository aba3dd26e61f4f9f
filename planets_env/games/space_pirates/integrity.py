"""What holds in every state of Space Pirates."""

import numpy as np

from planets_env.core.engine.native import count
from planets_env.core.engine.sets import has, listed
from planets_env.core.integrity import check_counts, check_turn, require
from planets_env.games.space_pirates.rules.battle import opponents_met
from planets_env.games.space_pirates.rules.survey import all_places, survey
from planets_env.games.space_pirates.state import ABOARD, TREASURE_KINDS, Phase, State


def restore(state: State) -> None:
    """Check a state from outside, and work out the fields that are not saved."""
    check_turn(state, state.face_count)
    require(state.roll in list(state.faces)[: state.face_count], "the die has no such face")
    _check_treasures(state)
    _check_pieces(state)
    if not state.done:
        _check_phase(state)
    survey(state)


def _check_treasures(state: State) -> None:
    require(state.stocked & ~state.planets == 0, "a treasure lies on a missing planet")
    require(state.stocked or state.done, "no treasure is left, so the game is over")
    hands, used = np.asarray(state.hand), np.asarray(state.used)
    buried = [state.treasure[planet] for planet in listed(state.stocked)]
    total = hands.sum(0) + used.sum(0) + np.bincount(buried, minlength=TREASURE_KINDS)
    require(np.array_equal(total, list(state.supply)), "treasures have appeared or vanished")
    require(total.sum() <= count(state.planets), "there are more treasures than planets")
    require(np.array_equal(hands.sum(1), list(state.hand_size)), "a hand's size is miscounted")
    require(not used[state.players :].any(), "a missing seat has used a treasure")
    check_counts(state.known, hands, state.players)


def _check_pieces(state: State) -> None:
    for seat in range(state.players):
        ship, pirate = state.ship[seat], state.pirate[seat]
        require(has(all_places(state), ship), "a ship is off the board")
        require(not has(state.stocked, ship), "a ship has left a treasure lying")
        if pirate != ABOARD:
            require(has(state.bridges[ship], pirate), "no bridge joins a pirate to the ship")
            require(not has(state.stocked, pirate), "a pirate has left a treasure lying")


def _check_phase(state: State) -> None:
    if state.phase >= Phase.BANG:
        require(has(opponents_met(state), state.defender), "the defender is not there")
        require(state.to_act in (state.turn_seat, state.defender), "a bystander is in a battle")
        require(state.attack_die and state.defense_die, "a battle has no dice")
    else:
        require(state.to_act == state.turn_seat, "somebody moves out of turn")
    if state.phase == Phase.ATTACK:
        require(count(opponents_met(state)) > 1, "there is no choice of opponent")
    if state.phase == Phase.MOVE:
        require(state.pirate[state.turn_seat] == ABOARD, "a pirate on foot has rolled")
