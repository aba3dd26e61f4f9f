"""Sequential halving among each view's candidates, which weighs playouts against a prior.

All candidates are tried in the same samples with the same dice, and only their differences count.
"""

from collections.abc import Callable

import numpy as np

from planets_env.kit import Array, derive_each

ROUNDS = 3
PRIOR_ERROR = 0.025
"""How far a prior is taken to be off about the lead of one candidate over another."""
LEAST_NOISE = 0.05
"""The difference that one imaginary playout shows, since a few real ones may agree by luck."""
HOPELESS = 1.5
"""A candidate is dropped when it is behind by so many standard errors."""


def refine(
    priors: Array,
    seeds: Array,
    simulations: Array | int,
    play: Callable[[Array, Array, Array], Array],
) -> Array:
    """Better estimates than `priors`, whose highest in each row is the search's choice.

    Args:
        priors: The values of each row's candidates, up to a constant. Gaps are `-inf`.
        simulations: The most playouts for each row.
        play: Gives the values of playouts, from their rows, candidates and samples' seeds.
    """
    (count, width), estimates = priors.shape, priors.copy()
    alive, samples = np.isfinite(priors), np.zeros(count, np.int64)
    sums, products = np.zeros((count, width)), np.zeros((count, width, width))
    for _ in range(ROUNDS):
        left = alive.sum(axis=1)
        more = np.where(left > 1, simulations // ROUNDS // left, 0)
        if not len(rows := np.flatnonzero(more)):
            break
        owners, starts = np.repeat(rows, more[rows]), (np.cumsum(more) - more)[rows]
        numbers = np.arange(len(owners)) + np.repeat(samples[rows] - starts, more[rows])
        tried, values = np.nonzero(alive[owners]), np.zeros((len(owners), width))
        drawn = derive_each(seeds[owners], numbers)
        values[tried] = play(owners[tried[0]], tried[1], drawn[tried[0]])
        samples += more
        sums[rows] += np.add.reduceat(values, starts)
        products[rows] += np.add.reduceat(values[:, None] * values[..., None], starts)

        leaders = estimates[rows].argmax(axis=1)
        leads, errors = _weigh(priors[rows], leaders, samples[rows], sums[rows], products[rows])
        weighed = np.where(alive[rows], estimates[rows, leaders, None] + leads, -np.inf)
        estimates[rows] = np.where(alive[rows], weighed, estimates[rows])
        places = np.argsort(-weighed, axis=1, kind="stable").argsort(axis=1)
        errors[np.arange(len(rows)), leaders] = errors[np.arange(len(rows)), weighed.argmax(axis=1)]
        hopeful = weighed + HOPELESS * errors >= weighed.max(axis=1, keepdims=True)
        alive[rows] = hopeful & (places < np.maximum((left[rows, None] + 1) // 2, 2))
    return estimates


def _weigh(
    priors: Array, leaders: Array, samples: Array, sums: Array, products: Array
) -> tuple[Array, Array]:
    """The normal posterior of each candidate's lead over its row's leader: mean and error."""
    leader, count = (np.arange(len(leaders)), leaders), samples[:, None]
    squares = products.diagonal(axis1=1, axis2=2)
    mean = (sums - sums[leader][:, None]) / count
    scatter = squares + squares[leader][:, None] - 2 * products[leader] - count * mean**2
    noise = (scatter + LEAST_NOISE**2) / count**2
    doubt = noise / (noise + PRIOR_ERROR**2)
    expected = priors - priors[leader][:, None]
    return doubt * expected + (1 - doubt) * mean, PRIOR_ERROR * np.sqrt(doubt)
