import json
import subprocess
import sys
from importlib.util import find_spec

import loopback
import pytest
from match_agents import HERE, PLANETS, save_policy

pytestmark = pytest.mark.slow

GAME = "space_pirates"
BOT = """
import os, pathlib, time
from my_helper import dice

class Bot:
    games = 0

    def reset(self, seat, seed):
        self.dice = dice(seed)
        self.games += 1
        if node := os.environ.get("NODE"):
            marks = pathlib.Path(os.environ["MARKS"])
            (marks / node).touch()
            assert not list((marks / "desk").iterdir())
            if node == "doomed" and self.games > 30:  # One job is done, and one is under way.
                (marks / "stalled").touch()
                time.sleep(600)
            if node == "head" and not (marks / "stalled").exists():  # Leave it some work.
                time.sleep(0.2)

    def act(self, view):
        return self.dice.choice(view.legal_actions())
"""


@pytest.fixture
def isolated():
    """Runs a command with no network but loopback."""
    if find_spec("ray") is None:
        pytest.skip("needs the ray extra")
    if reason := loopback.why_unavailable():
        pytest.skip(reason)

    def run(*command):
        line = [sys.executable, loopback.__file__, *map(str, command)]
        return subprocess.run(line, capture_output=True, text=True, timeout=900)

    return run


def test_two_nodes_with_one_killed_give_the_local_result(isolated, tmp_path):
    (files := tmp_path / "files").mkdir()
    (tmp_path / "desk").mkdir()
    (files / "my_bot.py").write_text(BOT)
    (files / "my_helper.py").write_text("import random\ndef dice(s): return random.Random(s)\n")
    save_policy(files / "mine.safetensors", GAME, seed=0)
    line = f"tournament {GAME} greedy mine.safetensors my_bot:Bot --games 600 --json".split()
    local = subprocess.run(
        [*PLANETS, *line, "--out", "local"], cwd=files, capture_output=True, check=True
    )

    ran = isolated(sys.executable, HERE / "ray_scenario.py", tmp_path, *line, "--out", "remote")
    assert ran.returncode == 0, ran.stderr
    assert all((tmp_path / mark).exists() for mark in ("head", "doomed", "stalled"))
    assert json.loads((tmp_path / "result.json").read_text()) == json.loads(local.stdout)
    games = [(files / out / "games.safetensors").read_bytes() for out in ("local", "remote")]
    assert games[0] == games[1]


@pytest.mark.parametrize("address", ["127.0.0.1:6379", "local", ""])
def test_an_address_without_a_cluster_is_refused(isolated, address):
    ran = isolated(*PLANETS, "match", GAME, "greedy", "random", "--ray", address)
    assert ran.returncode == 1
    assert ran.stderr.splitlines()[-1].startswith("Error: Cannot reach a Ray cluster")


def test_seeds_trained_on_a_cluster_equal_the_local_ones(isolated, tmp_path):
    script = """
import sys, ray
from planets_training import make_config, train_seeds
few = {"games": 4, "final_games": 4}
config = make_config("space_pirates", steps=512, num_envs=16, evaluation=few)
ray.init(num_cpus=1, include_dashboard=False, object_store_memory=100 * 2**20)
train_seeds(config, sys.argv[1], 2, ray="auto")
train_seeds(config, sys.argv[2], 2)
"""
    folders = tmp_path / "remote", tmp_path / "local"
    ran = isolated(sys.executable, "-c", script, *folders)
    assert ran.returncode == 0, ran.stderr
    remote, local = (
        [(folder / f"seed-{seed}" / "policy.safetensors").read_bytes() for seed in (0, 1)]
        for folder in folders
    )
    assert remote == local and remote[0] != remote[1]
