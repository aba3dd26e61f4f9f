"""The compiled-code cache, tried on a copy of the package in processes of its own."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

import planets_env
from planets_env.core.engine._numba.fingerprints import fingerprint
from planets_env.kit import derive

PACKAGE = Path(planets_env.__file__).parent
NOTICE = "planets-env: compiling"
DERIVE = "from planets_env.kit import derive_each; print(derive_each([1], 2)[0])"
DEAL = """
import planets_env as pe
game = pe.Game("space_pirates")
assert pe.__file__.startswith(sys.path[0])
print(game.turns)
"""


@pytest.fixture
def install(tmp_path):
    ignore = shutil.ignore_patterns("*.nb[cr]", "*.ptx", ".*")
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
    racers = [finish(process) for process in [start(install) for _ in range(2)]]
    assert {out for out, _ in racers} == {"1"}
    assert max(notices for _, notices in racers) == 1
    compiled = {path.name.split(".")[2] for path in install.rglob("*.nbc")}
    assert compiled == {"start"}, "dealing a game must compile nothing else"
    loads_the_compiler = DEAL + "print('numba.np.arraymath' in sys.modules)"
    assert finish(start(install, loads_the_compiler)) == ("1\nFalse", 0)

    callee = install / "planets_env" / "core" / "engine" / "state.py"
    callee.write_text(callee.read_text().replace("state.turns += 1", "state.turns += 41"))
    assert finish(start(install)) == ("41", 1)


def test_a_damaged_or_unwritable_cache_costs_only_a_compilation(install):
    full_disk = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (99, 99))\n"
    expected, errors = start(install, full_disk + DERIVE, PYTHONDONTWRITEBYTECODE="1").communicate()
    assert int(expected) == derive(1, 2)
    assert errors.count("not cached") == 1 and "Traceback" not in errors
    assert "compiling" in start(install, DERIVE).communicate()[1]

    (cached,) = install.rglob("*.nbc")
    whole = cached.read_bytes()
    cached.write_bytes(whole[: len(whole) // 2])
    assert start(install, DERIVE).communicate()[0] == expected
    assert start(install, DERIVE).communicate() == (expected, "")


RULES = """
import numpy as np
from planets_env.kit import Code, Struct, ints, rule

LIMIT, TABLE, UNUSED = 3, np.array([1, 2]), 0

class Color(Code):
    RED = 1

class State(Struct):
    count: int = ints(high=100)

@rule
def callee(state, bonus=7):
    return state.count + LIMIT + TABLE[0] + Color.RED + bonus

def build(factor):
    return lambda row: factor * callee(State(row))

entry = build(5)
"""


@pytest.mark.parametrize(
    ("old", "new", "matters"),
    [
        ("= 3,", "= 4,", True),
        ("[1, 2]", "[1, 3]", True),
        ("RED = 1", "RED = 2", True),
        ("high=100", "high=1000", True),
        ("bonus=7", "bonus=8", True),
        ("+ bonus", "- bonus", True),
        ("build(5)", "build(6)", True),
        ("), 0", "), 1", False),
        ("@rule", "# A remark.\n@rule", False),
    ],
)
def test_the_cache_key_follows_all_that_a_kernel_reaches_and_nothing_else(old, new, matters):
    def key(source):
        exec(source, namespace := {"__name__": "my_game"})
        return fingerprint(namespace["entry"])

    assert old in RULES
    assert (key(RULES.replace(old, new)) != key(RULES)) == matters


@pytest.mark.parametrize("home_is_writable", [True, False])
def test_an_install_that_cannot_be_written_to_works(install, tmp_path, home_is_writable):
    # A file in the place of each cache folder stops root as well, which permissions would not.
    for source in list(install.rglob("__init__.py")):
        shutil.rmtree(source.parent / "__pycache__", ignore_errors=True)
        (source.parent / "__pycache__").touch()
    home = tmp_path / "home"
    home.mkdir() if home_is_writable else home.touch()
    settings = {"HOME": str(home), "XDG_CACHE_HOME": str(home / "cache")}
    assert finish(start(install, DERIVE, **settings)) == (str(derive(1, 2)), 1)
    assert not list(install.rglob("*.nbc"))
    if home_is_writable:
        assert finish(start(install, DERIVE, **settings)) == (str(derive(1, 2)), 0)


@pytest.mark.parametrize("home_is_writable", [True, False])
def test_a_cache_that_was_filled_ahead_is_read_where_it_cannot_be_written(
    install, tmp_path, home_is_writable
):
    expected, errors = start(install, DERIVE).communicate()
    assert "compiling" in errors
    # Numba tries a folder with a temporary file, and permissions would not stop root.
    read_only = f"""
import tempfile
def refuse(dir, usual=tempfile.TemporaryFile):
    return usual(dir=dir if {home_is_writable} and "site" not in dir.split("/") else __file__)
__file__, tempfile.TemporaryFile = sys.executable, refuse
"""
    home = {"XDG_CACHE_HOME": str(tmp_path / "cache")}
    assert start(install, read_only + DERIVE, **home).communicate() == (expected, "")


def test_a_terminal_shows_what_is_compiling_below_a_running_bar(install):
    code = """
import gc
from planets_env.kit import derive_each
from planets_env.utils.progress import progress_bar
with progress_bar("games", 7):
    derive_each([1], 2)
