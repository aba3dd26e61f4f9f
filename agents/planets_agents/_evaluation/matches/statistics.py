"""Intervals for win rates. The deal is the unit, because its rotations share their luck."""

from math import ceil, sqrt
from statistics import NormalDist
from typing import NamedTuple, Self

import numpy as np
from pydantic import FiniteFloat

from planets_env.kit import Array
from planets_env.utils.checks import Model

CONFIDENCE = 0.95
Z = NormalDist().inv_cdf((1 + CONFIDENCE) / 2)
_MOST_WEIGHT = 2.0
_RIDGE = 0.05
"""About one deal's squared luck. It keeps a weight modest that rests on very few deals."""


class Estimate(NamedTuple):
    """A value with its 95% interval."""

    value: float
    low: float
    high: float

    def named(self, key: str) -> dict[str, float]:
        """As JSON data, with the value under a key of its own."""
        return {key: self.value, "low": self.low, "high": self.high}

    def columns(self, key: str) -> dict[str, float]:
        """For a flat row, which may hold other estimates too."""
        return {key: self.value, f"{key}_low": self.low, f"{key}_high": self.high}


class AdjustedRate(Model):
    """A win rate with the luck taken out, and its 95% interval. It may lie just outside 0 to 1."""

    win_rate: FiniteFloat
    low: FiniteFloat
    high: FiniteFloat

    @classmethod
    def of(cls, deals: Array) -> Self:
        """From one share a deal, as `without_luck` gives them."""
        return cls(**estimate_rate(deals).named("win_rate"))

    @property
    def estimate(self) -> Estimate:
        return Estimate(self.win_rate, self.low, self.high)

    def columns(self) -> dict[str, float]:
        """For a flat row."""
        return {f"adjusted_{key}": value for key, value in self}


def without_luck(shares: Array, luck: Array) -> Array:
    """Take from (deals, agents) shares as much of their luck as makes them vary least.

    A critic that misjudges the agents would otherwise add variance. A deal's weight is fitted to
    the other deals alone, so it is independent of that deal's luck and brings no bias.
    """
    if (deals := len(shares)) < 2:
        return shares

    def in_other_deals(first: Array, second: Array) -> Array:
        products = (first - first.mean(axis=0)) * (second - second.mean(axis=0))
        return np.asarray(products.sum(axis=0) - products * deals / (deals - 1))

    weights = in_other_deals(shares, luck) / (in_other_deals(luck, luck) + _RIDGE)
    return np.asarray(shares - np.clip(weights, 0, _MOST_WEIGHT) * luck)


def estimate_rate(deals: Array) -> Estimate:
    """The mean of one share a deal, each from about 0 to 1.

    This is Agresti and Coull's interval, carried over from wins and losses to shares: about two
    prior deals of 0 and two of 1 join the real ones. So it has a width when all deals agree.
    """
    center, spread = _padded(deals)
    margin = Z * spread / sqrt(len(deals) + Z**2)
    value = float(np.mean(deals))
    return Estimate(
        value, min(value, max(0.0, center - margin)), max(value, min(1.0, center + margin))
    )


def estimate_mean(deals: Array, bound: float) -> Estimate:
    """The same for one number a deal, each from `-bound` to `bound`."""
    _, low, high = estimate_rate((deals / bound + 1) / 2)
    return Estimate(float(np.mean(deals)), (2 * low - 1) * bound, (2 * high - 1) * bound)


def estimate_gain(deals: Array) -> Estimate:
    """The mean of one number a deal that has no bound. The extremes and 0 stand for bounds."""
    least, span = float(deals.min(initial=0)), float(np.ptp(np.append(deals, 0)))
    _, low, high = estimate_rate((deals - least) / (span or 1))
    return Estimate(float(np.mean(deals)), least + low * span, least + high * span)


def estimate_regret(deals: Array) -> Estimate:
    """The mean of one regret a deal. Most are about 0 and a few are large.

    So the total is taken to have a gamma distribution, and one more deal as bad as the worst joins
    it for the upper end, as in Fay and Feuer's interval. Without any regret, it has no width.
    """
    total, worst = float(np.sum(deals)), float(np.max(deals))
    if total == 0:
        return Estimate(0.0, 0.0, 0.0)
    variance = len(deals) * float(np.var(deals)) + worst**2
    low, high = _gamma_quantile(total, variance, -Z), _gamma_quantile(total + worst, variance, Z)
    return Estimate(total / len(deals), low / len(deals), high / len(deals))


def _gamma_quantile(mean: float, variance: float, z: float) -> float:
    """By Wilson and Hilferty's cube of a normal variable."""
    spread = variance / (9 * mean**2)
    return mean * max(1 - spread + z * sqrt(spread), 0) ** 3


def deals_for_precision(shares: Array, precision: float) -> int:
    """How many deals to have played before looking again, given (deals, agents) shares so far.

    Once each interval is at most twice `precision` wide, that is no more than have been played.
    """
    if len(shares) == 0:
        return ceil(Z**2 / (2 * precision))  # What it takes even if all deals agree.
    spread = max(_padded(deals)[1] for deals in shares.T)
    needed = ceil((Z * spread / precision) ** 2 - Z**2)
    if needed <= len(shares):
        return len(shares)
    # An early guess may be far too high, and tiny steps would leave the workers idle.
    return min(max(needed, ceil(1.02 * len(shares))), 4 * len(shares))


def variance_removed(shares: Array) -> float | None:
    """How much less a win rate varies than over unrelated games, from (deals, rotations) shares."""
    unpaired = float(np.var(shares)) / shares.shape[1]
    if len(shares) < 2 or unpaired < 1e-12:
        return None
    return float(1 - np.var(shares.mean(axis=1)) / unpaired)


def _padded(deals: Array) -> tuple[float, float]:
    """The mean and the standard deviation, the prior deals included."""
    count = len(deals) + Z**2
    mean = (float(np.sum(deals)) + Z**2 / 2) / count
    mean_square = (float(np.sum(np.square(deals))) + Z**2 / 2) / count
    return mean, sqrt(mean_square - mean**2)
