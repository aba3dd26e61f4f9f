"""Run each training example for a few updates, and Gymnasium's video recorder.

Libraries whose pins conflict get a virtual environment each, which is kept for the next run.
"""

import argparse
import math
import os
import re
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
TORCH = "torch==2.13.0"
UPDATES = 2
NO_NAMESPACE = 77
PACKAGES = {
    "ppo": [],
    "torchrl": [str(ROOT), TORCH, "torchrl==0.15.0"],
    "tianshou": [str(ROOT), TORCH, "tianshou==2.1.0"],
    "rllib": [str(ROOT), TORCH, "ray[rllib]==2.61.0"],
    "video": [f"{ROOT}[render]", "moviepy==2.2.1", "pytest"],
}


def python_with(packages, folder):
    """The interpreter of an environment with these packages, built unless it is up to date."""
    if not packages:
        return sys.executable
    python, stamp = folder / "bin" / "python", folder / "packages.txt"
    wanted = "\n".join([*packages, (ROOT / "pyproject.toml").read_text("utf-8")])
    if not stamp.exists() or stamp.read_text("utf-8") != wanted:
        venv.create(folder, with_pip=True, symlinks=True)
        pip = [python, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
        subprocess.run([*pip, *packages], check=True)
        stamp.write_text(wanted, "utf-8")
    return python


def command_for(name, python, game, script):
    if name == "video":
        tests = ROOT / "tests" / "envs" / "test_render_modes.py"
        return [python, "-m", "pytest", "-q", "--noconftest", "-m", "slow", tests]
    # Ray looks up outside addresses as it starts.
    fence = [sys.executable, ROOT / "tests" / "support" / "loopback.py"] if name == "rllib" else []
    return [*fence, python, script, "--game", game, "--updates", str(UPDATES)]


def fault_in_training(output):
    """An illegal action ends an example with an error, so what is left to check is learning."""
    losses = [float(loss) for loss in re.findall(r"^update \d+: loss (\S+)$", output, re.M)]
    if len(losses) != UPDATES or not all(map(math.isfinite, losses)):
        return f"the losses were {losses}"
    before = output.partition("Untrained:")[2].partition("update 1:")[0]
    after = output.partition("Trained:")[2]
    if "Games: 200" not in after or before.strip() in after:
        return "training did not change how the policy plays"
    return None


def verdict_on(name, folder, game, script):
    try:
        python = python_with(PACKAGES[name], folder / name)
    except subprocess.CalledProcessError:
        return "FAILED: its packages could not be installed"
    sources = os.pathsep.join(str(ROOT / part) for part in ("", "agents", "training"))
    with tempfile.TemporaryDirectory() as home:  # Ray writes to the home folder.
        run = subprocess.run(
            command_for(name, python, game, script),
            env={**os.environ, "PYTHONPATH": sources, "HOME": home},
            capture_output=True,
            text=True,
        )
    print(run.stdout, end="")
    if run.returncode == NO_NAMESPACE:
        return run.stderr.strip()
    if run.returncode:
        return f"FAILED with exit code {run.returncode}\n{run.stderr}"
    fault = None if name == "video" else fault_in_training(run.stdout)
    return f"FAILED: {fault}" if fault else "passed"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=PACKAGES, default=list(PACKAGES))
    parser.add_argument("--game", default="space_pirates")
    parser.add_argument("--venvs", type=Path, default=Path.home() / ".cache/planets-env/venvs")
    arguments = parser.parse_args()
    failures = 0
    for name in arguments.only:
        scripts = (ROOT / "examples" / f"{way}_{name}.py" for way in ("train", "self_play"))
        for script in [script for script in scripts if script.exists()] or [None]:
            verdict = verdict_on(name, arguments.venvs.resolve(), arguments.game, script)
            print(f"== {script.name if script else name}: {verdict}\n", flush=True)
            failures += verdict.startswith("FAILED")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
