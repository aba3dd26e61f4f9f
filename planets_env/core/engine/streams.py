"""Counter-based random numbers: the n-th number of a stream is a hash of its seed and n.

There is no generator to share, copy or rewind, and no stream can disturb another.
"""

from planets_env.core.engine._numba.compiler import rule
from planets_env.core.engine._numba.native import i64, u64
from planets_env.core.engine.structs import Row

MAX_SEED = 2**63 - 1
_WORD = 2**64 - 1  # Python's integers need this mask to wrap as native ones do.


@rule
def _scramble(value: int) -> int:
    """The SplitMix64 finalizer."""
    value = ((value ^ (value >> 30)) * u64(0xBF58476D1CE4E5B9)) & u64(_WORD)
    value = ((value ^ (value >> 27)) * u64(0x94D049BB133111EB)) & u64(_WORD)
    return value ^ (value >> 31)


@rule
def derive(seed: int, index: int) -> int:
    """The `index`-th number of the stream `seed`, fit to seed a stream itself."""
    step = (u64(index) + u64(1)) * u64(0x9E3779B97F4A7C15)
    return i64(_scramble((_scramble(u64(seed)) + step) & u64(_WORD)) >> 1)


@rule
def hash_row(cells: Row, factors: Row) -> int:
    """63 bits that tell rows of natural numbers apart, given a random `uint64` for each place."""
    hashed = u64(0)
    for place in range(len(cells)):
        hashed = (hashed + (u64(cells[place]) + u64(1)) * u64(factors[place])) & u64(_WORD)
    return i64(hashed >> 1)


@rule
def pick(number: int, choices: int) -> int:
    """Turn a derived number into one of 0 to `choices - 1`, with a bias under 2**-31 each."""
    return ((number >> 32) * choices) >> 31


@rule
def episode_seed(seed: int, slot: int, episode: int) -> int:
    """The seed of one game of a run. The very first is `seed` itself, as `Game` would deal it."""
    if slot == 0 and episode == 0:
        return seed
    return derive(derive(derive(seed, MAX_SEED), slot), episode)


@rule
def shuffle(cells: Row, length: int, seed: int) -> None:
    """Shuffle the first `length` cells."""
    for last in range(length - 1, 0, -1):
        other = pick(derive(seed, last), last + 1)
        cells[last], cells[other] = cells[other], cells[last]
