"""Publishes the benchmark's results for the shipped agents.

python -m benchmarks.strength            rewrite the table from the saved results
python -m benchmarks.strength baseline   first benchmark these agents again
"""

import sys
from pathlib import Path

from benchmarks.tables import DOCS, Table, publish, show
from planets_agents import BenchmarkResult, benchmark
from planets_agents._evaluation.benchmark.result import side_by_side

RESULTS = Path(__file__).parent / "results" / "strength"
PAGE = DOCS / "results.md"
AGENTS = ("random", "greedy", "search", "baseline")


def saved_table() -> Table:
    files = (RESULTS / f"{agent}.json" for agent in AGENTS)
    table = side_by_side([BenchmarkResult.load(file) for file in files if file.exists()])
    return [list(row) for row in [table.columns, *table.rows]]


def main(agents: list[str]) -> None:
    if not set(agents) <= set(AGENTS):
        sys.exit(__doc__)
    for agent in agents:
        benchmark(agent, progress=True).save(RESULTS / f"{agent}.json")
    table = saved_table()
    publish(PAGE, {"benchmark": table})
    show("Win rate in percent, with its 95% interval", table)


if __name__ == "__main__":
    main(sys.argv[1:])
