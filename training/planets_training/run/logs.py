"""What a run has measured so far, and the logger that writes it to CSV and TensorBoard."""

import math
from collections.abc import Mapping, Sequence
from numbers import Integral, Real
from pathlib import Path
from typing import Any

from pydantic import BaseModel
from stable_baselines3.common.logger import KVWriter, Logger, TensorBoardOutputFormat
from torch.utils.tensorboard import SummaryWriter

from planets_agents.reports.formats import as_csv
from planets_env.utils.files import write_atomically
from planets_training.run import folder as names

MOST_ROLLOUTS = 20_000
"""A history that grows beyond this keeps every second row. TensorBoard keeps them all."""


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
    held_out: bool = False
    """Whether it was played under `evaluation.rules`."""
    regret: tuple[float, float, float] | None = None
    """Under `evaluation.regret`: the mean, and the two ends of its interval."""

    def columns(self) -> dict[str, Any]:
        """As a flat row, with the regret only if that was measured."""
        regret = zip(("regret", "regret_low", "regret_high"), self.regret or (), strict=False)
        return self.model_dump(exclude={"regret"}) | dict(regret)

    @property
    def label(self) -> str:
        return f"{self.opponent} (held-out rules)" if self.held_out else self.opponent


class History(BaseModel):
    """The rows of both logs. It is part of a checkpoint, so a resumed run repeats no row."""

    seconds: float = 0.0
    cpu_seconds: float = 0.0
    rollouts: list[dict[str, int | float]] = []
    evaluations: list[Evaluation] = []
    seen: int = 0
    stride: int = 1
    """Of the rows that were `seen`, one in so many is kept."""

    def add_row(self, steps: int, metrics: Mapping[str, int | float]) -> None:
        if self.seen % self.stride == 0:
            clocks = {"seconds": self.seconds, "cpu_seconds": self.cpu_seconds}
            self.rollouts.append({"steps": steps, **clocks, **metrics})
        self.seen += 1
        if len(self.rollouts) > MOST_ROLLOUTS:
            self.rollouts, self.stride = self.rollouts[::2], 2 * self.stride

    def write_csv(self, folder: Path) -> None:
        _write_csv(folder / names.PROGRESS, self.rollouts)
        _write_csv(folder / names.EVALUATIONS, [row.columns() for row in self.evaluations])


class _HistoryFormat(KVWriter):
    """Keeps the numbers of each dump as a row. The history has clocks of its own."""

    def __init__(self, history: History) -> None:
        self._history = history

    def write(self, key_values: dict[str, Any], key_excluded: Any, step: int = 0) -> None:
        metrics: dict[str, int | float] = {}
        for key, value in key_values.items():
            is_wanted = "csv" not in key_excluded[key] and not key.startswith("time/")
            if is_wanted and isinstance(value, Real) and math.isfinite(value):
                number = int(value) if isinstance(value, Integral) else float(value)
                metrics[key.removeprefix("train/")] = number
        if metrics:
            self._history.add_row(step, metrics)

    def close(self) -> None:
        pass


class _BoardFormat(TensorBoardOutputFormat):
    """Hides what a broken run logged after its last checkpoint."""

    def __init__(self, folder: Path, steps: int) -> None:
        self.writer = SummaryWriter(folder, purge_step=steps + 1 if steps else 0)
        self._is_closed = False


def open_logger(folder: Path, history: History, steps: int) -> Logger:
    """The model's logger in a run that has done so many steps."""
    with names.writing(board := folder / names.TENSORBOARD):
        return Logger(str(folder), [_HistoryFormat(history), _BoardFormat(board, steps)])


def _write_csv(path: Path, rows: Sequence[Mapping[str, Any]]) -> None:
    short = [{k: float(f"{v:.6g}") if type(v) is float else v for k, v in r.items()} for r in rows]
    write_atomically(path, as_csv(short))
