"""Comparing seeded frequencies with exact odds."""

from collections import Counter


def assert_odds(outcomes, weights):
    """Each outcome's count lies within four standard deviations of its share of the weights."""
    counts = Counter(outcomes)
    assert counts.keys() == weights.keys()
    trials = counts.total()
    for outcome, weight in weights.items():
        odds = weight / sum(weights.values())
        spread = (trials * odds * (1 - odds)) ** 0.5
        assert abs(counts[outcome] - trials * odds) <= 4 * spread, (outcome, counts)


def evenly(outcomes):
    return dict.fromkeys(outcomes, 1)
