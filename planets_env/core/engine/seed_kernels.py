"""The seed functions for whole arrays."""

import numpy as np
from numpy.typing import ArrayLike

from planets_env.core.engine._numba.compiler import kernel
from planets_env.core.engine.streams import derive, episode_seed
from planets_env.utils.arrays import Array


def _derive_each(seeds: Array, indices: Array, out: Array) -> None:
    for row in range(len(out)):
        out[row] = derive(seeds[row], indices[row])


def _seed_episodes(seed: int, slots: Array, episodes: Array, out: Array) -> None:
    for row in range(len(out)):
        out[row] = episode_seed(seed, slots[row], episodes[row])


_derive_kernel = kernel(_derive_each, "seeds")
_episode_kernel = kernel(_seed_episodes, "seeds")


def derive_each(seeds: Array, indices: ArrayLike) -> Array:
    """`derive` for each of a row of seeds, with one index or one for each."""
    out = np.empty(len(seeds), np.int64)
    _derive_kernel(np.array(seeds, np.int64), np.full(len(out), indices, np.int64), out)
    return out


def episode_seeds(seed: int, slots: Array, episodes: ArrayLike) -> Array:
    """`episode_seed` for each of a row of slots."""
    out = np.empty(len(slots), np.int64)
    _episode_kernel(seed, np.array(slots, np.int64), np.full(len(out), episodes, np.int64), out)
    return out
