"""What the results of matches and of tournaments have in common."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from planets_agents._evaluation.matches.statistics import AdjustedRate, Estimate
from planets_agents.reports.provenance import result_document, small_print
from planets_agents.reports.table import Report, Table, interval, percent
from planets_env import Ruleset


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
        figures = {
            "games": self.games,
            "truncated": self.truncated,
            "mean_turns": self.mean_turns,
            "agents": list(agents),
            "deals": self.deals,
            "turn_order": [place.named("win_rate") for place in self.turn_order],
            **({"critic": self.critic} if self.critic else {}),
        }
        return result_document(kind, figures, self.ruleset, self.seed)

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
    cells = [_in_percent(each.estimate) if each else [] for each in rates]
    return table.with_columns(["Adjusted", "Its 95% interval"], cells)


def turn_order_table(title: str, heading: str, rates: Sequence[Estimate]) -> Table:
    rows = [[str(place), *_in_percent(rate)] for place, rate in enumerate(rates, 1)]
    return Table(title, [heading, "Win rate", "95% interval"], rows)


def _in_percent(rate: Estimate) -> list[str]:
    return [percent(rate.value), interval(rate.low, rate.high)]


def critic_notes(critic: str | None) -> list[str]:
    return [f"Adjusted for luck by the critic of {critic}."] if critic else []
