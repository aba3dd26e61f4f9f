"""The forward and the backward pass of a seat network, as kernels that threads share.

Few of its inputs and units are active, which these make use of and torch's layers cannot.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple, Self

import numpy as np
import torch
from torch import Tensor

from planets_agents.knowledge.seat_network import (
    TENSORS,
    Weights,
    aligned,
    mixed_unit,
    pass_layers,
    sum_told,
)
from planets_env.kit import (
    MAX_SEATS,
    Array,
    add_outer,
    add_product,
    add_to_rows,
    fill,
    kernel,
    prefetch,
    rule,
)
from planets_env.utils.threads import on_threads

_ABSENT = -1e4
"""The strength of a seat that a position does not have."""
_SHARD = 512
"""The gradient is summed over so many positions at a time, however many threads there are."""


class Positions(NamedTuple):
    """Some `rows` of an array of features, and what the layers make of each seat in them."""

    rows: Array
    players: Array
    embeddings: Array
    hidden: Array
    codes: Array
    told: Array
    """What all seats together tell their rivals."""

    def part(self, some: slice) -> Self:
        return type(self)(*(column[some] for column in self))


class Slopes(NamedTuple):
    """A workspace: the gradient at each layer's units, for one position."""

    embedding: Array
    hidden: Array
    codes: Array
    heard: Array

    @classmethod
    def of(cls, weights: Weights) -> Self:
        codes = np.zeros((MAX_SEATS, len(weights.code_bias)), np.float32)
        first, second = np.zeros_like(weights.embedding_bias), np.zeros_like(weights.hidden_bias)
        return cls(first, second, codes, np.zeros_like(weights.strength))


@rule
def _prefetch_next(features: Array, positions: Positions, at: int) -> None:
    """A minibatch takes its rows at random, which no processor foresees."""
    following = features[positions.rows[min(at + 1, len(positions.rows) - 1)]]
    prefetch(following, following.size * following.itemsize)


def _forward(weights: Weights, features: Array, positions: Positions, strengths: Array) -> None:
    for at in range(len(positions.rows)):
        _prefetch_next(features, positions, at)
        players, codes, told = positions.players[at], positions.codes[at], positions.told[at]
        for seat in range(players):
            embedding, hidden = positions.embeddings[at, seat], positions.hidden[at, seat]
            pass_layers(weights, features[positions.rows[at], seat], embedding, hidden, codes[seat])
        sum_told(codes, players, told)
        for seat in range(players):
            strength, share = 0.0, 1 / (players - 1)
            for unit in range(len(told)):
                strength += weights.strength[unit] * mixed_unit(codes[seat], told, share, unit)
            strengths[at, seat] = strength


@rule
def _back_through_layer(
    inputs: Array, layer: Array, gradient: Array, bias: Array, above: Array, below: Array
) -> None:
    """From the slopes `above` a layer to those `below` the rectifier of its inputs."""
    for unit in range(len(bias)):
        bias[unit] += above[unit]
    for unit in range(len(inputs)):
        inputs[unit] = max(inputs[unit], np.float32(0))
    add_outer(gradient, inputs, above)
    fill(below, 0)
    add_product(below, layer, above)
    for unit in range(len(inputs)):
        below[unit] *= np.float32(inputs[unit] > 0)


def _backward(
    weights: Weights,
    features: Array,
    positions: Positions,
    by_strength: Array,
    slopes: Slopes,
    sums: Weights,
) -> None:
    """Add to the `sums` of gradients. These and the `weights` have torch's layout."""
    half = len(weights.strength)
    for at in range(len(positions.rows)):
        _prefetch_next(features, positions, at)
        players, share = positions.players[at], 1 / (positions.players[at] - 1)
        fill(slopes.heard, 0)
        for seat in range(players):
            for unit in range(half):
                mixed = mixed_unit(positions.codes[at, seat], positions.told[at], share, unit)
                sums.strength[unit] += by_strength[at, seat] * mixed
                slopes.codes[seat, unit] = (
                    by_strength[at, seat] * weights.strength[unit] * (mixed > 0)
                )
                slopes.heard[unit] += slopes.codes[seat, unit]
        for seat in range(players):
            code, hidden, embedding = slopes.codes[seat], slopes.hidden, slopes.embedding
            for unit in range(half):
                code[half + unit] = (slopes.heard[unit] - code[unit]) * share
            inputs = positions.hidden[at, seat]
            _back_through_layer(inputs, weights.code, sums.code, sums.code_bias, code, hidden)
            inputs, bias = positions.embeddings[at, seat], sums.hidden_bias
            _back_through_layer(inputs, weights.hidden, sums.hidden, bias, hidden, embedding)
            for unit in range(len(embedding)):
                sums.embedding_bias[unit] += embedding[unit]
            on = features[positions.rows[at], seat]
            add_to_rows(sums.embedding, embedding, on[1 : 1 + on[0]])


forward_kernel, backward_kernel = kernel(_forward, "training"), kernel(_backward, "training")


class Strengths(torch.autograd.Function):
    """Each seat's strength as `(positions, seats)`, from layers in the order of `Weights`."""

    @staticmethod
    def forward(ctx: Any, features: Array, rows: Array, players: Array, *layers: Tensor) -> Tensor:
        stored = Weights(*(layer.detach().numpy() for layer in layers))
        weights = stored._replace(hidden=aligned(stored.hidden.T), code=aligned(stored.code.T))
        shape, biases = (len(rows), features.shape[1]), layers[1::2]
        first, second, codes = (torch.empty(*shape, len(bias)).numpy() for bias in biases)
        told = np.empty((len(rows), len(weights.strength)), np.float32)
        rows, players = rows.astype(np.int64), players.astype(np.int64)
        positions = Positions(rows, players, first, second, codes, told)
        strengths = np.full(shape, _ABSENT, np.float32)

        def work(shard: int, some: slice) -> None:
            forward_kernel(weights, features, positions.part(some), strengths[some])

        _in_shards(work, len(rows))
        ctx.kept = stored, features, positions
        return torch.from_numpy(strengths)

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        (weights, features, positions), by_strength = ctx.kept, gradients[0].contiguous().numpy()
        shards = math.ceil(len(by_strength) / _SHARD)
        sums = [torch.empty(shards, *layer.shape) for layer in weights[: len(TENSORS)]]

        def work(shard: int, some: slice) -> None:
            own = Weights(*(each[shard].zero_().numpy() for each in sums))
            slopes = Slopes.of(weights)
            backward_kernel(weights, features, positions.part(some), by_strength[some], slopes, own)

        _in_shards(work, len(by_strength))
        return None, None, None, *(each.sum(dim=0) for each in sums)


def _in_shards(work: Callable[[int, slice], None], positions: int) -> None:
    """Call `work` with each shard's number and its positions, on any of the threads."""
    shards = enumerate(range(0, positions, _SHARD))

    def work_through() -> None:
        for shard, start in shards:
            work(shard, slice(start, start + _SHARD))

    on_threads(work_through)
