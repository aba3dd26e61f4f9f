"""A run's folder: what is in it, and who may write there."""

import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.metadata import version
from itertools import count, filterfalse, takewhile
from pathlib import Path
from typing import Any, Literal

from filelock import FileLock, Timeout
from pydantic import model_validator

from planets_agents.policies.files import POLICY_FILE
from planets_agents.reports.provenance import versions
from planets_env import InvalidInput
from planets_env.utils.checks import Model, validated
from planets_env.utils.exact import with_exact
from planets_env.utils.files import (
    MAX_DOCUMENT_BYTES,
    check_readable,
    read_document,
    write_atomically,
)
from planets_training.migrations import migrate_config
from planets_training.run.agents import AGENTS, Agents
from planets_training.run.config import Config, find_algorithm
from planets_training.run.tuning import merged, revised

MANIFEST = "manifest.json"
CHECKPOINT = "checkpoint.safetensors"
PROGRESS = "progress.csv"
EVALUATIONS = "evaluations.csv"
CURVE = "curve.png"
RESULTS = "results.json"
TENSORBOARD = "tensorboard"
OVERWRITTEN = "overwritten-run"
"""Where a run waits until the one that replaces it has finished. Later ones add `-2` and so on."""
_LOCK = ".lock"
_OWN = CHECKPOINT, POLICY_FILE, PROGRESS, EVALUATIONS, CURVE, RESULTS, TENSORBOARD, MANIFEST
_DRAFTS = ".*.part.*"
_FREE_ON_RESUME = {"steps", "minutes", "device", "threads", "checkpoint_seconds"}
"""But for the budget, these change how the work is done, and not what is asked for."""


class Manifest(Model):
    """How a run was made. `seeds` counts the runs in the folders `seed-<n>`, if it has those."""

    format: Literal["planets-run"] = "planets-run"
    version: Literal[1, 2, 3] = 3
    config: Config
    seeds: int | None = None
    opponents: tuple[str, ...] = ()
    """The names of the opponents that were given as objects."""
    agents: tuple[tuple[str, str | None], ...] = ()
    """The name and the digest of each agent that it plays with."""
    versions: dict[str, str]

    @model_validator(mode="before")
    @classmethod
    def _migrate(cls, data: Any) -> Any:
        if not isinstance(data, dict) or data.get("version") not in (1, 2):
            return data
        if not isinstance(config := data.get("config"), dict):
            return data
        return data | {"config": merged(migrate_config(config | {"version": data["version"]}))}


def read_manifest(folder: Path) -> Manifest:
    """The manifest of a run that was begun. This imports the algorithm that it names."""
    if not (file := folder / MANIFEST).is_file():
        raise InvalidInput(f"{folder}: there is no run to resume: it has no {MANIFEST}.")
    manifest = validated(Manifest, read_document(file), str(file))
    return manifest.model_copy(update={"config": revised(manifest.config)})


def seed_folder(folder: Path, seed: int) -> Path:
    return folder / f"seed-{seed}"


