"""The result of the benchmark, which is also its file format."""

import json
import os
from operator import not_
from typing import Annotated, Any, Literal, Self

from pydantic import Field

from planets_agents._evaluation.matches.statistics import AdjustedRate
from planets_agents._evaluation.matches.summary import critic_notes, with_adjusted
from planets_agents.reports.provenance import spell_versions
from planets_agents.reports.table import Report, Table, interval, percent
from planets_env.utils.checks import Model, Whole, validated
from planets_env.utils.files import parse_json, read_text

Rate = Annotated[float, Field(ge=0, le=1, strict=True)]


class SectionResult(Model):
    """How the agent fared in one of the suite's matches."""

    game: str
    players: Whole
    rules: dict[str, Any]
    opponent: str
    games: Whole
    win_rate: Rate
    low: Rate
    high: Rate
    mean_score: float
    truncated: Whole
    forfeits: Whole
    adjusted: AdjustedRate | None = Field(None, exclude_if=not_)

    def to_row(self) -> dict[str, Any]:
        """Its figures, with nothing nested."""
        row = self.model_dump(exclude={"adjusted"}) | {"rules": json.dumps(self.rules)}
        return row | (self.adjusted.columns() if self.adjusted else {})

    @property
    def labels(self) -> tuple[str, str]:
        rules = [
            f"held-out {key}s" if isinstance(value, dict) else f"{key}={json.dumps(value)}"
            for key, value in sorted(self.rules.items())
        ]
        return ", ".join([self.game, *rules]), f"{self.players - 1} {self.opponent}"


class BenchmarkResult(Model, Report):
    """One agent's results in a suite.

    Attributes:
        identity: The agent's version, or the hash of its weights or code.
        scale: How many times the standard number of games was played.
        refused: Why the agent would not play some of the suite's matches.
        critic: By whose values the sections' `adjusted` rates were taken, if they have any.
    """

    format: Literal["planets-benchmark"] = "planets-benchmark"
    version: Literal[1] = 1
    suite: str
    agent: str
    identity: str | None
    seed: Whole
    scale: Whole
    sections: Annotated[tuple[SectionResult, ...], Field(min_length=1)]
    refused: tuple[str, ...]
    versions: dict[str, str]
    critic: str | None = Field(None, exclude_if=not_)

    __str__ = Report.__str__

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Read a `.json` file that `save` wrote."""
        return validated(cls, parse_json(read_text(path), str(path)), str(path))

    def to_dict(self) -> dict[str, Any]:
        """What `planets benchmark --json` prints."""
        return self.model_dump(mode="json")

    def figures(self) -> list[dict[str, Any]]:
        shared = self.model_dump(include={"suite", "agent", "identity", "seed", "critic"})
        shared["versions"] = spell_versions(self.versions)
        return [section.to_row() | shared for section in self.sections]

    def tables(self) -> list[Table]:
        rows = [
            [*s.labels, f"{s.games:,}", percent(s.win_rate), interval(s.low, s.high)]
            for s in self.sections
        ]
        columns = ["Game", "Opponents", "Games", "Win rate", "95% interval"]
        table = Table(f"Benchmark {self.suite}: {self.agent}", columns, rows, labels=2)
        table = with_adjusted(table, [s.adjusted for s in self.sections])
        table = table.with_counts("Truncated", [s.truncated for s in self.sections])
        return [table.with_counts("Forfeits", [s.forfeits for s in self.sections])]

    def notes(self) -> list[str]:
        games = sum(section.games for section in self.sections)
        truncated = sum(section.truncated for section in self.sections)
        counts = f"Games: {games:,}. Truncated: {truncated:,}. Scale: {self.scale}."
        refusals = (f"Not played: {reason}" for reason in self.refused)
        return [counts, *critic_notes(self.critic), *refusals]

    def small_print(self) -> list[str]:
        agent = f"Agent: {self.identity or self.agent}. Benchmark seed: {self.seed}."
        return [agent, f"Versions: {spell_versions(self.versions)}."]
