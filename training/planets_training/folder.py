"""A run's folder: what is in it, and who may write there."""

import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any, Literal

from filelock import FileLock, Timeout

from planets_agents._evaluation.reports.provenance import versions
from planets_agents.policies.files import POLICY_FILE
from planets_env import InvalidInput
from planets_env._util.checks import Model, validated
from planets_env._util.files import read_document, write_atomically
from planets_training.config import Config

MANIFEST = "manifest.json"
CHECKPOINT = "checkpoint.safetensors"
PROGRESS = "progress.csv"
EVALUATIONS = "evaluations.csv"
CURVE = "curve.png"
RESULTS = "results.json"
TENSORBOARD = "tensorboard"
_LOCK = ".lock"
_OWN = (CHECKPOINT, POLICY_FILE, PROGRESS, EVALUATIONS, CURVE, RESULTS, TENSORBOARD, MANIFEST)
_DRAFTS = ".*.part.*"


class Manifest(Model):
    """How a run was made. `seeds` counts the runs in the folders `seed-<n>`, if it has those."""

    format: Literal["planets-run"] = "planets-run"
    version: Literal[1] = 1
    config: Config
    seeds: int | None = None
    versions: dict[str, str]


def read_manifest(folder: Path) -> Manifest:
    """The manifest of a run that was begun."""
    if not (folder / MANIFEST).is_file():
        raise InvalidInput(f"{folder}: there is no run to resume: it has no {MANIFEST}.")
    return validated(Manifest, read_document(folder / MANIFEST), str(folder / MANIFEST))


def seed_folder(folder: Path, seed: int) -> Path:
    return folder / f"seed-{seed}"


@contextmanager
def claim(
    folder: Path, config: Config, resume: bool, overwrite: bool, seeds: int | None = None
) -> Iterator[None]:
    """Hold a folder for one run, whose manifest is there from then on."""
    if resume and overwrite:
        raise InvalidInput("Choose one of --resume and --overwrite.")
    if resume:
        _check_same_run(folder, read_manifest(folder), config, seeds)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        used = any(path.name != _LOCK for path in folder.iterdir())
        if used and not resume and not overwrite:
            raise InvalidInput(
                f"{folder} is not empty. Pass --resume to go on with its run, --overwrite to "
                "replace that, or choose another folder."
            )
        lock = FileLock(folder / _LOCK).acquire(timeout=0)
    except Timeout:
        raise InvalidInput(f"{folder} is in use by a run that is still going.") from None
    except OSError as error:
        raise InvalidInput(f"{folder}: cannot hold a run: {error.strerror}.") from None
    with lock:
        if overwrite:
            _clear(folder)
        if resume:
            for draft in folder.glob(_DRAFTS):  # A killed run may have left one.
                draft.unlink()
        else:
            libraries = {
                name: version(name) for name in ("torch", "sb3-contrib", "stable-baselines3")
            }
            manifest = Manifest(config=config, seeds=seeds, versions=versions() | libraries)
            write_json(folder / MANIFEST, manifest.model_dump(mode="json"))
        yield


def write_json(path: Path, data: Any) -> None:
    write_atomically(path, json.dumps(data, indent=2) + "\n")


def _check_same_run(folder: Path, saved: Manifest, config: Config, seeds: int | None) -> None:
    before = saved.config.model_dump(mode="json") | {"seeds": saved.seeds}
    now = config.model_dump(mode="json") | {"seeds": seeds}
    # These change how the work is done, and not what is asked for.
    free = ("device", "threads", "checkpoint_seconds")
    if changed := [key for key in before if before[key] != now[key] and key not in free]:
        raise InvalidInput(
            f"{folder}: its run was begun with other settings for {', '.join(changed)}. "
            "A resumed run keeps its settings."
        )


def _clear(folder: Path) -> None:
    """Remove what a run writes, and nothing else."""
    for inner in folder.glob(f"seed-*/{MANIFEST}"):
        _clear(inner.parent)
    for path in (folder / name for name in _OWN):
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        elif os.path.lexists(path):
            path.unlink()
