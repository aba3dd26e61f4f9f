"""What the results of matches and of tournaments have in common."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from planets_agents._evaluation.matches.statistics import AdjustedRate, Estimate
from planets_agents.reports.provenance import small_print, versions
from planets_agents.reports.table import Report, Table, interval, percent
from planets_env import Ruleset
from planets_env.utils.exact import with_exact


@dataclass(frozen=True)
class Summary(Report):
    """Some games under one ruleset.

    Attributes:
        deals: How many different deals the games had.
        truncated: How many games ran out of rounds. Nobody wins those.
        turn_order: The win rate of whoever moved first, second and so on.
        critic: By whose values the win rates were adjusted for luck, if they were.
    """

    ruleset: Ruleset
    seed: int
    games: int
    deals: int
    truncated: int
    mean_turns: float
    turn_order: tuple[Estimate, ...]
    critic: str | None = field(default=None, kw_only=True)

    def _as_dict(self, kind: str, agents: Sequence[dict[str, Any]]) -> dict[str, Any]:
        document = {
            "games": self.games,
            "truncated": self.truncated,
            "mean_turns": self.mean_turns,
            "agents": list(agents),
            "deals": self.deals,
            "turn_order": [place.named("win_rate") for place in self.turn_order],
            **({"critic": self.critic} if self.critic else {}),
            "game": self.ruleset.id,
            "rules": self.ruleset.rules,
            "seed": self.seed,
            "versions": versions(),
            "format": f"planets-{kind}",
            "version": 2,
        }
        return with_exact(document)

    def notes(self) -> list[str]:
        return [
            f"Games: {self.games:,}. Deals: {self.deals:,}. Truncated: {self.truncated:,}. "
            f"Mean turns: {self.mean_turns:.1f}. Seed: {self.seed}.",
            *critic_notes(self.critic),
        ]

    def small_print(self) -> list[str]:
        return small_print(self.ruleset)


def with_adjusted(table: Table, rates: Sequence[AdjustedRate | None]) -> Table:
    """Add each row's adjusted win rate, if all have one."""
    cells = [[percent(each.win_rate), interval(each.low, each.high)] for each in rates if each]
    if len(cells) < len(rates):
        return table
    rows = [[*row, *more] for row, more in zip(table.rows, cells, strict=True)]
    return table._replace(columns=[*table.columns, "Adjusted", "Its 95% interval"], rows=rows)


def critic_notes(critic: str | None) -> list[str]:
    return [f"Adjusted for luck by the critic of {critic}."] if critic else []
