"""The result of a tournament."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import numpy as np

from planets_agents._evaluation.matches.outcomes import Outcomes
from planets_agents._evaluation.matches.statistics import AdjustedRate, Estimate, estimate_rate
from planets_agents._evaluation.matches.summary import Summary, turn_order_table, with_adjusted
from planets_agents._evaluation.tournaments.plan import Plan
from planets_agents._evaluation.tournaments.ratings import rate
from planets_agents._evaluation.tournaments.tally import Tally
from planets_agents.reports.provenance import describe_game, origin
from planets_agents.reports.table import Table, percent
from planets_env import Ruleset
from planets_env.kit import Array


@dataclass(frozen=True)
class Entrant:
    """How one agent fared.

    Attributes:
        identity: Its version, or the hash of its weights or code.
        rating: On the Elo scale, where 400 points more mean odds of ten to one. The mean is 0.
        win_rate: Its mean share of the win, for each seat that it held.
        against: The same in the games in which another agent, by name, was at the table.
        games_against: How many games those were.
        adjusted, adjusted_against: Its win rates with the luck taken out, if that was asked for.
    """

    name: str
    identity: str | None
    rating: Estimate
    win_rate: Estimate
    mean_score: float
    games: int
    forfeits: int
    against: Mapping[str, Estimate]
    games_against: Mapping[str, int]
    adjusted: AdjustedRate | None = None
    adjusted_against: Mapping[str, AdjustedRate] = field(default_factory=dict)

    def to_dict(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "identity": self.identity,
            **self.rating.columns("rating"),
            **self.win_rate.named("win_rate"),
            **_nested(self.adjusted),
            "mean_score": self.mean_score,
            "games": self.games,
            "forfeits": self.forfeits,
            "against": [
                {"name": rival, **rate.named("win_rate"), "games": self.games_against[rival]}
                | _nested(self.adjusted_against.get(rival))
                for rival, rate in self.against.items()
            ],
        }


def _nested(adjusted: AdjustedRate | None) -> dict[str, Any]:
    return {"adjusted": dict(adjusted)} if adjusted else {}


@dataclass(frozen=True)
class TournamentResult(Summary):
    """The agents from the highest rating down."""

    agents: tuple[Entrant, ...]
    folder: Path | None = field(compare=False)
    """Where it was saved."""
    lineups: tuple[tuple[str, ...], ...] = field(repr=False, compare=False)
    """The agents of each match, by name. `outcomes.seated` counts within a lineup."""
    outcomes: Outcomes = field(repr=False, compare=False)
    """Every game, one lineup after another. Each has as many."""

    @classmethod
    def of(
        cls,
        ruleset: Ruleset,
        plan: Plan,
        outcomes: Outcomes,
        folder: Path | None,
        luck: Array | None,
        critic: str | None,
    ) -> Self:
        """Summarize all the games of a plan."""
        tally, names = Tally(plan, outcomes, luck), plan.agents
        ratings = rate(tally.wins, plan.seed)
        ranking = sorted(range(len(names)), key=lambda agent: -round(ratings[agent].value, 3))
        agents = tuple(
            Entrant(
                name=names[agent],
                identity=plan.identities[agent],
                rating=ratings[agent],
                win_rate=tally.win_rate(agent, agent),
                mean_score=tally.mean_score(agent),
                games=int(tally.met[agent, agent]),
                forfeits=int(tally.forfeits[agent]),
                against={names[r]: tally.win_rate(agent, r) for r in ranking if r != agent},
                games_against={names[r]: int(tally.met[agent, r]) for r in ranking if r != agent},
                adjusted=tally.adjusted(agent, agent),
                adjusted_against={
                    names[r]: adjusted
                    for r in ranking
                    if r != agent and (adjusted := tally.adjusted(agent, r))
                },
            )
            for agent in ranking
        )
        return cls(
            ruleset=ruleset,
            seed=plan.seed,
            games=outcomes.games,
            deals=plan.deals,
            truncated=outcomes.truncated,
            mean_turns=float(np.mean(outcomes.turns)),
            agents=agents,
            turn_order=tuple(map(estimate_rate, tally.turn_order.T)),
            folder=folder,
            lineups=tuple(tuple(names[agent] for agent in lineup) for lineup in plan.lineups),
            outcomes=outcomes,
            critic=critic,
        )

    def to_dict(self) -> dict[str, Any]:
        """What `planets tournament --json` prints."""
        return self._as_dict("tournament", [agent.to_dict() for agent in self.agents])

    def plot(self, path: str | os.PathLike[str]) -> None:
        """Draw the ratings and the cross table into a `.png`, `.svg` or `.pdf` file."""
        from planets_agents._evaluation.tournaments.plot import save_plot

        save_plot(self, path)

    def figures(self) -> list[dict[str, Any]]:
        """One row for each rating, win rate, cell of the cross table and place in the order."""
        rows: list[tuple[str, str, str, Estimate, int]] = []
        for a in self.agents:
            rows.append(("rating", a.name, "", a.rating, a.games))
            rows.append(("win_rate", a.name, "", a.win_rate, a.games))
            for rival, win_rate in a.against.items():
                rows.append(("against", a.name, rival, win_rate, a.games_against[rival]))
            if a.adjusted:
                rows.append(("adjusted", a.name, "", a.adjusted.estimate, a.games))
            for rival, adjusted in a.adjusted_against.items():
                games = a.games_against[rival]
                rows.append(("adjusted_against", a.name, rival, adjusted.estimate, games))
        for place, win_rate in enumerate(self.turn_order, 1):
            rows.append((f"turn_order_{place}", "", "", win_rate, self.games))
        shared = {
            "truncated_in_all": self.truncated,
            **origin(self.ruleset, self.seed, self.critic),
        }
        return [
            {"measure": measure, "agent": agent, "rival": rival, **value.named("value")}
            | {"games": games, **shared}
            for measure, agent, rival, value, games in rows
        ]

    def tables(self) -> list[Table]:
        plain = [{rival: each.value for rival, each in a.against.items()} for a in self.agents]
        tables = [self._ratings(), self._cross_table("Win rate", plain)]
        if self.critic:
            rates = [
                {r: each.win_rate for r, each in a.adjusted_against.items()} for a in self.agents
            ]
            tables.append(self._cross_table("Adjusted win rate", rates))
        return [*tables, turn_order_table("By turn order", "Place", self.turn_order)]

    def _ratings(self) -> Table:
        columns = ["#", "Agent", "Rating", "95% interval", "Win rate", "Games"]
        rows = [
            [
                str(rank),
                agent.name,
                f"{agent.rating.value:z.0f}",
                f"{agent.rating.low:z.0f} to {agent.rating.high:z.0f}",
                percent(agent.win_rate.value),
                f"{agent.games:,}",
            ]
            for rank, agent in enumerate(self.agents, 1)
        ]
        table = Table(describe_game(self.ruleset), columns, rows, labels=2)
        table = with_adjusted(table, [agent.adjusted for agent in self.agents])
        return table.with_counts("Forfeits", [agent.forfeits for agent in self.agents])

    def _cross_table(self, measure: str, rates: Sequence[Mapping[str, float]]) -> Table:
        rows = [
            [
                str(rank),
                row.name,
                *("" if c is row else percent(against[c.name]) for c in self.agents),
            ]
            for rank, (row, against) in enumerate(zip(self.agents, rates, strict=True), 1)
        ]
        columns = ["#", "Agent", *(f"vs {row[0]}" for row in rows)]
        return Table(f"{measure} against each rival", columns, rows, labels=2)

    def small_print(self) -> list[str]:
        agents = "; ".join(f"{a.name} is {a.identity}" for a in self.agents if a.identity)
        return [*([f"Agents: {agents}."] if agents else []), *super().small_print()]
