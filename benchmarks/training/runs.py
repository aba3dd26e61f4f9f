"""Each published training's command, and how its figures are gathered."""

import csv
import json
import shlex
import subprocess
import sys
from pathlib import Path
from typing import Any

import planets_env as pe
from benchmarks.saved_matches import ADVANCED, HAGGLING, MISSION, SIMPLE
from planets_agents import match
from planets_env.utils.files import write_atomically
from planets_training.run import folder as files

RESULTS = Path(__file__).parents[1] / "results" / "training"
RUNS = Path("runs", "published")
GAMES = SIMPLE, ADVANCED, MISSION
MATCH_GAMES = 20_000

_PIRATE_BASELINE = (
    "--opponent greedy --set evaluation.every_steps=1000000 --set evaluation.games=4000 "
    "--set evaluation.final_games=20000"
)
COMMANDS = {
    "baseline": {
        SIMPLE: f"{SIMPLE} --steps 10000000 --rule 'players=[2,3,4]' {_PIRATE_BASELINE}",
        ADVANCED: f"{ADVANCED} --steps 15000000 --rule 'players=[2,3,4]' {_PIRATE_BASELINE}",
        MISSION: (
            f"{MISSION} --steps 32000000 --rule 'players=[2,2,2,3,4,4,5,6]' --warm-start greedy "
            "--opponent greedy --set evaluation.games=2000"
        ),
    },
    "baseline-v1": {
        game: f"{game} --config benchmarks/training/baseline-v1/{game}.toml" for game in GAMES
    },
    "baseline-v2": {
        game: f"{game} --config benchmarks/training/baseline-v2/{game}.toml"
        for game in (HAGGLING, MISSION)
    },
}


def saved(kind: str, game: str) -> Any:
    return json.loads((RESULTS / f"{kind}-{game}.json").read_text(encoding="utf-8"))


def repeat(kind: str, game: str, resume: bool) -> None:
    """Run a training, or with `resume` finish one that was begun, and save its figures."""
    folder, words = RUNS / f"{kind}-{game}", COMMANDS[kind][game]
    if kind == "baseline":
        words += " --set version=1"
    how = "--resume" if resume and (folder / files.MANIFEST).exists() else "--overwrite"
    program = Path(sys.executable).with_name("planets-train")
    subprocess.run([program, *shlex.split(words), "--out", folder, how], check=True)

    runs = [_figures(each) for each in sorted(folder.glob("seed-*")) or [folder]]
    result: dict[str, Any] = {"command": f"planets-train {words}", "runs": runs}
    if kind == "baseline":
        counts = sorted({row["players"] for row in runs[0]["matches"]})
        result["against_greedy"] = [
            _against_greedy(game, folder, players, rules)
            for players in counts
            for rules in ([{}, {"max_offers": 0}] if game == MISSION else [{}])
        ]
    write_atomically(RESULTS / f"{kind}-{game}.json", json.dumps(result) + "\n")


def _figures(folder: Path) -> Any:
    with (folder / files.EVALUATIONS).open(encoding="utf-8") as file:
        curve = list(csv.DictReader(file))
    return json.loads((folder / files.RESULTS).read_text(encoding="utf-8")) | {"curve": curve}


def _against_greedy(game: str, policy: pe.AgentSource, players: int, rules: Any) -> Any:
    result = match(game, [policy, *["greedy"] * (players - 1)], MATCH_GAMES, progress=True, **rules)
    own = result.agents[0]
    figures = {"games": result.games, "win_rate": own.win_rate, "low": own.low, "high": own.high}
    return {"players": players, "trade": not rules, **figures}