@contextmanager
def claim(
    folder: Path,
    config: Config,
    agents: Agents,
    resume: bool,
    overwrite: bool,
    seeds: int | None = None,
) -> Iterator[None]:
    """Hold a folder for one run, whose manifest is there from then on.

    A run that is overwritten is removed only when the block ends well. If that fails before its
    first checkpoint, the old run is put back.
    """
    if resume and overwrite:
        raise InvalidInput("Choose one of --resume and --overwrite.")
    libraries = {name: version(name) for name in ("torch", "sb3-contrib", "stable-baselines3")}
    manifest = Manifest(
        config=config,
        seeds=seeds,
        opponents=agents.more_names,
        agents=tuple(agents.digests),
        versions=versions() | libraries,
    )
    saved = read_manifest(folder) if resume else None
    if saved:
        _check_same_run(folder, saved, manifest)
    with _locked(folder, may_be_used=resume or overwrite):
        with writing(folder):
            if overwrite:
                _set_aside(folder)
            for draft in folder.glob(_DRAFTS):  # A killed run may have left one.
                draft.unlink()
            if saved and seeds and _budget(saved.config) != _budget(config):
                for summary in (RESULTS, CURVE):  # The seeds are about to outgrow it.
                    (folder / summary).unlink(missing_ok=True)
        try:
            agents.keep_copies(folder)
            if not saved or _budget(saved.config) != _budget(config) or saved.version < 3:
                write_json(folder / MANIFEST, manifest.model_dump(mode="json"))
            yield
        except BaseException:
            if (waiting := _overwritten(folder)) and not _has_checkpoint(folder):
                _clear(folder)
                _move_run(waiting[-1], folder)
            raise
        with writing(folder):
            for old in reversed(_overwritten(folder)):
                _clear(old)


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turn a failed write into one line."""
    try:
        yield
    except OSError as error:
        raise InvalidInput(f"{path}: cannot be written: {error.strerror}.") from None


def write_json(path: Path, data: Any) -> None:
    text = json.dumps(with_exact(data), indent=2) + "\n"
    if len(text) > MAX_DOCUMENT_BYTES:  # As with thousands of boards.
        text = json.dumps(with_exact(data), separators=(",", ":"))
    check_readable(text, str(path), MAX_DOCUMENT_BYTES)
    write_atomically(path, text)


def _locked(folder: Path, may_be_used: bool) -> Any:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        if not may_be_used and any(path.name != _LOCK for path in folder.iterdir()):
            raise InvalidInput(
                f"{folder} is not empty. Pass --resume to go on with its run, --overwrite to "
                "replace that, or choose another folder."
            )
        return FileLock(folder / _LOCK).acquire(timeout=0)
    except Timeout:
        raise InvalidInput(f"{folder} is in use by a run that is still going.") from None
    except OSError as error:
        raise InvalidInput(f"{folder}: cannot hold a run: {error.strerror}.") from None


def _budget(config: Config) -> tuple[int | None, float | None]:
    return config.steps, config.minutes


def _settings(manifest: Manifest) -> dict[str, Any]:
    """What a resumed run must keep, by dotted keys."""
    config = manifest.config
    policy, _ = find_algorithm(config.algorithm).choose_policy(config.network, config.rulesets[0])
    settings: dict[str, Any] = {"seeds": manifest.seeds, "opponents": manifest.opponents}
    for key, value in config.model_dump(mode="json", exclude=_FREE_ON_RESUME).items():
        is_table = isinstance(value, dict)
        settings |= (
            {f"{key}.{inner}": x for inner, x in value.items()} if is_table else {key: value}
        )
    return settings | {"network.kind": policy}  # The default kind may also be named.


def _check_same_run(folder: Path, saved: Manifest, asked: Manifest) -> None:
    before, now = _settings(saved), _settings(asked)
    if asked.config.device != saved.config.device:
        find_algorithm(asked.config.algorithm).check_device(asked.config.device)
    budgets = _budget(saved.config), _budget(asked.config)
    for unit, old, new in zip(("steps", "minutes"), *budgets, strict=True):
        if old and new and new < old:
            raise InvalidInput(f"{folder}: its budget of {old:,} {unit} can only grow.")
    if changed := [key for key in before | now if before.get(key) != now.get(key)]:
        raise InvalidInput(
            f"{folder}: its run was begun with other settings for {', '.join(changed)}. "
            "A resumed run keeps its settings, but for a larger budget."
        )
    for (name, old_digest), (_, digest) in zip(saved.agents, asked.agents, strict=False):
        if old_digest != digest:
            raise InvalidInput(
                f"{folder}: the agent {name!r} has changed since its run was begun. Restore that "
                "agent, or begin a new run with this one as its --warm-start."
            )


def _has_checkpoint(folder: Path) -> bool:
    return (folder / CHECKPOINT).exists() or any(folder.glob(f"seed-*/{CHECKPOINT}"))


def _own_paths(folder: Path) -> list[Path]:
    """What a run writes, and nothing else."""
    inner = [path for file in folder.glob(f"seed-*/{MANIFEST}") for path in _own_paths(file.parent)]
    copies = folder.glob(f"{AGENTS}/[0-9]*.safetensors")
    return [*inner, *copies, *filter(os.path.lexists, (folder / name for name in _OWN))]


def _waiting_rooms(folder: Path) -> Iterator[Path]:
    yield folder / OVERWRITTEN
    yield from (folder / f"{OVERWRITTEN}-{number}" for number in count(2))


def _overwritten(folder: Path) -> list[Path]:
    """The runs whose replacement has not finished, the oldest first."""
    return list(takewhile(Path.exists, _waiting_rooms(folder)))


def _set_aside(folder: Path) -> None:
    manifest, paths = folder / MANIFEST, _own_paths(folder)
    if paths and not (manifest.is_file() and b"planets-run" in manifest.read_bytes()):
        raise InvalidInput(
            f"{folder}: holds no run, so {paths[0].name} is not ours to overwrite. "
            "Choose another folder."
        )
    if _overwritten(folder) and not _has_checkpoint(folder):
        _clear(folder)  # What a killed run left. The one that it was to replace still waits.
    else:
        _move_run(folder, next(filterfalse(Path.exists, _waiting_rooms(folder))))


def _move_run(source: Path, target: Path) -> None:
    for path in _own_paths(source):
        moved = target / path.relative_to(source)
        moved.parent.mkdir(parents=True, exist_ok=True)
        path.rename(moved)
    _remove_empty_folders(source)


def _clear(folder: Path) -> None:
    for path in _own_paths(folder):
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink()
    _remove_empty_folders(folder)


def _remove_empty_folders(folder: Path) -> None:
    """A folder that is in use holds its lock, and so stays."""
    for path in (*folder.glob(f"seed-*/{AGENTS}"), *folder.glob("seed-*"), folder / AGENTS, folder):
        with suppress(OSError):
            path.rmdir()
