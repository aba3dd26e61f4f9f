"""The network that values a position, as rules for kernels.

The same layers turn each seat's features into a code. Half of a code speaks for its own seat and
half to the rivals, so a move that changes one seat alone costs one pass through the layers.
"""

import math
from typing import NamedTuple, Self

import numpy as np

from planets_env.kit import (
    MAX_SEATS,
    Array,
    BaseState,
    add_rectified,
    add_rows,
    copy,
    count,
    has,
    rule,
)

MOST_FEATURES = 127
"""How many can be on at once for one seat. A row of them begins with their count."""
_NOTES = 256


class Weights(NamedTuple):
    """Each table has a row for each of its inputs."""

    embedding: Array
    embedding_bias: Array
    hidden: Array
    hidden_bias: Array
    code: Array
    code_bias: Array
    strength: Array


class Activations(NamedTuple):
    """The workspace for one position. `features`, `codes` and `chances` are by seat."""

    features: Array
    embedding: Array
    hidden: Array
    codes: Array
    rivals: Array
    chances: Array

    @classmethod
    def of(cls, weights: Weights) -> Self:
        return cls(
            np.zeros((MAX_SEATS, MOST_FEATURES + 1), np.int16),
            np.zeros_like(weights.embedding_bias),
            np.zeros_like(weights.hidden_bias),
            np.zeros((MAX_SEATS, len(weights.code_bias)), np.float32),
            np.zeros_like(weights.strength),
            np.zeros(MAX_SEATS),
        )


class Appraiser(NamedTuple):
    """A network, with a workspace to ask it about changes to one position, as for a trade."""

    weights: Weights
    activations: Activations
    homes: Array
    chances: Array
    """Each seat's, before any change."""
    code: Array
    notes: Array

    @classmethod
    def of(cls, weights: Weights, homes: Array) -> Self:
        activations, code = Activations.of(weights), np.zeros_like(weights.code_bias)
        return cls(weights, activations, homes, np.zeros(MAX_SEATS), code, np.zeros(_NOTES))


@rule
def clamp(value: int, size: int) -> int:
    """The nearest of 0 to `size - 1`."""
    return max(0, min(value, size - 1))


@rule
def mark(features: Array, at: int, value: int, size: int) -> int:
    """Turn on one of the `size` features from `at` onward, and return the first after them."""
    features[0] += 1
    features[features[0]] = at + clamp(value, size)
    return at + size


@rule
def encode(weights: Weights, activations: Activations, seat: int) -> None:
    """From a seat's features to its code."""
    features = activations.features[seat]
    copy(activations.embedding, weights.embedding_bias)
    add_rows(activations.embedding, weights.embedding, features[1 : 1 + features[0]])
    copy(activations.hidden, weights.hidden_bias)
    add_rectified(activations.hidden, weights.hidden, activations.embedding)
    copy(activations.codes[seat], weights.code_bias)
    add_rectified(activations.codes[seat], weights.code, activations.hidden)


@rule
def value_head(weights: Weights, activations: Activations, players: int) -> None:
    """From the seats' codes to their chances to win."""
    half, share, strongest = len(activations.rivals), 1 / (players - 1), -math.inf
    copy(activations.rivals, activations.codes[0, half:])
    for seat in range(1, players):
        for unit in range(half):
            activations.rivals[unit] += activations.codes[seat, half + unit]
    for seat in range(players):
        code, strength = activations.codes[seat], 0.0
        for unit in range(half):
            rivals = (activations.rivals[unit] - code[half + unit]) * share
            strength += weights.strength[unit] * max(code[unit] + rivals, 0.0)
        activations.chances[seat], strongest = strength, max(strongest, strength)
    together = 0.0
    for seat in range(players):
        activations.chances[seat] = math.exp(activations.chances[seat] - strongest)
        together += activations.chances[seat]
    for seat in range(players):
        activations.chances[seat] /= together


@rule
def share_out(state: BaseState, chances: Array) -> None:
    """The chances in a game that has ended."""
    for seat in range(state.players):
        if not state.winners:
            chances[seat] = 1 / state.players
        elif has(state.winners, seat):
            chances[seat] = 1 / count(state.winners)
        else:
            chances[seat] = 0
