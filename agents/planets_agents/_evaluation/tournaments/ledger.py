"""The file in which a tournament keeps its games as it goes."""

import json
import time
from pathlib import Path
from typing import Literal

import safetensors
import safetensors.numpy

from planets_agents._evaluation.matches.outcomes import Outcomes
from planets_agents._evaluation.reports.provenance import fingerprint
from planets_agents._evaluation.tournaments.plan import Plan
from planets_env import InvalidInput
from planets_env._util.checks import Model, validated
from planets_env._util.exact import same_in_order
from planets_env._util.files import parse_json, write_atomically

FILE_NAME = "games.safetensors"
_HEADER_KEY = "planets-tournament"
_SECONDS_BETWEEN_SAVES = 1.0
_PLAYING_PER_SAVING = 20


class _Header(Model):
    version: Literal[1]
    plan: Plan
    checksum: str


class Ledger:
    """A tournament's finished games, in the plan's order. Without a folder it saves nothing."""

    def __init__(self, plan: Plan, folder: Path | None) -> None:
        self._plan = plan
        self._path = None if folder is None else folder / FILE_NAME
        self._parts = [Outcomes.none(plan.players)]
        self._next_save = 0.0
        if self._path is not None and self._path.exists():
            self._parts = [_load(self._path, plan)]
        else:
            self.save()  # Find out now if the folder cannot be written.

    def outcomes(self) -> Outcomes:
        self._parts = [Outcomes.join(self._parts)]
        return self._parts[0]

    def add(self, outcomes: Outcomes) -> None:
        """Take the next games, and save unless that was done just now."""
        self._parts.append(outcomes)
        if time.monotonic() >= self._next_save:
            self.save()

    def save(self) -> None:
        if self._path is None:
            return
        started, outcomes = time.monotonic(), self.outcomes()
        header = _Header(version=1, plan=self._plan, checksum=_checksum(outcomes))
        metadata = {_HEADER_KEY: json.dumps(header.model_dump())}
        write_atomically(self._path, safetensors.numpy.save(outcomes._asdict(), metadata))
        took = time.monotonic() - started
        self._next_save = started + max(_SECONDS_BETWEEN_SAVES, _PLAYING_PER_SAVING * took)


def _load(path: Path, plan: Plan) -> Outcomes:
    damaged = f"{path}: is damaged, or not a tournament's file. Delete its folder to start again"
    try:
        with safetensors.safe_open(path, "numpy") as file:
            text = (file.metadata() or {}).get(_HEADER_KEY, "")
            outcomes = Outcomes(*map(file.get_tensor, Outcomes._fields))
    except (safetensors.SafetensorError, OSError, TypeError, ValueError) as error:
        raise InvalidInput(f"{damaged} ({error}).") from None
    header = validated(_Header, parse_json(text, damaged), str(path))
    before = dict(header.plan)
    if changed := [key for key, value in plan if not same_in_order(before[key], value)]:
        plain = {"deals": "number of games", "identities": "agents' weights or code"}
        what = plain.get(changed[0], changed[0])
        raise InvalidInput(
            f"{path.parent}: holds a tournament that differs in its {what}. Choose another folder."
        )
    if header.checksum != _checksum(outcomes) or not _fits(outcomes, plan):
        raise InvalidInput(f"{damaged}.")
    return outcomes


def _fits(outcomes: Outcomes, plan: Plan) -> bool:
    games = outcomes.turns.size
    return (
        games <= plan.games
        and games % plan.players == 0
        and all(
            (column.dtype, column.shape) == (blank.dtype, (games, *blank.shape[1:]))
            for column, blank in zip(outcomes, Outcomes.none(plan.players), strict=True)
        )
    )


def _checksum(outcomes: Outcomes) -> str:
    return fingerprint(b"".join(column.tobytes() for column in outcomes))
