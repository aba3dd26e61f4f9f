"""What `balance` found."""

import os
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from planets_agents._evaluation.balance.plot import save_plot
from planets_agents._evaluation.matches.outcomes import Outcomes
from planets_agents._evaluation.matches.statistics import Estimate, Z, estimate_rate
from planets_agents._evaluation.matches.summary import turn_order_table
from planets_agents.reports.provenance import describe_game, origin, result_document, small_print
from planets_agents.reports.table import Report, Table, percent
from planets_env import Ruleset
from planets_env.kit import Array

PERCENTILES = (5, 50, 95)


@dataclass(frozen=True)
class BalanceResult(Report):
    """How a game plays with one agent in every seat. `outcomes` has every game.

    Attributes:
        turns: The mean number of player turns in a game, with its 95% interval.
        truncated: How many games ran out of rounds.
        forfeits: How many ended because the agent failed.
        turn_order: The share of the win of whoever moved first, second and so on.
        actions: How often each kind of action is played in a game, by all seats together.
    """

    ruleset: Ruleset
    agent: str
    seed: int
    games: int
    turns: Estimate
    truncated: int
    forfeits: int
    turn_order: tuple[Estimate, ...]
    actions: Mapping[str, float]
    outcomes: Outcomes = field(repr=False, compare=False)

    @classmethod
    def of(
        cls, ruleset: Ruleset, agent: str, seed: int, outcomes: Outcomes, played: Mapping[int, int]
    ) -> Self:
        """Summarize games, given how often each action id was played in them."""
        totals = Counter[str]()
        for action, kind in enumerate(_kinds(ruleset.action_names)):
            totals[kind] += played.get(action, 0)
        return cls(
            ruleset=ruleset,
            agent=agent,
            seed=seed,
            games=outcomes.games,
            turns=_estimate_mean(outcomes.turns),
            truncated=outcomes.truncated,
            forfeits=int(outcomes.forfeits().sum()),
            turn_order=tuple(estimate_rate(place) for place in outcomes.shares_by_place().T),
            actions={kind: total / outcomes.games for kind, total in totals.items()},
            outcomes=outcomes,
        )

    @property
    def turn_percentiles(self) -> dict[int, int]:
        """The turns within which 5%, 50% and 95% of the games ended."""
        turns = np.percentile(self.outcomes.turns, PERCENTILES, method="inverted_cdf")
        return dict(zip(PERCENTILES, map(int, turns), strict=True))

    def plot(self, path: str | os.PathLike[str]) -> None:
        """Draw the lengths, the turn order and the actions into a `.png`, `.svg` or `.pdf` file."""
        save_plot(self, path)

    def to_dict(self) -> dict[str, Any]:
        """What `planets balance --json` prints."""
        figures = {
            "games": self.games,
            "truncated": self.truncated,
            "forfeits": self.forfeits,
            "turns": self.turns.named("mean")
            | {f"p{share}": turns for share, turns in self.turn_percentiles.items()},
            "turn_order": [place.named("win_rate") for place in self.turn_order],
            "actions_per_game": dict(self.actions),
            "agent": self.agent,
        }
        return result_document("balance", figures, self.ruleset, self.seed)

    def figures(self) -> list[dict[str, Any]]:
        rows: list[tuple[str, tuple[float | None, ...]]] = [
            ("mean_turns", self.turns),
            ("truncated", estimate_rate(self.outcomes.winners == 0)),
            *((f"win_rate_{place}", rate) for place, rate in enumerate(self.turn_order, 1)),
            *((f"per_game:{kind}", (times, None, None)) for kind, times in self.actions.items()),
        ]
        run = {"games": self.games, "agent": self.agent} | origin(self.ruleset, self.seed)
        return [
            {"figure": name, "value": value, "low": low, "high": high} | run
            for name, (value, low, high) in rows
        ]

    def tables(self) -> list[Table]:
        total = sum(self.actions.values()) or 1
        actions = [[kind, f"{n:.2f}", percent(n / total)] for kind, n in self.actions.items()]
        return [
            turn_order_table(describe_game(self.ruleset), "Turn order", self.turn_order),
            Table("Actions of all seats", ["Kind", "Per game", "Share"], actions),
        ]

    def notes(self) -> list[str]:
        (mean, low, high), (short, median, long) = self.turns, self.turn_percentiles.values()
        return [
            f"Turns: mean {mean:.1f} (95% interval {low:.1f} to {high:.1f}), median {median}; "
            f"nine games in ten take {short} to {long}.",
            f"Games: {self.games:,}. Truncated: {self.truncated:,}. "
            f"Agent: {self.agent}. Seed: {self.seed}.",
            *([f"Games that ended in a forfeit: {self.forfeits:,}."] if self.forfeits else []),
        ]

    def small_print(self) -> list[str]:
        return small_print(self.ruleset)


def _kinds(action_names: Sequence[str]) -> list[str]:
    """Each action without its target. What follows `play:` is a card, and no target."""
    return [name if name.startswith("play:") else name.partition(":")[0] for name in action_names]


def _estimate_mean(values: Array) -> Estimate:
    mean = float(np.mean(values))
    margin = Z * float(np.std(values)) / max(len(values) - 1, 1) ** 0.5
    return Estimate(mean, mean - margin, mean + margin)
