"""The speed of `baseline-v1`, `expert` and the default learner, beside another checkout's.

`--peer` is the Python of that checkout's environment. The two take turns, so run nothing else.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from benchmarks.saved_matches import ADVANCED, HAGGLING, MISSION, NO_TRADE, SIMPLE, Case
from benchmarks.tables import DOCS, Table, publish, show
from planets_agents import match

SETTINGS = [(MISSION, NO_TRADE), (MISSION, {}), (HAGGLING, {}), (SIMPLE, {}), (ADVANCED, {})]
AGENTS = {"baseline-v1": 512, "expert": 16}
"""How many games are played side by side."""
TURNS, STEPS_A_TURN = 12, 10
"""A turn has several steps, as a match has no pause between them in which a core falls asleep."""
SECONDS, SEEDS, GAMES = 30, 3, 40_000
ONE_THREAD = {"OMP_NUM_THREADS": "1"}
_DECIDER = Path(__file__).with_name("timed_decisions.py")
_LEARNER = ["-m", "planets_training", MISSION, "--rule=max_offers=0"]
_AFTERSTATES = "--set=network.kind=afterstate"  # Release 0.1.0 has no --algorithm.
_NO_MATCHES = ["--set", "evaluation.opponents=[]", "--set", "evaluation.final_opponents=[]"]


def environment(limits: dict[str, str]) -> dict[str, str]:
    return {name: x for name, x in os.environ.items() if name not in ONE_THREAD} | limits


@contextmanager
def decider(python: str, limits: dict[str, str]) -> Iterator[Any]:
    """A function that sends a line to `timed_decisions.py`, and gives its seconds and actions."""
    pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([python, "-P", _DECIDER], env=environment(limits), **pipes) as process:

        def ask(request: Any) -> Any:
            print(json.dumps(request), file=process.stdin, flush=True)
            return json.loads(process.stdout.readline())

        yield ask


def decisions_table(peer: str) -> Table:
    """The peer has one thread. Both of ours must choose every action as it does."""
    table = [["Agent", "Game", "Seats", "Decisions/s", "x peer", "On all cores, x peer"]]
    with ExitStack() as stack:
        ways = (peer, ONE_THREAD), (sys.executable, ONE_THREAD), (sys.executable, {})
        askers = [stack.enter_context(decider(*way)) for way in ways]
        for agent, size in AGENTS.items():
            for name, rules in SETTINGS:
                for players in (2, 4):
                    start = {"agent": agent, "name": name, "size": size, "players": players}
                    theirs, one, every = seconds_of(askers, start | rules)
                    cells = f"`{agent}`", Case(name, (), 0, rules).game, str(players)
                    rate = f"{float(f'{size * TURNS * STEPS_A_TURN / one:.2g}'):,.0f}"
                    table.append([*cells, rate, f"{theirs / one:.2f}", f"{theirs / every:.2f}"])
    return table


def seconds_of(askers: list[Any], start: dict[str, Any]) -> list[float]:
    for ask in askers:
        ask(start)
    rounds = [[ask(STEPS_A_TURN) for ask in askers] for _ in range(TURNS)]
    if any(actions != answers[0][1] for answers in rounds for _, actions in answers):
        raise SystemExit(f"The moves differ: {start}")
    return [sum(seconds for seconds, _ in own) for own in zip(*rounds, strict=True)]


def train(python: str, folder: Path, *options: str) -> float:
    """Its steps a second."""
    command = [python, "-P", *_LEARNER, _AFTERSTATES, *_NO_MATCHES, *options, "--out", str(folder)]
    subprocess.run(command, check=True, capture_output=True, env=environment({}))
    result = json.loads((folder / "results.json").read_text(encoding="utf-8"))
    return result["steps"] / result["seconds"]


def win_rate(run: Path, seed: int) -> float:
    """Each seed has deals of its own, so that the mean over seeds evens out their luck too."""
    return match(MISSION, [run, "greedy"], GAMES, seed=1 + seed, **NO_TRADE).agents[0].win_rate


def learner_table(peer: str) -> Table:
    pythons, budget = {"The peer": peer, "This checkout": sys.executable}, str(SECONDS / 60)
    table = [["", "Steps/s", "x peer", "Wins against `greedy` (each seed)"]]
    rates: dict[str, list[float]] = {who: [] for who in pythons}
    with tempfile.TemporaryDirectory() as scratch:
        for who, python in pythons.items():
            train(python, Path(scratch, who), "--steps", "1")  # Compiling is not on the clock.
        for seed in map(str, range(SEEDS)):
            for who, python in pythons.items():
                folder = Path(scratch, who + seed)
                rates[who].append(train(python, folder, "--minutes", budget, "--seed", seed))
        for who in pythons:
            wins = [win_rate(Path(scratch, f"{who}{seed}"), seed) for seed in range(SEEDS)]
            rate = statistics.mean(rates[who])
            speed = f"{rate / 1000:.0f}k", f"{rate / statistics.mean(rates['The peer']):.2f}"
            by_seed = ", ".join(f"{100 * each:.1f}" for each in wins)
            table.append([who, *speed, f"{statistics.mean(wins):.1%} ({by_seed})"])
    return table


def main() -> None:
    makers = {"decisions": decisions_table, "learner": learner_table}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer", required=True, metavar="PYTHON")
    parser.add_argument("--only", nargs="+", choices=makers, default=makers)
    parser.add_argument("--publish", action="store_true", help="rewrite the tables in the docs")
    arguments = parser.parse_args()
    for name in arguments.only:
        show(name, table := makers[name](arguments.peer))
        if arguments.publish:
            publish(DOCS / "performance.md", {name: table})


if __name__ == "__main__":
    main()
