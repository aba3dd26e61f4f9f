"""What a run has measured so far, and its CSV and TensorBoard files."""

import csv
import io
import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from pydantic import BaseModel
from torch.utils.tensorboard import SummaryWriter

from planets_env._util.files import write_atomically
from planets_training import folder as names


class Evaluation(BaseModel):
    """One match against a fixed opponent, with its 95% interval."""

    steps: int
    seconds: float
    cpu_seconds: float
    opponent: str
    players: int
    games: int
    win_rate: float
    low: float
    high: float


class History(BaseModel):
    """The rows of both logs. It is part of a checkpoint, so a resumed run repeats no row."""

    seconds: float = 0.0
    cpu_seconds: float = 0.0
    rollouts: list[dict[str, int | float]] = []
    evaluations: list[Evaluation] = []


class Logs:
    """Adds to a history. TensorBoard gets each row at once, and the CSV files on `flush`."""

    def __init__(self, folder: Path, history: History, steps: int) -> None:
        self.history, self._folder = history, folder
        # What a broken run logged after its last checkpoint is hidden.
        stale = steps + 1 if steps else 0
        self._board: Any = SummaryWriter(folder / names.TENSORBOARD, purge_step=stale)

    def add_rollout(self, steps: int, figures: Mapping[str, float]) -> None:
        finite = {name: value for name, value in figures.items() if math.isfinite(value)}
        clocks = {"seconds": self.history.seconds, "cpu_seconds": self.history.cpu_seconds}
        self.history.rollouts.append({"steps": steps, **clocks, **finite})
        for name, value in finite.items():
            self._board.add_scalar(f"train/{name}", value, steps)

    def add_evaluation(self, row: Evaluation) -> None:
        self.history.evaluations.append(row)
        tag = f"win_rate/{row.opponent} ({row.players} players)"
        self._board.add_scalar(tag, row.win_rate, row.steps)

    def flush(self) -> None:
        _write_csv(self._folder / names.PROGRESS, self.history.rollouts)
        evaluations = [row.model_dump() for row in self.history.evaluations]
        _write_csv(self._folder / names.EVALUATIONS, evaluations)
        self._board.flush()

    def close(self) -> None:
        self._board.close()


def _write_csv(path: Path, rows: Sequence[Mapping[str, Any]]) -> None:
    text = io.StringIO()
    columns = list(dict.fromkeys(name for row in rows for name in row))
    writer = csv.DictWriter(text, columns, lineterminator="\n")
    writer.writeheader()
    for row in rows:
        writer.writerow({k: f"{v:.6g}" if isinstance(v, float) else v for k, v in row.items()})
    write_atomically(path, text.getvalue())
