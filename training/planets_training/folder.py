"""A run's folder: what is in it, and who may write there."""

import json
import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any, Literal

from filelock import FileLock, Timeout
from pydantic import model_validator

from planets_agents.policies.files import POLICY_FILE
from planets_agents.reports.provenance import versions
from planets_env import InvalidInput
from planets_env.utils.checks import Model, validated
from planets_env.utils.exact import with_exact
from planets_env.utils.files import read_document, write_atomically
from planets_training.config import Config, revised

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
    version: Literal[1, 2] = 2
    config: Config
    seeds: int | None = None
    opponents: tuple[str, ...] = ()
    """The names of the opponents that were given as objects."""
    versions: dict[str, str]

    @model_validator(mode="before")
    @classmethod
    def _migrate(cls, data: Any) -> Any:
        """A run of version 1 goes on as it began: with PPO and Adam, and meeting no live self."""
        if not isinstance(data, dict) or data.get("version") != 1:
            return data
        saved = validated(Config, data.get("config"), "config")
        config = revised(saved, {**data["config"], "version": 1})
        return {**data, "version": 2, "config": config}


def read_manifest(folder: Path) -> Manifest:
    """The manifest of a run that was begun."""
    if not (folder / MANIFEST).is_file():
        raise InvalidInput(f"{folder}: there is no run to resume: it has no {MANIFEST}.")
    return validated(Manifest, read_document(folder / MANIFEST), str(folder / MANIFEST))


def seed_folder(folder: Path, seed: int) -> Path:
    return folder / f"seed-{seed}"


@contextmanager
def claim(
    folder: Path,
    config: Config,
    resume: bool,
    overwrite: bool,
    seeds: int | None = None,
    opponents: Sequence[str] = (),
) -> Iterator[None]:
    """Hold a folder for one run, whose manifest is there from then on."""
    if resume and overwrite:
        raise InvalidInput("Choose one of --resume and --overwrite.")
    libraries = {name: version(name) for name in ("torch", "sb3-contrib", "stable-baselines3")}
    manifest = Manifest(
        config=config, seeds=seeds, opponents=tuple(opponents), versions=versions() | libraries
    )
    saved = read_manifest(folder) if resume else None
    if saved:
        _check_same_run(folder, saved, manifest)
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
        with writing(folder):
            if overwrite:
                _clear(folder)
            for draft in folder.glob(_DRAFTS) if resume else ():  # A killed run may have left one.
                draft.unlink()
        if not saved or _budget(saved.config) != _budget(config):
            write_json(folder / MANIFEST, manifest.model_dump(mode="json"))
        yield


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turn a failed write into one line."""
    try:
        yield
    except OSError as error:
        raise InvalidInput(f"{path}: cannot be written: {error.strerror}.") from None


def write_json(path: Path, data: Any) -> None:
    write_atomically(path, json.dumps(with_exact(data), indent=2) + "\n")


def _budget(config: Config) -> tuple[int | None, float | None]:
    return config.steps, config.minutes


def _check_same_run(folder: Path, saved: Manifest, asked: Manifest) -> None:
    before, now = (
        each.config.model_dump(mode="json") | {"seeds": each.seeds, "opponents": each.opponents}
        for each in (saved, asked)
    )
    budgets = _budget(saved.config), _budget(asked.config)
    for unit, old, new in zip(("steps", "minutes"), *budgets, strict=True):
        if old and new and new < old:
            raise InvalidInput(f"{folder}: its budget of {old:,} {unit} can only grow.")
    # But for the budget, these change how the work is done, and not what is asked for.
    free = ("steps", "minutes", "device", "threads", "checkpoint_seconds")
    if changed := [key for key in before if before[key] != now[key] and key not in free]:
        raise InvalidInput(
            f"{folder}: its run was begun with other settings for {', '.join(changed)}. "
            "A resumed run keeps its settings, but for a larger budget."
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
