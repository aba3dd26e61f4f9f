"""Keeps the games that a person plays, as they go."""

import os
from itertools import count
from pathlib import Path

from planets_env import InvalidInput, Record


class RecordFolder:
    """Gives each game a new file and rewrites it at every move, so no way of stopping loses it."""

    def __init__(self, folder: Path) -> None:
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InvalidInput(f"{folder}: cannot hold the records: {error.strerror}.") from None
        self._folder = folder
        self._path: Path | None = None
        self._report = ""

    def keep(self, record: Record, finished: bool) -> None:
        """Save the game so far. What cannot be saved is printed by `close`."""
        paths = (self._folder / f"{record.ruleset.name}-{number}.json" for number in count(1))
        path = self._path or next(path for path in paths if not os.path.lexists(path))
        try:
            record.save(path)
        except InvalidInput as error:
            self._report = f"Error: {error} Here is the record:\n{record.to_json()}"
        else:
            self._path = path
            self._report = f"Saved the {'record' if finished else 'unfinished game'} as {path}"

    def close(self) -> None:
        """Say what became of the game. The next one gets another file."""
        report, self._report, self._path = self._report, "", None
        if report:
            print(report, flush=True)
