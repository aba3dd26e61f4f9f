"""Bradley-Terry ratings, which are fitted to all games at once and so know no order."""

from math import log

import choix
import numpy as np

from planets_agents._evaluation.matches.statistics import CONFIDENCE, Estimate
from planets_env.kit import Array

RESAMPLES = 1000
_ELO = 400 / log(10)


def rate(wins: Array, seed: int) -> list[Estimate]:
    """Ratings on the Elo scale with a mean of 0, from `wins[deal, winner, loser]`.

    Each agent is credited with one more win over each other, so that ratings stay finite. The
    intervals come from a Bayesian bootstrap over the deals and those prior wins.
    """
    # Equal deals are pooled, and so sorted: not even the resampling depends on their order.
    kinds, counts = np.unique(wins, axis=0, return_counts=True)
    prior = 1 - np.eye(wins.shape[1])
    ratings = _fit(np.tensordot(counts, kinds, 1) + prior)
    random = np.random.default_rng(seed)
    resampled = [
        _fit(
            np.tensordot(random.gamma(counts), kinds, 1)
            + prior * random.exponential(size=prior.shape)
        )
        for _ in range(RESAMPLES)
    ]
    lows, highs = np.quantile(resampled, [(1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2], axis=0)
    return [Estimate(*map(float, row)) for row in zip(ratings, lows, highs, strict=True)]


def _fit(wins: Array) -> Array:
    strengths = choix.ilsr_pairwise_dense(wins, max_iter=10_000, tol=1e-5)
    return np.asarray(_ELO * (strengths - strengths.mean()))
