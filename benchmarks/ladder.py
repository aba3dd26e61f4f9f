"""Rates all shipped agents: `make bench-ladder`.

The quick agents all meet. Those that search play only their nearest rivals, since a game between
unequal agents says little, and `--resume` takes over the matches of `make bench-agents`.
"""

from itertools import combinations

import numpy as np

from benchmarks.saved_matches import SETTINGS, Case, SavedMatches, options
from planets_agents._evaluation.matches.statistics import Estimate
from planets_agents._evaluation.tournaments.ratings import rate

QUICK = ["baseline-v1", "baseline", "greedy-v1", "greedy", "random"]
AGENTS = ["expert", "search", *QUICK]
SLOW_PAIRS = [("expert", rival) for rival in ("search", "baseline", "baseline-v1")]
SLOW_PAIRS += [("search", "baseline")]


def ratings(saved: SavedMatches, cases: list[Case]) -> list[Estimate]:
    """All matches begin with the same deals, so a deal stays the unit of chance."""
    played = [np.array([*saved.result(case)["half_wins"]], int) / 2 for case in cases]
    wins = np.zeros((max(map(len, played)), len(AGENTS), len(AGENTS)))
    for case, won in zip(cases, played, strict=True):
        first, second = map(AGENTS.index, case.agents)
        wins[: len(won), first, second], wins[: len(won), second, first] = won, 2 - won
    return rate(wins, seed=0)


def main() -> None:
    arguments = options(__doc__).parse_args()
    saved, heading, columns = SavedMatches(arguments), ["Agent"], []
    for name, rules in SETTINGS:
        cases = [Case(name, pair, arguments.quick, rules) for pair in combinations(QUICK, 2)]
        cases += [Case(name, pair, arguments.slow, rules) for pair in SLOW_PAIRS]
        heading.append(cases[0].game)
        columns.append(ratings(saved, cases))
    rows = dict(zip(AGENTS, zip(*columns, strict=True), strict=True))
    table = [
        [f"`{agent}`", *("{:z.0f} ({:z.0f} to {:z.0f})".format(*each) for each in rows[agent])]
        for agent in sorted(AGENTS, key=lambda agent: -sum(each.value for each in rows[agent]))
    ]
    saved.publish("ladder", [heading, *table])


if __name__ == "__main__":
    main()
