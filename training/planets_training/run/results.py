"""What a finished run reports."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from planets_agents.reports.table import Report, Table, interval, percent
from planets_training.run.logs import Evaluation


@dataclass(frozen=True)
class RunResult(Report):
    """The work that a run did, and its final matches.

    Attributes:
        steps: The learner's own decisions in self-play.
        seconds, cpu_seconds: The time of the warm start, the training and its regular matches.
        matches: The policy in one seat against an opponent in all others.
        curve: The regular matches.
    """

    game: str
    algorithm: str
    seed: int
    steps: int
    seconds: float
    cpu_seconds: float
    matches: Sequence[Evaluation]
    curve: Sequence[Evaluation]

    def tables(self) -> list[Table]:
        columns = ["Trained policy against", "Players", "Games", "Win rate", "95% interval"]
        if any(match.regret for match in self.matches):
            columns += ["Regret", "Its 95% interval"]
        rows = []
        for match in self.matches:
            row = [*_lineup(match), percent(match.win_rate), interval(match.low, match.high)]
            if match.regret:
                mean, low, high = match.regret
                row += [f"{mean:.5f}", f"{low:.5f} to {high:.5f}"]
            rows.append(row)
        return [Table(f"{self.game}, {self.algorithm}, seed {self.seed}", columns, rows)]

    def notes(self) -> list[str]:
        return [
            f"Seed {self.seed} trained for {self.steps:,} steps in {self.seconds / 60:.1f} minutes "
            f"({self.cpu_seconds / 60:.1f} of CPU time)."
        ]

    def to_dict(self) -> dict[str, Any]:
        """What `results.json` holds."""
        clocks = {"steps", "seconds", "cpu_seconds"}
        rows = [{k: x for k, x in row.columns().items() if k not in clocks} for row in self.matches]
        return {key: x for key, x in vars(self).items() if key != "curve"} | {"matches": rows}


@dataclass(frozen=True)
class SeedsResult(Report):
    """The same run from several seeds."""

    runs: Sequence[RunResult]

    def tables(self) -> list[Table]:
        seeds = [f"Seed {run.seed}" for run in self.runs]
        rows = []
        for matches in zip(*(run.matches for run in self.runs), strict=True):
            rates = [match.win_rate for match in matches]
            rows.append([*_lineup(matches[0]), *map(percent, [*rates, fmean(rates)])])
        columns = ["Trained policy against", "Players", "Games each", *seeds, "Mean"]
        return [Table(self.runs[0].game, columns, rows)]

    def notes(self) -> list[str]:
        return [note for run in self.runs for note in run.notes()]

    def to_dict(self) -> dict[str, Any]:
        return {"runs": [run.to_dict() for run in self.runs]}


def _lineup(match: Evaluation) -> list[str]:
    return [match.label, str(match.players), f"{match.games:,}"]
