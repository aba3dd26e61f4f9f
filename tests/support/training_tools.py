"""Small runs and models that the training tests share."""

import csv
import sys
from pathlib import Path

import pytest
import torch

from planets_training import make_config
from planets_training.cli import main

sys.path.append(str(Path(__file__).parents[2] / "examples"))  # For nfsp.py.

NAMES = ["space_pirates", "space_pirates_advanced", "mission_planets"]
SAMPLES = Path(__file__).parents[1] / "training" / "samples"
ROLLOUT = 64
TINY = {
    "num_envs": 8,
    "learner": {"n_steps": 8, "batch_size": 32},
    "evaluation": {"games": 4, "final_games": 4, "every_steps": 4 * ROLLOUT},
    "rules": {"max_rounds": 12},
}
NARROW = {
    "afterstate": {"network": {"trunk": [64, 64, 64]}},
    "lookahead": {"network": {"trunk": [8]}, "learner": {"critic_arch": [8]}},
    "ppo": {"network": {"trunk": [8]}},
    "nfsp:NFSP": {"network": {"trunk": [8]}, "learner": {"reservoir_size": 100, "q_width": 8}},
}
"""Every algorithm, with a small network."""
LEAGUE = {"snapshots": 2, "snapshot_steps": ROLLOUT, "opponents": ["random"]}


def tiny(name="space_pirates", rollouts=3, algorithm="lookahead", **changes):
    budget = {"algorithm": algorithm, "steps": rollouts * ROLLOUT}
    return make_config(name, TINY, NARROW[algorithm], budget, changes)


def flat(module):
    return torch.nn.utils.parameters_to_vector(module.parameters()).detach().cpu()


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
