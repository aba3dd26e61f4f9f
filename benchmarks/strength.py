"""Publishes the benchmark's results for the shipped agents.

python -m benchmarks.strength baseline              benchmark it, and rewrite its column
python -m benchmarks.strength baseline --suite v1

A suite and a shipped agent are both frozen under their versions, so the other columns stay true.
"""

import argparse
from collections.abc import Sequence
from pathlib import Path

from benchmarks.tables import DOCS, Table, publish, show
from planets_agents import BenchmarkResult, benchmark
from planets_env import InvalidInput

RESULTS = Path(__file__).parent / "results"
FOLDERS = {"v0": RESULTS / "strength", "v1": RESULTS / "strength-v1"}
AGENTS = (
    "random",
    "greedy",
    "greedy-v1",
    "search",
    "baseline",
    "baseline-v1",
    "baseline-v2",
    "expert",
)


def saved_table(suite: str) -> Table:
    files = (FOLDERS[suite] / f"{agent}.json" for agent in AGENTS)
    return side_by_side([BenchmarkResult.load(file) for file in files if file.exists()])


def side_by_side(results: Sequence[BenchmarkResult]) -> Table:
    """Several agents' results as one table, with a column for each."""
    if len({(result.suite, result.scale) for result in results}) != 1:
        raise InvalidInput("Only results of one suite at one scale can share a table.")
    cells = [
        {
            (*s.labels, f"{s.games:,}"): (
                f"{100 * s.win_rate:.1f} ({100 * s.low:.1f} to {100 * s.high:.1f})"
            )
            for s in result.sections
        }
        for result in results
    ]
    keys = dict.fromkeys(key for column in sorted(cells, key=len, reverse=True) for key in column)
    heading = ["Game", "Opponents", "Games", *(result.agent for result in results)]
    return [heading, *([*key, *(column.get(key, "") for column in cells)] for key in keys)]


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("agents", nargs="+", help=", ".join(AGENTS))
    parser.add_argument("--suite", choices=FOLDERS, default="v0")
    parser.add_argument("--workers", type=int, default=1)
    arguments = parser.parse_args()
    if not set(arguments.agents) <= set(AGENTS):
        parser.error(f"The agents are {', '.join(AGENTS)}.")
    for agent in arguments.agents:
        result = benchmark(agent, suite=arguments.suite, workers=arguments.workers, progress=True)
        result.save(FOLDERS[arguments.suite] / f"{agent}.json")
    table = saved_table(arguments.suite)
    publish(DOCS / "results.md", {f"benchmark-{arguments.suite}": table})
    show("Win rate in percent, with its 95% interval", table)


if __name__ == "__main__":
    main()
