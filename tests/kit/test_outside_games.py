"""Games that other packages bring, tried in processes of their own."""

import os
import subprocess
import sys

import pytest

import planets_env as pe

ENTRY_POINTS = """
[planets_env.games]
raising-v0 = raising:SPEC
missing-v0 = no_such_module:SPEC
mistyped-v0 = kuhn_poker:RULES
not a name = kuhn_poker:SPEC
space_pirates-v0 = kuhn_poker:SPEC
twin = kuhn_poker:SPEC
"""
USE_THE_PLUGINS = """
import sys, gymnasium, pettingzoo, planets_env as pe
assert not {"raising", "kuhn_poker"} & set(sys.modules), "start-up imports no game"
assert pe.ruleset("space_pirates").action_count > 2
gymnasium.make("planets/twin-v0", opponents="random").reset(seed=0)
pettingzoo.make("aec", "planets/twin-v0").reset(seed=0)
for name in ("raising", "missing", "mistyped"):
    try:
        pe.Game(name)
    except pe.InvalidInput as error:
        print(error)
"""
VARIANT = """
from dataclasses import replace
from planets_env.games.space_pirates.spec import ENGINE, SIMPLE
from planets_env.kit import rule
from house_rules import bonus

ours = ENGINE.rules.expose

@rule
def expose(state, seat, out):
    ours(state, seat, out)
    out[0] += bonus()

SPEC = replace(SIMPLE, engine=replace(ENGINE, rules=ENGINE.rules._replace(expose=expose)))
"""
HOUSE_RULES = """
from planets_env.kit import rule

@rule
def bonus():
    return {}
"""
EXPOSE = """
import numpy as np, planets_env as pe
pe.register_game("variant-v0", "variant:SPEC")
for ruleset in map(pe.ruleset, ["space_pirates", "variant"]):
    out = np.zeros(ruleset.engine.secrets.size, np.int8)
    ruleset.kernels.expose(ruleset.blank_game(0), 0, out)
    print(out[0])
"""


def run(code, folder, **settings):
    environment = {k: v for k, v in os.environ.items() if not k.startswith("NUMBA_")} | settings
    command = [sys.executable, "-W", "error", "-c", code]
    ran = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr
    return ran.stdout.splitlines(), ran.stderr


def test_broken_plugins_harm_no_other_game(tmp_path):
    (metadata := tmp_path / "plugin-1.0.dist-info").mkdir()
    (metadata / "METADATA").write_text("Metadata-Version: 2.1\nName: plugin\nVersion: 1.0\n")
    (metadata / "entry_points.txt").write_text(ENTRY_POINTS)
    (tmp_path / "raising.py").write_text("1 / 0")
    (raising, missing, mistyped), notices = run(USE_THE_PLUGINS, tmp_path, NUMBA_DISABLE_JIT="1")
    assert "'raising:SPEC': ZeroDivisionError" in raising
    assert "No module named 'no_such_module'" in missing
    assert "that is a Rules, not a GameSpec" in mistyped
    assert "not 'not a name-v0'" in notices
    assert "'space_pirates-v0' is registered already" in notices


@pytest.mark.parametrize(("game_id", "spec"), [(3, "a:b"), ("odd-v0", 3), ("kuhn_poker-v0", "a:b")])
def test_a_refused_registration_changes_nothing(game_id, spec):
    before = pe.game_ids()
    with pytest.raises(pe.InvalidInput):
        pe.register_game(game_id, spec)
    assert pe.game_ids() == before


def test_an_edited_variant_of_our_rules_never_runs_stale_code(tmp_path):
    (tmp_path / "variant.py").write_text(VARIANT)
    for bonus, compiles in [(1, True), (1, False), (41, True)]:
        (tmp_path / "house_rules.py").write_text(HOUSE_RULES.format(bonus))
        printed, notices = run(EXPOSE, tmp_path, NUMBA_CACHE_DIR=str(tmp_path / "cache"))
        assert (printed, "compiling" in notices) == (["0", str(bonus)], compiles)
