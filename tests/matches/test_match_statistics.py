from math import comb

import numpy as np
import pytest

from planets_agents._evaluation.matches.statistics import (
    deals_for_precision,
    estimate_rate,
    variance_removed,
)
from planets_agents._evaluation.tournaments.ratings import rate


def test_wins_and_losses_get_the_agresti_coull_interval():
    # 15 of 50: the center is 16.92 / 53.84 = 0.3143, and the margin is 0.1240.
    assert estimate_rate(np.arange(50) < 15) == pytest.approx((0.3, 0.1903, 0.4383), abs=1e-4)


@pytest.mark.parametrize("share", [0, 0.25, 0.5, 1])
@pytest.mark.parametrize("deals", [1, 10, 1000])
def test_an_interval_keeps_a_width_when_all_deals_agree(share, deals):
    value, low, high = estimate_rate(np.full(deals, share))
    assert 0 <= low <= value == share <= high <= 1
    assert high - low > 0.7 / deals


@pytest.mark.parametrize("deals", [10, 50, 200])
def test_exact_coverage_when_a_deal_is_won_or_lost_whole(deals):
    """The worst case for pairing, which an interval over games would cover only 83% of the time."""
    intervals = [estimate_rate(np.arange(deals) < wins) for wins in range(deals + 1)]
    coverages = [
        sum(
            comb(deals, wins) * truth**wins * (1 - truth) ** (deals - wins)
            for wins, (_, low, high) in enumerate(intervals)
            if low <= truth <= high
        )
        for truth in np.linspace(0.005, 0.995, 100)
    ]
    assert min(coverages) > 0.92
    assert 0.95 <= np.mean(coverages) < 0.97


@pytest.mark.parametrize(
    "odds",
    [(0.1, 0.6, 0.3), (0.01, 0.97, 0.02), (0, 0.02, 0.98), (0.35, 0.4, 0.2, 0.04, 0.01)],
    ids=["ordinary", "nearly equal agents", "lopsided", "four seats"],
)
@pytest.mark.parametrize("deals", [20, 300, "until precise"])
def test_simulated_coverage(odds, deals):
    random, shares = np.random.default_rng(0), np.linspace(0, 1, len(odds))
    hits = []
    for _ in range(1000):
        drawn = random.choice(shares, 1000, p=odds)
        played = 0 if deals == "until precise" else deals
        while deals == "until precise":
            if (wanted := deals_for_precision(drawn[:played, None], 0.03)) == played:
                break
            played = wanted
        _, low, high = estimate_rate(drawn[:played])
        hits.append(low <= shares @ odds <= high)
    assert np.mean(hits) > 0.93


def test_variance_removed():
    luck = np.random.default_rng(0).integers(0, 2, (20_000, 2))
    assert variance_removed(np.stack([luck[:, 0], 1 - luck[:, 0]], axis=1)) == 1
    assert variance_removed(luck) == pytest.approx(0, abs=0.03)
    assert variance_removed(luck[:, [0, 0]]) == pytest.approx(-1)
    assert variance_removed(np.ones((10, 2))) is None


def simulated_wins(ratings, deals, random):
    odds = 1 / (1 + 10 ** ((ratings[None] - ratings[:, None]) / 400))
    upper = np.triu(random.binomial(2, odds, (deals, *odds.shape)), 1)
    return upper + np.triu(2 - upper, 1).transpose(0, 2, 1)


def test_ratings_recover_known_strengths_in_any_order_of_games():
    truth, random = np.array([200, 0, -200]), np.random.default_rng(0)
    wins = simulated_wins(truth, 2000, random)
    ratings = rate(wins, 0)
    assert all(
        low < known < high < low + 25 for known, (_, low, high) in zip(truth, ratings, strict=True)
    )
    assert rate(random.permutation(wins), 0) == ratings


def test_an_agent_that_never_wins_has_a_finite_rating_with_a_width():
    wins = np.tile([[0, 2], [0, 0]], (499, 1, 1))
    winner, loser = rate(wins, 0)
    assert winner.value - loser.value == pytest.approx(400 * np.log10(999), abs=0.1)
    assert -2000 < loser.low < loser.value < loser.high < 0


@pytest.mark.slow
def test_coverage_of_ratings(monkeypatch):
    monkeypatch.setattr("planets_agents._evaluation.tournaments.ratings.RESAMPLES", 200)
    truth, random = np.array([200, 0, -200]), np.random.default_rng(0)
    rated = np.array([rate(simulated_wins(truth, 100, random), trial) for trial in range(200)])
    covered = np.mean((rated[..., 1] <= truth) & (truth <= rated[..., 2]))
    print(f"coverage {covered:.3f}")
    assert 0.91 < covered < 0.98
