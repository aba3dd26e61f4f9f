"""Measures how often the intervals hold the true value, and what pairing is worth.

python -m benchmarks.intervals
"""

import numpy as np

from benchmarks.tables import DOCS, Table, publish, show
from planets_agents import match
from planets_agents._evaluation.matches.statistics import deals_for_precision, estimate_rate
from planets_env.kit import Array

GAMES = 40_000
TRIALS = 2_000
SIZES = (10, 50, 500)
PRECISION = 0.02
MATCHES = (
    ("space_pirates", "greedy", "random"),
    ("space_pirates", "greedy", "greedy:powers=false"),
    ("space_pirates_advanced", "greedy", "greedy:bridges=false"),
    ("space_pirates_advanced", "greedy:bridges=false", "greedy", "greedy", "greedy"),
    ("mission_planets", "greedy", "random"),
    ("mission_planets", "greedy", "greedy:space_cards=false"),
    ("mission_planets", "greedy:trade=false", "greedy", "greedy", "greedy"),
)


def coverage(pool: Array, size: int | None, random: np.random.Generator) -> float:
    """Draw small matches from a pool of deals, whose mean is thus the true win rate."""
    truth, hits = pool.mean(), 0
    for _ in range(TRIALS):
        deals = random.choice(pool, size or 0)
        while not size and (wanted := deals_for_precision(deals[:, None], PRECISION)) > len(deals):
            deals = np.append(deals, random.choice(pool, wanted - len(deals)))
        _, low, high = estimate_rate(deals)
        hits += low <= truth <= high
    return hits / TRIALS


def measure() -> Table:
    random = np.random.default_rng(0)
    sizes = [*(f"{size} deals" for size in SIZES), f"`--precision {PRECISION}`"]
    table = [["Game", "Agent", "Against", "Win rate", "Variance removed", *sizes]]
    for game, agent, *rivals in MATCHES:
        result = match(game, [agent, *rivals], GAMES, progress=True)
        pool = result.outcomes.by_agent(result.outcomes.shares())[..., 0].mean(axis=1)
        first = result.agents[0]
        table.append(
            [
                game,
                f"`{agent}`",
                f"{len(rivals)} `{rivals[0]}`",
                f"{first.win_rate:.1%} ± {50 * (first.high - first.low):.1f}",
                f"{first.variance_removed:z.0%}",
                *(f"{coverage(pool, size, random):.1%}" for size in (*SIZES, None)),
            ]
        )
    return table


if __name__ == "__main__":
    measured = measure()
    publish(DOCS / "benchmarking.md", {"intervals": measured})
    show("Pairing, and the coverage of 95% intervals", measured)
