"""Measures what adjusting for luck saves, its bias, and how often its intervals hold the truth.

python -m benchmarks.luck
python -m benchmarks.luck --games 4000                                     # tighter figures
python -m benchmarks.luck --games 200 --trials 100 --only space_pirates    # not published
"""

import argparse
import time
from typing import Any, NamedTuple

import numpy as np

from benchmarks.tables import DOCS, Table, publish, show
from planets_agents import match
from planets_agents._evaluation.matches.critic import USUAL_CRITIC
from planets_agents._evaluation.matches.statistics import (
    Z,
    deals_for_precision,
    estimate_rate,
    without_luck,
)
from planets_agents.bots import GreedyBot
from planets_env import View
from planets_env.kit import Array

GAMES = 700
TRIALS = 1_000
SIZES = (10, 50, 500)
PRECISION = 0.02
GOAL = 0.01
"""The precision at which the games needed are compared."""
RESAMPLES = 200


class Flaky:
    """Plays as `greedy` does, but has only `act`, and forfeits at one decision in 500."""

    def reset(self, seat: int, seed: int) -> None:
        self._greedy, self._random = GreedyBot(), np.random.default_rng(seed)

    def act(self, view: View) -> int:
        return -1 if self._random.random() < 1 / 500 else self._greedy.act(view)


class Row(NamedTuple):
    game: str
    agent: Any
    rival: str
    rivals: int = 1
    trade: bool = True


ROWS = (
    Row("space_pirates", "baseline-v1", "greedy"),
    Row("space_pirates_advanced", "baseline-v1", "greedy"),
    Row("space_pirates_advanced", "baseline-v1", "baseline-v0"),
    Row("space_pirates_advanced", Flaky, "baseline-v0"),
    Row("space_pirates_advanced", "greedy", "random"),
    Row("mission_planets", "baseline-v1", "greedy", trade=False),
    Row("mission_planets", "baseline-v1", "baseline-v0"),
    Row("mission_planets-v1", "baseline-v1", "greedy-v1", rivals=3),
)


def adjusted(pool: Array, deals: Array) -> Array:
    """The adjusted shares of some of a pool's deals. The pool has a row of shares and of luck."""
    return without_luck(*pool[:, deals, None])[:, 0]


def deals_needed(shares: Array) -> int:
    """Where a match would stop if its deals gave these shares again and again."""
    deals = 0
    while (wanted := deals_for_precision(np.resize(shares, (deals, 1)), GOAL)) > deals:
        deals = wanted
    return deals


def games_needed(pool: Array, deals: Array) -> float:
    """With the adjustment, as a part of those without."""
    return deals_needed(adjusted(pool, deals)) / deals_needed(pool[0, deals])


def coverage(pool: Array, size: int | None, trials: int, random: np.random.Generator) -> float:
    """Draw small matches from a pool whose luck sums to zero, so that its win rate is the truth."""
    truth, hits = pool[0].mean(), 0
    pool = np.stack([pool[0], pool[1] - pool[1].mean()])
    for _ in range(trials):
        deals = random.choice(pool.shape[1], size or 0)
        while not size and (
            more := deals_for_precision(adjusted(pool, deals)[:, None], PRECISION) - len(deals)
        ):
            deals = np.append(deals, random.choice(pool.shape[1], more))
        _, low, high = estimate_rate(adjusted(pool, deals))
        hits += low <= truth <= high
    return hits / trials


def measure(row: Row, games: int, trials: int, critic: str) -> tuple[list[str], list[str]]:
    """A row of each table."""
    agents, random = [row.agent, *[row.rival] * row.rivals], np.random.default_rng(0)
    options: dict[str, Any] = {"adjust_luck": critic, "on_error": "forfeit"}
    options |= {} if row.trade else {"max_offers": 0}
    match(row.game, agents, 1, **options)  # Compiles.
    started = time.process_time()
    result = match(row.game, agents, games, progress=True, **options)
    took, first, outcomes = time.process_time() - started, result.agents[0], result.outcomes
    assert first.adjusted
    assert result.luck is not None

    pool = np.stack([outcomes.deal_means(each)[:, 0] for each in (outcomes.shares(), result.luck)])
    resamples = random.choice(result.deals, (RESAMPLES, result.deals))
    ratio_error = np.std([games_needed(pool, deals) for deals in resamples])
    game = row.game if row.trade else f"{row.game}, no trade"
    labels = [game, f"`{first.name}`", f"{row.rivals} `{row.rival}`"]
    savings = [
        f"{result.games:,}",
        *(f"{r.win_rate:.1%} ± {50 * (r.high - r.low):.1f}" for r in (first, first.adjusted)),
        f"{games_needed(pool, np.arange(result.deals)):.2f} ± {Z * ratio_error:.2f}",
        f"{1000 * took / result.games:.0f}",
    ]
    checks = [
        f"{100 * pool[1].mean():+z.1f} ± {100 * Z * pool[1].std() / result.deals**0.5:.1f}",
        *(f"{coverage(pool, size, trials, random):.1%}" for size in (*SIZES, None)),
    ]
    return [*labels, *savings], [*labels, *checks]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--games", type=int, default=GAMES, help="for each row")
    parser.add_argument("--trials", type=int, default=TRIALS, help="small matches of each size")
    parser.add_argument("--only", choices=sorted({row.game for row in ROWS}))
    parser.add_argument("--critic", default=USUAL_CRITIC)
    args = parser.parse_args()

    labels = ["Game", "Agent", "Against"]
    sizes = [*(f"{size} deals" for size in SIZES), f"`--precision {PRECISION}`"]
    savings: Table = [[*labels, "Games", "Win rate", "Adjusted", "Games needed", "CPU ms a game"]]
    checks: Table = [[*labels, "Mean luck", *sizes]]
    for row in ROWS:
        if args.only in (None, row.game):
            saved, checked = measure(row, args.games, args.trials, args.critic)
            savings.append(saved)
            checks.append(checked)
    if (
        not args.only
        and args.critic == USUAL_CRITIC
        and args.games >= GAMES
        and args.trials >= TRIALS
    ):
        publish(DOCS / "benchmarking.md", {"luck": savings, "luck-checks": checks})
    show("Adjusting for luck", savings)
    show("Its bias, and the coverage of its 95% intervals", checks)


if __name__ == "__main__":
    main()
