"""How strong each algorithm gets from random weights, and the processor time that it takes.

The budgets are in steps, so on one kind of processor the win rates repeat exactly.
"""

import argparse
import statistics
import tempfile
from typing import Any, NamedTuple

from benchmarks.store import Store, add_resume
from benchmarks.tables import DOCS, Table, publish, show
from benchmarks.training.runs import ADVANCED, MISSION, RESULTS
from planets_training import make_config, train

GAMES, SEEDS = 10_000, 3
NO_TRADE = {"max_offers": 0}


class Entry(NamedTuple):
    game: str
    rules: dict[str, Any]
    algorithm: str
    steps: int


ENTRIES = [
    Entry(MISSION, NO_TRADE, "afterstate", 1_000_000),
    Entry(MISSION, NO_TRADE, "lookahead", 1_000_000),
    Entry(MISSION, NO_TRADE, "ppo", 2_000_000),
    Entry(MISSION, {}, "afterstate", 1_000_000),
    Entry(ADVANCED, {}, "afterstate", 1_000_000),
]


def measure(entry: Entry, seed: int, steps: int, games: int) -> dict[str, Any]:
    config = make_config(
        entry.game,
        algorithm=entry.algorithm,
        rules=entry.rules,
        seed=seed,
        steps=steps,
        curriculum={"share": 0},
        evaluation={"opponents": [], "final_opponents": ["greedy"], "final_games": games},
    )
    with tempfile.TemporaryDirectory() as folder:
        result = train(config, folder)
    return {"cpu_seconds": result.cpu_seconds, **result.to_dict()["matches"][0]}


def row(entry: Entry, store: Store) -> list[str]:
    runs = []
    for seed in range(SEEDS):
        key = f"{entry.game} {entry.rules} {entry.algorithm} {entry.steps} {seed}"
        if not (run := store.get(key)):
            measure(entry, seed, 1, 2)  # Compiling is not on the clock.
            run = store.put(key, measure(entry, seed, entry.steps, GAMES))
        runs.append(run)
    rates = [run["win_rate"] for run in runs]
    return [
        f"`{entry.game}`, no trade" if entry.rules else f"`{entry.game}`",
        f"`{entry.algorithm}`",
        f"{entry.steps / 1e6:.0f}M",
        f"{statistics.median(run['cpu_seconds'] for run in runs):.0f}",
        f"{statistics.mean(rates):.1%} ({', '.join(f'{100 * rate:.1f}' for rate in rates)})",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--publish", action="store_true", help="rewrite the table in the docs")
    add_resume(parser)
    arguments = parser.parse_args()
    store = Store(RESULTS / "strength.json", arguments.resume)
    heading = ["Game", "Algorithm", "Steps", "CPU seconds", "Wins against `greedy` (each seed)"]
    table: Table = [heading, *(row(entry, store) for entry in ENTRIES)]
    show("strength", table)
    if arguments.publish:
        publish(DOCS / "training-results.md", {"strength": table})


if __name__ == "__main__":
    main()
