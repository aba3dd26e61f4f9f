"""The compiled-code cache, tried on a copy of the package in processes of its own."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import planets_env

PACKAGE = Path(planets_env.__file__).parent
NOTICE = "planets-env: compiling space_pirates"
DEAL = """
import planets_env as pe
game = pe.Game("space_pirates")
assert pe.__file__.startswith(sys.path[0])
print(game.turns)
"""


@pytest.fixture
def install(tmp_path):
    ignore = shutil.ignore_patterns("__pycache__")
    shutil.copytree(PACKAGE, tmp_path / "site" / "planets_env", ignore=ignore)
    return tmp_path / "site"


def start(install, code=DEAL, **settings):
    environment = {k: v for k, v in os.environ.items() if not k.startswith("NUMBA_")} | settings
    command = [sys.executable, "-c", f"import sys; sys.path.insert(0, {str(install)!r})\n{code}"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen(command, env=environment, cwd=install.parent, **pipes)


def finish(process):
    out, errors = process.communicate(timeout=300)
    assert process.returncode == 0, errors
    return out.strip(), errors.count(NOTICE)


def test_cold_starts_can_race_and_an_edited_callee_is_never_served_from_the_cache(install):
    racers = [finish(process) for process in [start(install) for _ in range(3)]]
    assert {out for out, _ in racers} == {"1"}
    assert max(notices for _, notices in racers) == 1
    assert finish(start(install)) == ("1", 0)
    compiled = {path.name.split(".")[2] for path in install.rglob("*.nbi")}
    assert compiled == {"start"}, "dealing a game must compile nothing else"
    loads_the_compiler = DEAL + "print('numba.np.arraymath' in sys.modules)"
    assert finish(start(install, loads_the_compiler)) == ("1\nFalse", 0)

    callee = install / "planets_env" / "core" / "engine" / "state.py"
    callee.write_text(callee.read_text().replace("state.turns += 1", "state.turns += 41"))
    assert finish(start(install)) == ("41", 1)


def test_the_cache_key_covers_every_file_with_a_rule_or_its_constants(install):
    code = """
import importlib
from pathlib import Path
from planets_env.core import spec
from planets_env.core.engine import compiler
root = Path(sys.path[0], "planets_env")
def keys():
    spec.ENGINE_DIGEST = importlib.reload(compiler).ENGINE_DIGEST
    return [spec.source_digest(game) for game in (root / "games").glob("[a-z]*")]
for path in sorted(root.rglob("*.py")):
    before = keys()
    path.write_bytes(path.read_bytes() + b"#")
    if keys() == before:
        print(path.relative_to(root))
"""
    uncovered = finish(start(install, code))[0].splitlines()
    assert "core/game.py" in uncovered
    assert not [name for name in uncovered if name.startswith("core/engine/") or "/rules/" in name]
    for name in uncovered:
        source = (PACKAGE / name).read_text(encoding="utf-8")
        assert not [mark for mark in ("@rule", "(Code)", " kernel(") if mark in source]


@pytest.mark.parametrize("home_is_writable", [True, False])
def test_an_install_that_cannot_be_written_to_works(install, tmp_path, home_is_writable):
    # A file in the place of each cache folder stops root as well, which permissions would not.
    for source in list(install.rglob("__init__.py")):
        (source.parent / "__pycache__").touch()
    home = tmp_path / "home"
    home.mkdir() if home_is_writable else home.touch()
    settings = {"HOME": str(home), "XDG_CACHE_HOME": str(home / "cache")}
    assert finish(start(install, **settings)) == ("1", 1)
    assert not list(install.rglob("*.nbi"))
    if home_is_writable:
        assert finish(start(install, **settings)) == ("1", 0)