print(gc.isenabled())
"""
    out, errors = start(install, code, FORCE_COLOR="1", TERM="xterm").communicate()
    assert out == "True\n"
    assert re.search(r"games.*\n.*/3.* compiling derive_each", errors)


forks = pytest.mark.skipif(sys.platform != "linux", reason="only there does a command fork")
SIDE_BY_SIDE = """
import os, pathlib, sys, time, psutil
from numba.core import event
from planets_env.kit import expect, kernel, rule
from planets_env.utils.forking import allow_forks

@rule
def twice(number):
    return 2 * number

def first(number):
    return twice(number) + 1

def second(number):
    return twice(number) + 2

class Log(event.Listener):
    def on_start(self, compilation):
        with open("compiled", "a") as log:
            name = compilation.data["dispatcher"].py_func.__name__
            print(name, "here" if os.getpid() == original else "elsewhere", file=log)
        time.sleep(0.2 * (name == "twice"))  # So that the other process asks for it meanwhile.

    def on_end(self, compilation):
        pass

event.register("numba:compile", Log())
first, second, original = kernel(first, "test"), kernel(second, "test"), os.getpid()
os.sched_getaffinity = lambda _: {0, 1}
"""


def run_side_by_side(folder, code):
    (folder / "script.py").write_text(SIDE_BY_SIDE + code)
    (folder / "compiled").write_text("")
    settings = {"cwd": folder, "env": os.environ | {"NUMBA_CACHE_DIR": str(folder / "cache")}}
    ended = subprocess.run(
        [sys.executable, "script.py"], stdout=subprocess.PIPE, timeout=60, **settings
    )
    return ended.stdout.decode().split(), sorted((folder / "compiled").read_text().splitlines())


@forks
def test_a_command_compiles_expected_kernels_side_by_side_and_nothing_twice(tmp_path):
    code = """
import sys
allow_forks()
expect(second, lambda: (print("noise"), pathlib.Path("forked").touch(), second(0)))
print(first(5), second(5))
assert "scipy.linalg" not in sys.modules
import scipy.linalg.cython_blas
print("whole")
"""
    out, (first, second, twice) = run_side_by_side(tmp_path, code)
    assert out == ["11", "12", "whole"]
    assert (first, second, twice.split()[0]) == ("first here", "second elsewhere", "twice")

    (tmp_path / "forked").unlink()
    assert run_side_by_side(tmp_path, code) == (out, [])
    assert not (tmp_path / "forked").exists()


@forks
@pytest.mark.parametrize("setup", ["", "allow_forks()"], ids=["no command", "the helper fails"])
def test_a_process_compiles_for_itself_what_no_helper_has(tmp_path, setup):
    code = f"""{setup}
expect(second, lambda: (pathlib.Path("forked").touch(), os._exit(1)))
print(first(5), second(5))
"""
    compiled = ["first here", "second here", "twice here"]
    assert run_side_by_side(tmp_path, code) == (["11", "12"], compiled)
    assert (tmp_path / "forked").exists() == bool(setup)


@forks
def test_a_helper_that_hangs_holds_no_file_and_is_not_awaited_for_long(tmp_path):
    code = """
import socket
from planets_env.core.engine._numba import compiled_rules, helpers
from planets_env.utils import forking
forking.LONGEST_WAIT = helpers.LONGEST_WAIT = 0.5

def hang():
    compiled_rules._compile = lambda *_: (pathlib.Path("hangs").touch(), time.sleep(100))
    second(0)

allow_forks()
ours, theirs = socket.socketpair()
expect(second, hang)
kernel(lambda: 0, "test")()
while not pathlib.Path("hangs").exists():
    time.sleep(0.01)
ours.close()
print(theirs.recv(1), first(5), second(5), psutil.Process().children())
"""
    assert run_side_by_side(tmp_path, code)[0] == ["b''", "11", "12", "[]"]


@forks
def test_a_helper_can_begin_at_once_and_its_call_may_use_threads(tmp_path):
    code = """
from planets_env.core.engine._numba.helpers import start_helpers
from planets_env.utils.threads import on_threads
allow_forks()
expect(second, lambda: on_threads(lambda: (time.sleep(0.1), second(0))))
first(5)
expect(third := kernel(lambda: 3, "test"), third)
start_helpers()
print([helper.wait(20) for helper in psutil.Process().children()], second(5), third())
"""
    code = "os.environ['OMP_NUM_THREADS'] = '2'" + code
    out, compiled = run_side_by_side(tmp_path, code)
    assert out == ["[0,", "0]", "12", "3"]
    assert {"<lambda> elsewhere", "second elsewhere"} < set(compiled)


@forks
def test_no_helper_compiles_what_it_could_not_keep(tmp_path):
    code = """
from planets_env.core.engine._numba.helpers import start_helpers
os.access = lambda *_: False
allow_forks()
expect(second, lambda: second(0))
start_helpers()
print(first(5), psutil.Process().children())
"""
    assert run_side_by_side(tmp_path, code)[0] == ["11", "[]"]


@forks
def test_a_helper_ends_with_its_command(tmp_path):
    code = """
allow_forks()
expect(second, lambda: time.sleep(100))
print(first(5), psutil.Process().children()[0].pid)
"""
    [result, helper], _ = run_side_by_side(tmp_path, code)
    assert result == "11" and not psutil.pid_exists(int(helper))
