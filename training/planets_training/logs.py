"""What a run has measured so far, and its CSV and TensorBoard files."""

import io
import math
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from pydantic import BaseModel
from tensorboard.compat.proto.event_pb2 import Event, SessionLog
from tensorboard.compat.proto.summary_pb2 import Summary
from tensorboard.summary.writer.record_writer import RecordWriter

from planets_agents.reports.formats import as_csv
from planets_env.utils.files import write_atomically
from planets_training import folder as names

MOST_ROLLOUTS = 20_000
"""A history that grows beyond this keeps every second row. TensorBoard keeps them all."""
_SENT_EVERY_SECONDS = 5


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

    @property
    def label(self) -> str:
        return self.opponent + " (held-out rules)" * self.held_out


class History(BaseModel):
    """The rows of both logs. It is part of a checkpoint, so a resumed run repeats no row."""

    seconds: float = 0.0
    cpu_seconds: float = 0.0
    rollouts: list[dict[str, int | float]] = []
    evaluations: list[Evaluation] = []
    seen: int = 0
    stride: int = 1
    """Of the rollouts that were `seen`, one in so many has a row."""


class Logs:
    """Adds to a history. TensorBoard gets the rows within seconds, and the CSV files on `flush`."""

    def __init__(self, folder: Path, history: History, steps: int) -> None:
        self.history, self._folder = history, folder
        # TensorBoard's own writer works in a thread, where a full disk ends in tracebacks.
        self._board = folder / names.TENSORBOARD / f"events.out.tfevents.{time.time_ns()}"
        self._unsent, self._sent_at = io.BytesIO(), time.monotonic()
        self._tell(file_version="brain.Event:2")
        # What a broken run logged after its last checkpoint is hidden.
        self._tell(step=steps + 1 if steps else 0, session_log=SessionLog(status=SessionLog.START))

    def add_rollout(self, steps: int, figures: Mapping[str, float]) -> None:
        history = self.history
        finite = {name: value for name, value in figures.items() if math.isfinite(value)}
        if history.seen % history.stride == 0:
            clocks = {"seconds": history.seconds, "cpu_seconds": history.cpu_seconds}
            history.rollouts.append({"steps": steps, **clocks, **finite})
        history.seen += 1
        if len(history.rollouts) > MOST_ROLLOUTS:
            history.rollouts, history.stride = history.rollouts[::2], 2 * history.stride
        self._add_scalars(steps, {k if "/" in k else f"train/{k}": v for k, v in finite.items()})

    def add_evaluation(self, row: Evaluation) -> None:
        self.history.evaluations.append(row)
        self._add_scalars(
            row.steps, {f"win_rate/{row.label} ({row.players} players)": row.win_rate}
        )

    def flush(self) -> None:
        _write_csv(self._folder / names.PROGRESS, self.history.rollouts)
        evaluations = [row.model_dump() for row in self.history.evaluations]
        _write_csv(self._folder / names.EVALUATIONS, evaluations)
        self._send()

    def _add_scalars(self, steps: int, scalars: Mapping[str, float]) -> None:
        values = [Summary.Value(tag=tag, simple_value=value) for tag, value in scalars.items()]
        self._tell(step=steps, summary=Summary(value=values))
        if time.monotonic() - self._sent_at > _SENT_EVERY_SECONDS:
            self._send()

    def _tell(self, **event: Any) -> None:
        RecordWriter(self._unsent).write(Event(wall_time=time.time(), **event).SerializeToString())

    def _send(self) -> None:
        with names.writing(self._board):
            self._board.parent.mkdir(exist_ok=True)
            with self._board.open("ab") as file:
                file.write(self._unsent.getvalue())
        self._unsent, self._sent_at = io.BytesIO(), time.monotonic()


def _write_csv(path: Path, rows: Sequence[Mapping[str, Any]]) -> None:
    short = [{k: float(f"{v:.6g}") if type(v) is float else v for k, v in r.items()} for r in rows]
    write_atomically(path, as_csv(short))
