"""The file in which a tournament keeps its games as it goes."""

import json
import logging
import time
from pathlib import Path
from typing import Literal

import numpy as np
import safetensors
import safetensors.numpy

from planets_agents._evaluation.matches.outcomes import Outcomes
from planets_agents._evaluation.tournaments.plan import Plan
from planets_agents.reports.provenance import fingerprint
from planets_env import InvalidInput
from planets_env.kit import Array
from planets_env.utils.checks import Model, validated
from planets_env.utils.exact import same_in_order
from planets_env.utils.files import parse_json, write_atomically

FILE_NAME = "games.safetensors"
_HEADER_KEY = "planets-tournament"
_SECONDS_BETWEEN_SAVES = 1.0
_PLAYING_PER_SAVING = 20
_IN_WORDS = {
    "deals": "number of games",
    "identities": "agents' weights or code",
    "game_code": "game's code",
    "critic": "adjustment for luck",
}


class _Header(Model):
    version: Literal[1]
    plan: Plan
    checksum: str


class Ledger:
    """A tournament's finished games, in the plan's order. Without a folder it saves nothing.

    Unless it is to `resume`, it begins anew, and leaves an earlier file until it has as many games.
    """

    def __init__(self, plan: Plan, folder: Path | None, resume: bool) -> None:
        self._plan = plan
        self._path = None if folder is None else folder / FILE_NAME
        self._parts = [Outcomes.none(plan.players)]
        self._luck = [np.zeros((0, plan.players))] if plan.critic else []
        self._next_save, self._stored_games = 0.0, 0
        if self._path is None or not self._path.exists():
            self.save()  # Find out now if the folder cannot be written.
            return
        columns = _load(self._path, plan, self._columns())
        self._stored_games = len(columns["turns"])
        if resume:
            self._luck = [columns.pop("luck")] if plan.critic else []
            self._parts = [Outcomes(**columns, world=np.zeros(self._stored_games, np.int32))]
        elif 0 < self._stored_games < plan.games:
            logging.getLogger(__name__).warning(
                "%s holds %d games of an unfinished run. They are played again, unless you resume.",
                folder,
                self._stored_games,
            )

    def outcomes(self) -> Outcomes:
        self._parts = [Outcomes.join(self._parts)]
        return self._parts[0]

    def luck(self) -> Array | None:
        """Each seat's luck in each game, if the plan has a critic."""
        return np.concatenate(self._luck)[: self.outcomes().games] if self._luck else None

    def add(self, outcomes: Outcomes, luck: Array | None = None) -> None:
        """Take the next games, and save unless that was done just now."""
        if luck is not None:  # First, so that no game lacks its luck after a Ctrl-C here.
            self._luck.append(luck)
        self._parts.append(outcomes)
        if time.monotonic() >= self._next_save:
            self.save()

    def save(self) -> None:
        if self._path is None or self.outcomes().games < self._stored_games:
            return
        started, columns = time.monotonic(), self._columns()
        header = _Header(version=1, plan=self._plan, checksum=_checksum(columns))
        metadata = {_HEADER_KEY: json.dumps(header.model_dump())}
        write_atomically(self._path, safetensors.numpy.save(columns, metadata))
        took = time.monotonic() - started
        self._next_save = started + max(_SECONDS_BETWEEN_SAVES, _PLAYING_PER_SAVING * took)

    def _columns(self) -> dict[str, Array]:
        columns, luck = self.outcomes()._asdict(), self.luck()
        del columns["world"]  # It follows from the plan.
        return columns if luck is None else columns | {"luck": luck}


def _load(path: Path, plan: Plan, blanks: dict[str, Array]) -> dict[str, Array]:
    damaged = f"{path}: is damaged, or not a tournament's file. Delete its folder to start again"
    try:
        with safetensors.safe_open(path, "numpy") as file:
            text = (file.metadata() or {}).get(_HEADER_KEY, "")
            stored = set(file.keys())
            columns = {name: file.get_tensor(name) for name in blanks if name in stored}
    except (safetensors.SafetensorError, OSError, TypeError, ValueError) as error:
        raise InvalidInput(f"{damaged} ({error}).") from None
    header = validated(_Header, parse_json(text, damaged), str(path))
    before = dict(header.plan)
    if changed := [key for key, value in plan if not same_in_order(before[key], value)]:
        what = _IN_WORDS.get(changed[0], changed[0])
        raise InvalidInput(
            f"{path.parent}: holds a tournament that differs in its {what}. Choose another folder."
        )
    if header.checksum != _checksum(columns) or not _fits(columns, blanks, plan):
        raise InvalidInput(f"{damaged}.")
    return columns


def _fits(columns: dict[str, Array], blanks: dict[str, Array], plan: Plan) -> bool:
    if columns.keys() != blanks.keys():
        return False
    games = columns["turns"].size
    return (
        games <= plan.games
        and games % plan.players == 0
        and all(
            (column.dtype, column.shape) == (blank.dtype, (games, *blank.shape[1:]))
            for column, blank in zip(columns.values(), blanks.values(), strict=True)
        )
    )


def _checksum(columns: dict[str, Array]) -> str:
    return fingerprint(b"".join(column.tobytes() for column in columns.values()))
