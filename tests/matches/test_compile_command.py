"""`planets compile`."""

import os
import subprocess
import sys

import pytest

from planets_agents.cli import main


def test_nothing_is_left_to_compile_for_envs_and_matches(tmp_path):
    def run(*arguments):
        settings = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
        command = [sys.executable, *arguments]
        return subprocess.run(command, env=settings, capture_output=True, text=True, check=True)

    compiled = run("-m", "planets_agents.cli", "compile", "kuhn_poker", "kuhn_poker-v0")
    assert compiled.stdout == "kuhn_poker-v0 is compiled, with random, search.\n"
    assert "compiling" in compiled.stderr
    usual = """
import planets_env as pe, planets_agents
planets_agents.match("kuhn_poker", ["search", "random"], games=4)
env = pe.gym_env("kuhn_poker", opponents="random")
env.step(int(env.reset(seed=0)[1]["action_mask"].argmax()))
env = pe.env("kuhn_poker")
env.reset(seed=0)
env.step(int(env.last()[0]["action_mask"].argmax()))
"""
    assert "compiling" not in run("-c", usual).stderr


def test_an_unknown_game_is_refused_before_anything_compiles(capsys):
    with pytest.raises(SystemExit, match="1"):
        main(["compile", "space_pirates", "space_pilots"])
    assert capsys.readouterr().err.startswith("Error: Unknown game 'space_pilots'")
