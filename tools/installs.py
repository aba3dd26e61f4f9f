"""Install the project as users do, in clean venvs outside the checkout, and try it there.

`wheel` is quick enough for CI. With no arguments, every other way is tried, except `latest-numba`:
its failure means that the cap must stay, not that the project is broken.
"""

import json
import re
import subprocess
import sys
import tempfile
import tomllib
import zipfile
from pathlib import Path
from shutil import which

ROOT = Path(__file__).resolve().parents[1]
CORE_TESTS = [f"tests/{part}" for part in ("games", "core", "engine", "envs", "players", "bots")]
EXTRA_TESTS = {
    "train": ["tests/training"],
    "render": ["tests/drawing", "tests/envs/test_render_modes.py"],
    "play": ["tests/play"],
    "openspiel": ["tests/openspiel"],
    "ray": ["-m", "slow", "tests/matches/test_ray_cluster.py"],
}
TEST_TOOLS = ["pytest", "psutil", "selenium", ROOT / "examples/kuhn_poker", ROOT / "examples/pig"]
PACKAGES = {"planets_env": "", "planets_agents": "agents/", "planets_training": "training/"}


def run(*command, cwd, check=True):
    print("+", *command, flush=True)
    done = subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, text=True)
    if check and done.returncode:
        sys.exit(done.stdout + done.stderr)
    return done


def build(kind, folder):
    run(sys.executable, "-m", "build", f"--{kind}", "--outdir", folder / kind, ROOT, cwd=folder)
    return next((folder / kind).iterdir())


def install(folder, *requirements, python=sys.executable):
    if not (folder / "venv").exists():
        run(python, "-m", "venv", "venv", cwd=folder)
    run(folder / "venv/bin/pip", "install", *requirements, cwd=folder)
    return folder / "venv/bin"


def try_commands(folder, requirement, train):
    commands = install(folder, requirement)
    assert run(commands / "python", "-c", "import torch", cwd=folder, check=False).returncode
    for agent in ("baseline", "baseline-v1"):
        match = ["match", "space_pirates_advanced", agent, "random", "--games", 200, "--json"]
        result = json.loads(run(commands / "planets", *match, cwd=folder).stdout)
        assert result["agents"][0]["low"] > 0.5, result

    training = [commands / "planets-train", "space_pirates", "--steps", 10_000, "--out", "run"]
    refusal = run(*training, cwd=folder, check=False)
    assert refusal.returncode and "[train]" in refusal.stderr and "Traceback" not in refusal.stderr
    if train:
        extra = f"planets-env[train] @ {requirement}"
        install(folder, "--constraint", ROOT / "constraints.txt", extra)
        run(*training, cwd=folder)
        run(commands / "planets", "match", "space_pirates", "run", "random", cwd=folder)


def wheel(folder, train=False):
    built = build("wheel", folder)
    packed = set(zipfile.ZipFile(built).namelist())
    for package, parent in PACKAGES.items():
        tracked = run("git", "ls-files", parent + package, cwd=ROOT).stdout.splitlines()
        assert {name.removeprefix(parent) for name in tracked} <= packed
        assert f"{package}/py.typed" in packed
    try_commands(folder, built.as_uri(), train)


def run_tests(commands, tests):
    print(run(commands / "pytest", "-q", *tests, cwd=ROOT).stdout.splitlines()[-1])


def core_tests(folder, *pins, python=sys.executable):
    run_tests(install(folder, f"{ROOT}[render]", *TEST_TOOLS, *pins, python=python), CORE_TESTS)


def lowest_versions(*extras):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    lists = [project["dependencies"], *(project["optional-dependencies"][name] for name in extras)]
    return [re.sub(r">=([\d.]+).*", r"==\1", needed) for each in lists for needed in each]


def lowest_extras(folder):
    ours = f"{ROOT}[{','.join(EXTRA_TESTS)}]"
    commands = install(folder, ours, *TEST_TOOLS, *lowest_versions(*EXTRA_TESTS))
    for tests in EXTRA_TESTS.values():
        run_tests(commands, tests)


def latest_numba(folder):
    install(folder, f"{ROOT}[render]", *TEST_TOOLS)
    commands = install(folder, "--upgrade", "numba")  # Named alone, it is not held to our cap.
    print(run(commands / "pip", "show", "numba", cwd=folder).stdout.splitlines()[1])
    run_tests(commands, CORE_TESTS)


WAYS = {
    "wheel": wheel,
    "wheel-train": lambda folder: wheel(folder, train=True),
    "sdist": lambda folder: try_commands(folder, build("sdist", folder).as_uri(), train=True),
    "git": lambda folder: try_commands(folder, f"git+file://localhost{ROOT}", train=True),
    "lowest": lambda folder: core_tests(folder, *lowest_versions()),
    "lowest-extras": lowest_extras,
    "python3.13": lambda folder: core_tests(
        folder, python=which("python3.13") or sys.exit("python3.13 is not on the PATH.")
    ),
    "latest-numba": latest_numba,
}

if __name__ == "__main__":
    for way in sys.argv[1:] or list(WAYS)[1:-1]:
        with tempfile.TemporaryDirectory() as outside:
            WAYS[way](Path(outside))
        print(f"{way}: works")
