"""What holds in every state of Space Pirates."""

import numpy as np

from planets_env.games.space_pirates.rules.battle import adversary, first_to_choose, opponents_met
from planets_env.games.space_pirates.rules.survey import all_places, survey
from planets_env.games.space_pirates.rules.turn import leaders
from planets_env.games.space_pirates.state import ABOARD, TREASURE_KINDS, Phase, State, Treasure
from planets_env.kit import NOBODY, check_counts, check_turn, count, decider, has, listed, require


def restore(state: State) -> None:
    """Check a state from outside, and work out the fields that are not saved."""
    check_turn(state, state.face_count)
    require(state.roll in list(state.faces)[: state.face_count], "the die has no such face")
    _check_treasures(state)
    _check_pieces(state)
    if decider(state) == NOBODY:
        _check_end(state)
    else:
        _check_phase(state)
    survey(state)


def _check_treasures(state: State) -> None:
    require(state.stocked & ~state.planets == 0, "a treasure lies on a missing planet")
    require(state.stocked or decider(state) == NOBODY, "no treasure is left, so the game is over")
    hands, used = np.asarray(state.hand), np.asarray(state.used)
    buried = [state.treasure[planet] for planet in listed(state.stocked)]
    total = hands.sum(0) + used.sum(0) + np.bincount(buried, minlength=TREASURE_KINDS)
    require(np.array_equal(total, list(state.supply)), "treasures have appeared or vanished")
    require((total <= np.asarray(state.mix)).all(), "there are treasures that the board lacks")
    require(not used[:, Treasure.PLAIN].any(), "a plain treasure has no power to use")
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
        _check_battle(state)
        return
    require(decider(state) == state.turn_seat, "somebody moves out of turn")
    if state.phase == Phase.ATTACK:
        require(count(opponents_met(state)) > 1, "there is no choice of opponent")
    else:
        require(state.pirate[state.turn_seat] == ABOARD, "a pirate on foot has rolled")


def _check_battle(state: State) -> None:
    require(has(opponents_met(state), state.defender), "the defender is not there")
    require(state.attack_die and state.defense_die, "a battle has no dice")
    first, tied = first_to_choose(state), state.attack_die == state.defense_die
    second = adversary(state, first)
    choosers = {
        Phase.BANG: [first],
        Phase.BANG_AFTER_HOLD: [second] if tied else [],
        Phase.ANSWER_BANG: [first, second] if tied else [second],
    }
    require(decider(state) in choosers[Phase(state.phase)], "the wrong seat chooses in a battle")


def _check_end(state: State) -> None:
    require(state.phase == Phase.MOVE, "the game has ended within a battle")
    winners = 0 if state.stocked else leaders(state)
    require(state.winners == winners, "the leaders win once no treasure is left")
