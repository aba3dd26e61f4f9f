"""The folder of a match's records, from which it can resume."""

import logging
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from planets_agents._evaluation.matches.lineup import Lineup
from planets_agents._evaluation.matches.overlapping import play_overlapping
from planets_agents._evaluation.matches.schedule import Schedule
from planets_agents.digests import check_known
from planets_env import InvalidInput, Record
from planets_env.utils.checks import Model, Whole, validated
from planets_env.utils.files import check_writable

_DIFFERENCES = {"ruleset": "other rules", "seed": "another seed", "agents": "other agents"}


class _Notes(Model):
    replies: list[dict[str, Whole]]


@dataclass(frozen=True)
class RecordFolder:
    """It has each game under its number in the match."""

    path: Path

    def file(self, number: int) -> Path:
        return self.path / f"game-{number:06}.json"

    @property
    def games(self) -> int:
        return sum(1 for _ in self.path.glob("game-*.json"))

    def check(self, resume: bool) -> None:
        if os.path.lexists(self.path) and not self.path.is_dir():
            raise InvalidInput(f"{self.path}: is not a folder.")
        if self.games and not resume:
            raise InvalidInput(f"{self.path}: holds records already. Choose another, or resume.")
        check_writable(self.file(0))

    def complete(self, lineup: Lineup, schedule: Schedule, first: int) -> list[Record]:
        """A schedule's games, numbered from `first`. Missing ones are played and saved at once."""
        rows = range(len(schedule.seated))
        files = [self.file(first + row) for row in rows]
        records = {r: _load(files[r], lineup, schedule, r) for r in rows if files[r].exists()}
        for row, record in play_overlapping(lineup, schedule, sorted({*rows} - {*records})):
            record.save(files[row])
            records[row] = record
        return [records[row] for row in rows]


def _load(file: Path, lineup: Lineup, schedule: Schedule, row: int) -> Record:
    record, planned = Record.load(file), lineup.record(schedule, row, ())
    for part, words in _DIFFERENCES.items():
        if getattr(record, part) != getattr(planned, part):
            raise InvalidInput(f"{file}: is from a match with {words}, so this one cannot resume.")
    check_known(planned.agents or (), planned.notes["agent_digests"])
    if record.notes.get("agent_digests") != planned.notes["agent_digests"]:
        raise InvalidInput(
            f"{file}: is from agents with other weights or code, so this match cannot resume."
        )
    if not record.replay().done:
        raise InvalidInput(f"{file}: is not a finished game. Delete it to have it played again.")
    if lineup.concurrency:
        notes = validated(_Notes, {"replies": record.notes.get("replies")}, str(file))
        if len(notes.replies) != record.ruleset.players:
            raise InvalidInput(f"{file}: its notes must have replies for each seat.")
    return record


@contextmanager
def keeping_games(folder: RecordFolder | None, seed: int) -> Iterator[RecordFolder]:
    """Say how to resume if the match stops. Without a folder, one is kept only in that case."""
    kept = folder or RecordFolder(Path(tempfile.mkdtemp(prefix="planets-match-")))
    try:
        yield kept
    except BaseException:
        if kept.games:
            logging.getLogger(__name__).warning(
                "The %d finished games are in %s. To play the rest, repeat the match with seed %d, "
                "that folder as `records`, and `resume`.",
                *(kept.games, kept.path, seed),
            )
        elif folder is None:
            shutil.rmtree(kept.path)
        raise
    if folder is None:
        shutil.rmtree(kept.path)
