"""Time what users run first, from the start of a process to its end: cold, then from the cache."""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.tables import Table, show

_FIRST_STEP = """
import planets_env as pe
env = pe.env({!r})
env.reset(seed=0)
env.step(int(env.last()[0]["action_mask"].argmax()))
"""
_PROGRAMS = {
    "planets": "from planets_agents.cli import main; main()",
    "planets-train": "from planets_training.cli import main; main()",
}
_BRIEFLY = "--steps 1 --out run --overwrite --set evaluation.games=2 --set evaluation.final_games=2"
_COMMANDS = {
    "planets match mission_planets greedy random": "--games 20",
    "planets match mission_planets-v1 baseline-v1 greedy-v1": "--games 20",
    "planets match space_pirates_advanced baseline-v1 greedy": "--games 20",
    "planets play mission_planets": "--terminal --seed 0",
    "planets-train mission_planets": _BRIEFLY,
}


def _runs() -> dict[str, list[str]]:
    """What follows `python -c`, by the name of its row."""
    runs = {
        f"An AEC step of `{name}`": [_FIRST_STEP.format(name)]
        for name in ("space_pirates", "mission_planets")
    }
    for command, options in _COMMANDS.items():
        program, *arguments = f"{command} {options}".split()
        runs[f"`{command}`"] = [_PROGRAMS[program], *arguments]
    return runs


def _seconds(command: list[str], folder: str) -> float:
    environment = os.environ | {"NUMBA_CACHE_DIR": folder}
    environment.pop("PYTHONDONTWRITEBYTECODE", None)  # An installed package has its bytecode.
    start = time.perf_counter()
    ended = subprocess.run(
        command, env=environment, cwd=folder, input="", capture_output=True, text=True, check=False
    )
    if ended.returncode:
        raise RuntimeError(f"{command} failed:\n{ended.stderr}")
    return time.perf_counter() - start


def start_up_table(python: str = sys.executable) -> Table:
    """Each row begins with an empty cache of its own."""
    table = [["", "Cold", "From the cache"]]
    with tempfile.TemporaryDirectory() as folder:  # Python's bytecode, and the files' first read.
        _seconds([python, "-c", "import planets_agents.cli, planets_training.cli"], folder)
    for name, arguments in _runs().items():
        with tempfile.TemporaryDirectory() as folder:
            times = [_seconds([python, "-c", *arguments], folder) for _ in range(2)]
        table.append([name, *(f"{seconds:.1f} s" for seconds in times)])
    return table


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--python", type=Path, default=sys.executable, help="of another install")
    show("start-up", start_up_table(str(parser.parse_args().python.absolute())))
