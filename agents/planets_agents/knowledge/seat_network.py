"""The network that values a position, as rules for kernels.

The same layers turn each seat's features into a code. Half of a code speaks for its own seat and
half to the rivals, so a move that changes one seat alone costs one pass through the layers.

The same features come up again and again, as a rival's do after each of a seat's actions, and all
do in the playouts of a search. So each thread remembers the latest codes.
"""

import math
import zlib
from collections.abc import Mapping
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
    hash_row,
    pick,
    rule,
)
from planets_env.utils.threads import cache_per_thread

MOST_FEATURES = 127
"""How many can be on at once for one seat. A row of them begins with their count."""
_NOTES = 256
_LINE = 16
_CODES_KEPT = 256
"""More would leave the processor's cache, and cost more than they save."""
_WORTHS_KEPT = 32_768


class Weights(NamedTuple):
    """Each table has a row for each of its inputs."""

    embedding: Array
    embedding_bias: Array
    hidden: Array
    hidden_bias: Array
    code: Array
    code_bias: Array
    strength: Array
    hash_factors: Array = np.zeros(0, np.uint64)
    """Drawn from the weights, so that no other network's features have the same hashes."""

    @classmethod
    def of(cls, tensors: Mapping[str, Array]) -> Self:
        tables = {name: aligned(tensors[name]) for name in TENSORS}
        random = np.random.default_rng([zlib.crc32(table.data) for table in tables.values()])
        factors = random.integers(2**64, size=MOST_FEATURES + 1, dtype=np.uint64)
        return cls(**tables, hash_factors=factors)

    @property
    def widths(self) -> tuple[int, int, int]:
        return self.embedding_bias.size, self.hidden_bias.size, self.code_bias.size


TENSORS = Weights._fields[:-1]


def aligned(numbers: Array) -> Array:
    """A copy that begins on a cache line, as then do all its rows. They load sooner so."""
    buffer = np.empty(numbers.size + _LINE, np.float32)
    start = -buffer.ctypes.data // buffer.itemsize % _LINE
    result = buffer[start : start + numbers.size].reshape(numbers.shape)
    result[...] = numbers
    return result


class Cache(NamedTuple):
    """The latest results by the hashes of their inputs, each in the slot that `slot_of` names."""

    hashes: Array
    results: Array

    @classmethod
    def blank(cls, slots: int, dtype: type, *shape: int) -> Self:
        return cls(np.zeros(slots, np.int64), np.zeros((slots, *shape), dtype))


@rule
def slot_of(cache: Cache, hashed: int) -> int:
    return pick(hashed, len(cache.hashes))


class Activations(NamedTuple):
    """The workspace for one position. A thread has one for all networks of the same widths.

    `features`, `codes` and `chances` are by seat.
    """

    features: Array
    embedding: Array
    hidden: Array
    codes: Array
    told: Array
    chances: Array
    known_codes: Cache

    @classmethod
    @cache_per_thread
    def of(cls, first: int, second: int, last: int) -> Self:
        return cls(
            features=np.zeros((MAX_SEATS, MOST_FEATURES + 1), np.int16),
            embedding=np.zeros(first, np.float32),
            hidden=np.zeros(second, np.float32),
            codes=np.zeros((MAX_SEATS, last), np.float32),
            told=np.zeros(last // 2, np.float32),
            chances=np.zeros(MAX_SEATS),
            known_codes=Cache.blank(_CODES_KEPT, np.float32, last),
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
    surveyed: Array
    """Its one cell has a hash of the position, before any change."""
    known_worths: Cache
    """Each step of a trade asks about the same changes again."""

    @classmethod
    def of(cls, weights: Weights, homes: Array) -> Self:
        return cls(
            weights,
            Activations.of(*weights.widths),
            homes,
            chances=np.zeros(MAX_SEATS),
            code=np.zeros(len(weights.code_bias), np.float32),
            notes=np.zeros(_NOTES),
            surveyed=np.zeros(1, np.int64),
            known_worths=_known_worths(),
        )


@cache_per_thread
def _known_worths() -> Cache:
    return Cache.blank(_WORTHS_KEPT, np.float64)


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
    features, code = activations.features[seat], activations.codes[seat]
    hashed = hash_row(features[: 1 + features[0]], weights.hash_factors)
    known, slot = activations.known_codes, slot_of(activations.known_codes, hashed)
    if known.hashes[slot] == hashed:
        copy(code, known.results[slot])
    else:
        pass_layers(weights, features, activations.embedding, activations.hidden, code)
        copy(known.results[slot], code)
        known.hashes[slot] = hashed


@rule
def pass_layers(
    weights: Weights, features: Array, first: Array, second: Array, code: Array
) -> None:
    copy(first, weights.embedding_bias)
    add_rows(first, weights.embedding, features[1 : 1 + features[0]])
    copy(second, weights.hidden_bias)
    add_rectified(second, weights.hidden, first)
    copy(code, weights.code_bias)
    add_rectified(code, weights.code, second)


@rule
def sum_told(codes: Array, players: int, told: Array) -> None:
    """Add up those halves of the seats' codes that speak to the rivals."""
    half = len(told)
    copy(told, codes[0, half:])
    for seat in range(1, players):
        for unit in range(half):
            told[unit] += codes[seat, half + unit]


@rule
def mixed_unit(code: Array, told: Array, share: float, unit: int) -> float:
    """A unit of a seat's own half, with a `share` of what each rival tells it."""
    return max(code[unit] + (told[unit] - code[len(told) + unit]) * share, 0.0)


@rule
def value_head(weights: Weights, activations: Activations, players: int) -> None:
    """From the seats' codes to their chances to win."""
    told, share, strongest = activations.told, 1 / (players - 1), -math.inf
    sum_told(activations.codes, players, told)
    for seat in range(players):
        code, strength = activations.codes[seat], 0.0
        for unit in range(len(told)):
            strength += weights.strength[unit] * mixed_unit(code, told, share, unit)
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
