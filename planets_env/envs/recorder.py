"""Saves the record of each game that an env finishes."""

import os
import warnings
from collections.abc import Mapping, Sequence
from hashlib import blake2b
from pathlib import Path
from typing import Any, TypeAlias

from planets_env.core.game import Game
from planets_env.utils.errors import InvalidInput
from planets_env.utils.files import write_atomically

Folder: TypeAlias = str | os.PathLike[str]


class Recorder:
    """Writes files that sort in the order played. Many envs and runs can share a folder."""

    def __init__(self, folder: Folder) -> None:
        if not isinstance(folder, str | os.PathLike) or folder == "":
            raise InvalidInput(f"record_to must be the path of a folder, not {folder!r}.")
        self._folder = Path(folder).expanduser().absolute()
        self._saved = 0
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
        except (OSError, ValueError) as error:
            cause = getattr(error, "strerror", error)
            raise InvalidInput(f"record_to: cannot make the folder {folder}: {cause}.") from None

    def save(
        self, game: Game, agents: Sequence[str] = (), notes: Mapping[str, Any] | None = None
    ) -> None:
        if game.seed is None:  # It was put there from a position, and so has no record.
            return
        number, self._saved = self._saved, self._saved + 1
        try:
            text = game.record(agents, notes).to_json()
            # Only the very same record can take the name of an earlier one.
            tag = blake2b(text.encode(), digest_size=6).hexdigest()
            write_atomically(self._folder / f"{game.ruleset.name}-{number:06d}-{tag}.json", text)
        except InvalidInput as error:  # The step has happened, and its caller needs the result.
            warnings.warn(f"A record was not saved. {error}", stacklevel=2)
