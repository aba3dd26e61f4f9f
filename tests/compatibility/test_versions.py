"""Each version of a game keeps its options, actions, observations and games."""

from difflib import unified_diff
from itertools import islice

import pytest
from golden_files import golden_files

import planets_env as pe
from planets_env.games import GAMES


@pytest.mark.parametrize("game_id", GAMES)
def test_a_version_matches_its_golden_files(game_id):
    for path, text in golden_files(game_id).items():
        pinned = path.read_text("utf-8").splitlines()
        changes = list(islice(unified_diff(pinned, text.splitlines(), lineterm=""), 30))
        assert not changes, "\n".join([f"{path} differs. See golden_files.py.", *changes])


@pytest.mark.parametrize("name", ["space_pirates", "space_pirates_advanced", "mission_planets"])
def test_a_bare_name_means_version_0(name):
    assert pe.ruleset(name).id == f"{name}-v0"
