"""The two networks with which a learned trader judges a deal, and its workspace, for kernels."""

import math
from typing import NamedTuple, Self

import numpy as np

from planets_agents.knowledge.seat_network import Appraiser
from planets_env.kit import LANES, MAX_SEATS, Array, Code, add_rectified, copy, rule

INPUTS = UNITS = LANES
GOODS = 16
"""The most kinds of thing that a game trades."""
MOST_A_SIDE = 3
_MOST_SIDES = 1024
_MOST_CANDIDATES = 64
_LEAST_STAKES = 0.02


class Mlp(NamedTuple):
    """Two hidden layers and one output. Each table has a row for each of its inputs."""

    first: Array
    first_bias: Array
    second: Array
    second_bias: Array
    last: Array
    last_bias: Array


class TraderWeights(NamedTuple):
    consent: Mlp
    """Gives the log-odds that the partner agrees."""
    correction: Mlp
    """Gives what the seat will gain by the turn's trades, beyond its estimate, in `stakes`."""


class Stance(Code):
    """The cells of a row that says how a seat trades. A league varies them.

    A deal's worth is the learned one times `LEARNED`, plus these, in log-odds: the seat's own gain
    times `SELFISH`, less the partner's times `SPITE` and their rivalry, less `MARGIN`, plus what
    the goods come to at `PRICES`.
    """

    OFFERS = 0
    COUNTERS = 1
    BOLDNESS = 2
    """Is added to the log-odds of each yes."""
    LEARNED = 3
    SELFISH = 4
    SPITE = 5
    MARGIN = 6
    PRICES = 7


def learned_stances(count: int, offers: bool = True) -> Array:
    """Rows for seats that trade by their networks alone."""
    stances = np.zeros((count, Stance.PRICES + GOODS))
    stances[:, Stance.LEARNED] = 1
    stances[:, [Stance.OFFERS, Stance.COUNTERS]] = offers
    return stances


class Notes(NamedTuple):
    """What a seat weighed in a decision, for a learner. Each array has a row a decision."""

    asks: Array
    """Whether it made an offer or answered one, so that a deal is still uncertain."""
    situations: Array
    """The inputs for no deal."""
    partners: Array
    """For each seat, whether the chosen terms are put to it."""
    deals: Array
    """For each of those, the inputs."""
    estimates: Array
    """For each of those, what the deal adds to the deciding seat's chance, uncorrected."""
    stakes: Array

    @classmethod
    def blank(cls, size: int) -> Self:
        return cls(
            asks=np.zeros(size, bool),
            situations=np.empty((size, INPUTS), np.float32),
            partners=np.zeros((size, MAX_SEATS), bool),
            deals=np.empty((size, MAX_SEATS, INPUTS), np.float32),
            estimates=np.zeros((size, MAX_SEATS)),
            stakes=np.zeros(size),
        )


class Desk(NamedTuple):
    """A trader's networks and workspace."""

    appraiser: Appraiser
    weights: TraderWeights
    stance: Array
    situation: Array
    inputs: Array
    hidden: Array
    terms: Array
    """What the seat to act would get of each good. What it would give is negative."""
    prices: Array
    """By seat, good and amount: what so many fewer or more are worth to it."""
    sides: Array
    """The goods that could be given, and those that could be asked for."""
    side_prices: Array
    candidates: Array
    candidate_prices: Array
    gains: Array
    """By partner, as are the next two, for the terms that are being weighed."""
    partners_gains: Array
    consents: Array

    @classmethod
    def of(cls, appraiser: Appraiser, weights: TraderWeights) -> Self:
        return cls(
            appraiser,
            weights,
            stance=learned_stances(1)[0],
            situation=np.zeros(INPUTS, np.float32),
            inputs=np.zeros(INPUTS, np.float32),
            hidden=np.zeros((2, UNITS), np.float32),
            terms=np.zeros(GOODS, np.int64),
            prices=np.zeros((MAX_SEATS, GOODS, 2 * MOST_A_SIDE + 1)),
            sides=np.zeros((2, _MOST_SIDES, 3), np.int64),
            side_prices=np.zeros((2, _MOST_SIDES, 2)),
            candidates=np.zeros((MAX_SEATS, _MOST_CANDIDATES, 2), np.int64),
            candidate_prices=np.zeros((MAX_SEATS, _MOST_CANDIDATES, 3)),
            gains=np.zeros(MAX_SEATS),
            partners_gains=np.zeros(MAX_SEATS),
            consents=np.zeros(MAX_SEATS),
        )


@rule
def output(mlp: Mlp, inputs: Array, hidden: Array) -> float:
    """Inputs must not be negative."""
    copy(hidden[0], mlp.first_bias)
    add_rectified(hidden[0], mlp.first, inputs)
    copy(hidden[1], mlp.second_bias)
    add_rectified(hidden[1], mlp.second, hidden[0])
    result = float(mlp.last_bias[0])
    for unit in range(UNITS):
        result += mlp.last[unit, 0] * max(hidden[1, unit], 0)
    return result


@rule
def chance_of_consent(desk: Desk) -> float:
    """For the deal that `desk.inputs` describe."""
    log_odds = output(desk.weights.consent, desk.inputs, desk.hidden) + desk.stance[Stance.BOLDNESS]
    return 1 / (1 + math.exp(min(-log_odds, 50.0)))


@rule
def stakes(chance: float) -> float:
    """About what one unit of log-odds adds to a chance to win."""
    return chance * (1 - chance) + _LEAST_STAKES


@rule
def estimate(chance: float, partners_chance: float, own: float, theirs: float) -> float:
    """What a deal adds to a seat's chance, if it adds so much to each side's log-odds."""
    raised = chance * math.exp(own)
    everybody = 1 - chance + raised + partners_chance * (math.exp(theirs) - 1)
    return raised / everybody - chance
