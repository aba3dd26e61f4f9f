"""Time to strength, and steps a second, beside release 0.1.0 and stock MaskablePPO.

It needs an idle machine with two cores. Each run is a process of its own, with no match before its
budget is spent. The results are saved after each run, and a saved run is not repeated.

The parts `release` and `stock` may share the machine. Their minutes are turned into steps, at the
best speed that the part `speed` has measured, so no other load can weaken them.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from itertools import product
from pathlib import Path
from typing import Any, Literal, NamedTuple

import psutil

from benchmarks.tables import DOCS, Table, publish, show
from benchmarks.training.runs import ADVANCED, MISSION, RESULTS
from planets_env.utils.files import write_atomically

FILE = RESULTS / "targets.json"
ROOT = Path(__file__).parents[2]
RELEASE_COMMIT = "27e6850"
MATCH_GAMES = 10_000
_WARM_UP_STEPS = 70_000
OURS, RELEASE, STOCK = "`planets-train`", "release 0.1.0", "stock MaskablePPO, against `greedy`"
_TRAIN = [sys.executable, "-c", "from planets_training.cli import main; main()"]
Budget = tuple[Literal["minutes", "steps"], float]


class Entry(NamedTuple):
    trainer: str
    game: str
    trade: bool
    minutes: float
    options: str = ""

    @property
    def key(self) -> str:
        return "|".join(map(str, self))


_PLAIN = "--set lookahead.enabled=false"
_AFTERSTATE = "--set network.kind=afterstate"
PARTS = {
    "speed": [
        Entry(STOCK, MISSION, False, 0.5),
        Entry(RELEASE, MISSION, False, 0.5),
        Entry(OURS, MISSION, False, 0.5, _PLAIN),
        Entry(OURS, MISSION, False, 0.5, f"{_PLAIN} --workers 2"),
    ],
    "no-trade": [Entry(OURS, MISSION, False, 3, "--workers 2")],
    "trade": [Entry(OURS, MISSION, True, 3, "--workers 2")],
    "afterstate": [Entry(OURS, MISSION, trade, 0.5, _AFTERSTATE) for trade in (False, True)],
    "demo": [Entry(OURS, ADVANCED, True, 2)],
    "release": [Entry(RELEASE, MISSION, False, 12)],
    "stock": [Entry(STOCK, MISSION, False, 3)],
}


def release_checkout() -> Path:
    folder = ROOT / "runs" / f"release-{RELEASE_COMMIT}"
    if not folder.exists():
        folder.parent.mkdir(exist_ok=True)
        draft = Path(tempfile.mkdtemp(dir=folder.parent))
        archive = subprocess.check_output(["git", "archive", RELEASE_COMMIT], cwd=ROOT)
        subprocess.run(["tar", "-x", "-C", draft], input=archive, check=True)
        draft.rename(folder)
    return folder


def speeds(entry: Entry, results: Any) -> list[float]:
    return [each["steps"] / each["seconds"] for each in results[entry.key].values()]


def budget_of(entry: Entry, results: Any) -> Budget:
    if entry.trainer == OURS or entry in PARTS["speed"]:
        return "minutes", entry.minutes
    [timed] = (each for each in PARTS["speed"] if each.trainer == entry.trainer)
    return "steps", round(60 * entry.minutes * max(speeds(timed, results)))


def command(entry: Entry, seed: int, budget: Budget, games: int, out: str) -> list[str]:
    rules = {} if entry.trade else {"max_offers": 0}
    if entry.trainer == STOCK:
        words = entry.game, json.dumps(rules), *budget, seed, games, out
        return [sys.executable, "-m", "benchmarks.training.stock", *map(str, words)]
    settings = [f"rules.{key}={value}" for key, value in rules.items()]
    settings += ["evaluation.opponents=[]", 'evaluation.final_opponents=["greedy"]']
    settings += [f"evaluation.final_games={games}", *["curriculum.share=0"] * (not entry.trade)]
    words = f"{entry.game} --{budget[0]} {budget[1]} --seed {seed} {entry.options}".split()
    return [*_TRAIN, *words, *(f"--set={each}" for each in settings), "--out", out]


def run(entry: Entry, seed: int, source: Path, budget: Budget, games: int) -> dict[str, Any]:
    """One training from a tree of source files, with the peak memory of all its processes."""
    paths = os.pathsep.join(str(source / folder) for folder in ("", "agents", "training"))
    environment = os.environ | {"PYTHONPATH": paths, "OMP_NUM_THREADS": "1"}
    with tempfile.TemporaryDirectory() as out:
        words = command(entry, seed, budget, games, out)
        process, memory = psutil.Popen(words, cwd=source, env=environment), 0
        while process.poll() is None:
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                memory = max(memory, sum(each.memory_info().rss for each in family))
            time.sleep(0.5)
        if process.returncode:
            sys.exit(f"This failed: {words}")
        result = json.loads(Path(out, "results.json").read_text(encoding="utf-8"))
    figures = {key: result["matches"][0][key] for key in ("games", "win_rate", "low", "high")}
    return {"steps": result["steps"], "seconds": result["seconds"], "memory": memory, **figures}


def strength(results: Any) -> Table:
    table = [["Game", "Trainer", "Minutes", "Steps", "Wins against `greedy` (each seed)"]]
    for key, seeds in sorted(results.items(), key=lambda item: item[0].split("|")[1:3]):
        trainer, game, trade, minutes, options = key.split("|")
        if all(key != entry.key for entry in PARTS["speed"]):
            rates = [each["win_rate"] for each in seeds.values()]
            steps = statistics.mean(each["steps"] for each in seeds.values())
            wins = f"{statistics.mean(rates):.1%} ({', '.join(f'{100 * x:.1f}' for x in rates)})"
            name = f"`{game}`" + ", no trade" * (trade == "False")
            table.append([name, _named(trainer, options), minutes, f"{steps / 1e6:.1f}M", wins])
    return table


def speed(results: Any) -> Table:
    table = [["Trainer", "Thousand steps/s (each seed)", "x release 0.1.0", "Memory"]]
    rates = {entry: speeds(entry, results) for entry in PARTS["speed"]}
    [release] = (statistics.median(rates[entry]) for entry in rates if entry.trainer == RELEASE)
    for entry, each in rates.items():
        median, seeds = statistics.median(each), ", ".join(f"{x / 1000:.1f}" for x in each)
        memory = max(seed["memory"] for seed in results[entry.key].values())
        figures = f"{median / 1000:.1f} ({seeds})", f"{median / release:.2f}"
        table.append([_named(entry.trainer, entry.options), *figures, f"{memory / 1e9:.1f} GB"])
    return table


def _named(trainer: str, options: str) -> str:
    return f"{trainer} `{options}`".replace("` `", " ") if options else trainer


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="*", choices=PARTS, default=PARTS)
    parser.add_argument("--seeds", type=int, default=3, help="of each entry")
    parser.add_argument("--minutes", type=float, help="another budget for these parts")
    parser.add_argument("--release", type=Path, help="a checkout of the release that you have")
    parser.add_argument("--fresh", action="store_true", help="first forget all saved runs")
    parser.add_argument("--publish", action="store_true", help="rewrite the tables in the docs")
    arguments = parser.parse_args()
    kept = FILE.exists() and not arguments.fresh
    results = json.loads(FILE.read_text(encoding="utf-8")) if kept else {}
    compiled = set()
    for part in ("speed", *arguments.parts):
        # The entries take turns, since a shared host has slow spells.
        for seed, entry in product(range(arguments.seeds), PARTS[part]):
            if arguments.minutes and part != "speed":
                entry = entry._replace(minutes=arguments.minutes)
            if str(seed) in results.get(entry.key, {}):
                continue
            source = arguments.release or release_checkout() if entry.trainer == RELEASE else ROOT
            if entry not in compiled:  # Not on the clock.
                run(entry, seed, source, ("steps", _WARM_UP_STEPS), 2)
                compiled.add(entry)
            games = 2 if part == "speed" else MATCH_GAMES
            figures = run(entry, seed, source, budget_of(entry, results), games)
            results.setdefault(entry.key, {})[str(seed)] = figures
            write_atomically(FILE, json.dumps(results, indent=1) + "\n")

    tables = {"strength": strength(results), "speed": speed(results)}
    for title, table in tables.items():
        show(title, table)
    if arguments.publish:
        publish(DOCS / "training-results.md", tables)


if __name__ == "__main__":
    main()
