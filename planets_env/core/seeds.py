"""Seeds: checking them, and keeping the seeds of different purposes apart."""

import secrets
from enum import IntEnum
from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from planets_env.core.engine.seed_kernels import derive_each
from planets_env.core.engine.streams import MAX_SEED, derive
from planets_env.utils.arrays import Array
from planets_env.utils.checks import integer, integers
from planets_env.utils.errors import InvalidInput
from planets_env.utils.exact import SAFE_BITS


class Domain(IntEnum):
    """Purposes whose games or choices must never coincide, whatever seed a user gives."""

    TRAINING = 1
    EVALUATION = 2
    MATCH = 3
    BENCHMARK = 4
    AGENTS = 5
    SEATING = 6
    RANDOM_ACTIONS = 7
    SAMPLES = 8
    REROLLS = 9


def resolve_seed(seed: int | None) -> int:
    """Check a seed and fold it into 63 bits. `None` draws a new one from the system."""
    if seed is None:
        return secrets.randbits(SAFE_BITS)  # So that no JSON tool or JavaScript rounds it.
    number = integer("seed", seed, 0)
    while number > MAX_SEED:
        number = number >> 126 << 63 | derive(number & MAX_SEED, number >> 63 & MAX_SEED)
    return number


def domain_seed(domain: Domain, seed: int | None) -> int:
    """The seed that a user's `seed` stands for within one purpose."""
    return derive(_stream(domain), resolve_seed(seed))


def check_seeds(name: str, seeds: ArrayLike, length: int) -> Array:
    """Return a row of seeds as a new `int64` array."""
    checked = integers(name, seeds, length)
    if checked.min(initial=0) < 0:
        raise InvalidInput(f"{name} must lie from 0 to 2**63 - 1.")
    return checked


def domain_seeds(domain: Domain, seeds: Array) -> Array:
    """`domain_seed` for each of a row of checked seeds."""
    return derive_each(np.full(len(seeds), _stream(domain)), seeds)


@cache
def _stream(domain: Domain) -> int:
    return derive(domain, MAX_SEED - 1)
