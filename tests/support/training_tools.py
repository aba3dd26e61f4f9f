"""Small runs and models that the training tests share."""

import csv
from pathlib import Path

import pytest

import planets_env as pe
from planets_training import make_config
from planets_training.cli import main

NAMES = ["space_pirates", "space_pirates_advanced", "mission_planets"]
SAMPLES = Path(__file__).parents[1] / "training" / "samples"
ROLLOUT = 64
TINY = {
    "network": {"trunk": [8], "head": [8]},
    "ppo": {"num_envs": 8, "n_steps": 8, "batch_size": 32},
    "lookahead": {"critic": [8]},
    "warm_start": {"decisions": 300},
    "evaluation": {"games": 4, "final_games": 4, "every_steps": 4 * ROLLOUT},
    "rules": {"max_rounds": 12},
}
LEAGUE = {"past_selves": 2, "snapshot_steps": ROLLOUT, "opponents": ["random"]}
PLAIN_PPO = {"lookahead": {"enabled": False}}


def tiny(name="space_pirates", rollouts=3, **changes):
    return make_config(name, TINY, {"steps": rollouts * ROLLOUT}, changes)


def midgame(name, size=64, steps=30, **rules):
    batch = pe.Batch(name, size, seed=3, **rules)
    for _ in range(steps):
        batch.step(batch.random_actions())
    return batch


def weights(folder):
    return (folder / "policy.safetensors").read_bytes()


def column(path, name):
    with path.open() as file:
        return [row[name] for row in csv.DictReader(file)]


def command(capsys, *words):
    """Run `planets-train`, and return its exit code and what it printed."""
    with pytest.raises(SystemExit) as ending:
        main([str(word) for word in words])
    return ending.value.code, *capsys.readouterr()
