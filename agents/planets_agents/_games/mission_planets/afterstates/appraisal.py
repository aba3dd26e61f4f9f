"""What cards are worth to each seat, in log-odds of its win, by the network's own judgment."""

import math

from planets_agents._games.mission_planets.afterstates.cases import Moment
from planets_agents._games.mission_planets.afterstates.features import (
    describe,
    hash_hand,
    hash_table,
)
from planets_agents.knowledge.seat_network import Appraiser, encode, slot_of, value_head
from planets_env.games.mission_planets.rules.scoring import points
from planets_env.games.mission_planets.state import CARD_KINDS, PLANET_KINDS, State
from planets_env.kit import Row, copy, derive, rule, total

_DECISIVE = 10.0
_NEVER = 1e-9


@rule
def survey_table(appraiser: Appraiser, state: State) -> None:
    """Note each seat's chance as things stand. All else here needs that first, on that state."""
    weights, activations = appraiser.weights, appraiser.activations
    home = appraiser.homes[state.world]
    appraiser.surveyed[0] = derive(hash_table(state, weights.hash_factors), home)
    for seat in range(state.players):
        describe(state, seat, Moment.IN_TURN, home, activations.features[seat])
        encode(weights, activations, seat)
    value_head(weights, activations, state.players)
    copy(appraiser.chances, activations.chances)


@rule
def _log_odds(chance: float) -> float:
    return math.log((chance + _NEVER) / (1 - chance + _NEVER))


@rule
def _change_hand(state: State, seat: int, change: Row, sign: int) -> None:
    for card in range(CARD_KINDS):
        state.hand[seat, card] += sign * change[card]
        state.hand_size[seat] += sign * change[card]


@rule
def worth(appraiser: Appraiser, state: State, seat: int, change: Row, sign: int) -> float:
    """What a seat gains by `sign` times a change of its hand, if all others stay as they are."""
    _change_hand(state, seat, change, sign)
    hashed = derive(appraiser.surveyed[0], hash_hand(state, seat, appraiser.weights.hash_factors))
    known, slot = appraiser.known_worths, slot_of(appraiser.known_worths, hashed)
    if known.hashes[slot] != hashed:
        known.hashes[slot], known.results[slot] = hashed, _gain(appraiser, state, seat)
    _change_hand(state, seat, change, -sign)
    return float(known.results[slot])


@rule
def _gain(appraiser: Appraiser, state: State, seat: int) -> float:
    """Since the survey."""
    if points(state, seat) >= state.points_to_win:
        return _DECISIVE
    weights, activations = appraiser.weights, appraiser.activations
    describe(state, seat, Moment.IN_TURN, appraiser.homes[state.world], activations.features[seat])
    copy(appraiser.code, activations.codes[seat])
    encode(weights, activations, seat)
    value_head(weights, activations, state.players)
    copy(activations.codes[seat], appraiser.code)
    return _log_odds(activations.chances[seat]) - _log_odds(appraiser.chances[seat])


@rule
def feared_worth(appraiser: Appraiser, state: State, seat: int, change: Row, sign: int) -> float:
    """The most that `worth` comes to, if the seat's uncounted cards are of any one kind."""
    most = worth(appraiser, state, seat, change, sign)
    uncounted = state.hand_size[seat] - total(state.hand[seat], 0, CARD_KINDS)
    for card in range(PLANET_KINDS, CARD_KINDS):
        for copies in range(1, min(uncounted, state.supply[card] - state.hand[seat, card]) + 1):
            state.hand[seat, card] += copies
            before = worth(appraiser, state, seat, change, 0)
            most = max(most, worth(appraiser, state, seat, change, sign) - before)
            state.hand[seat, card] -= copies
    return most


@rule
def rivalry(appraiser: Appraiser, seat: int, other: int) -> float:
    """How much of another's gain is a seat's loss: the other's share of the rivals' chances."""
    return float((appraiser.chances[other] + _NEVER) / (1 - appraiser.chances[seat] + _NEVER))
