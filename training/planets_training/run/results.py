"""What a finished run reports."""

from collections.abc import Sequence
from dataclasses import dataclass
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
        rows = [
            [
                m.label,
                str(m.players),
                f"{m.games:,}",
                percent(m.win_rate),
                interval(m.low, m.high),
            ]
            for m in self.matches
        ]
        if any(match.regret for match in self.matches):
            columns += ["Regret", "Its 95% interval"]
        for row, match in zip(rows, self.matches, strict=True):
            if match.regret:
                mean, low, high = match.regret
                row += [f"{mean:.5f}", f"{low:.5f} to {high:.5f}"]
        return [Table(f"{self.game}, {self.algorithm}, seed {self.seed}", columns, rows)]

    def notes(self) -> list[str]:
        return [
            f"Seed {self.seed} trained for {self.steps:,} steps in {self.seconds / 60:.1f} minutes "
            f"({self.cpu_seconds / 60:.1f} of CPU time)."
        ]

    def to_dict(self) -> dict[str, Any]:
        """What `results.json` holds."""
        clocks = {"steps", "seconds", "cpu_seconds"}
        return {
            "game": self.game,
            "algorithm": self.algorithm,
            "seed": self.seed,
            "steps": self.steps,
            "seconds": self.seconds,
            "cpu_seconds": self.cpu_seconds,
            "matches": [
                {key: x for key, x in row.columns().items() if key not in clocks}
                for row in self.matches
            ],
        }


@dataclass(frozen=True)
class SeedsResult(Report):
    """The same run from several seeds."""

    runs: Sequence[RunResult]

    def tables(self) -> list[Table]:
        seeds = [f"Seed {run.seed}" for run in self.runs]
        rows = []
        for matches in zip(*(run.matches for run in self.runs), strict=True):
            first, rates = matches[0], [match.win_rate for match in matches]
            cells = map(percent, [*rates, sum(rates) / len(rates)])
            rows.append([first.label, str(first.players), f"{first.games:,}", *cells])
        columns = ["Trained policy against", "Players", "Games each", *seeds, "Mean"]
        return [Table(self.runs[0].game, columns, rows)]

    def notes(self) -> list[str]:
        return [note for run in self.runs for note in run.notes()]

    def to_dict(self) -> dict[str, Any]:
        return {"runs": [run.to_dict() for run in self.runs]}
