"""The result of a match."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, Self

import numpy as np

from planets_agents.matches.outcomes import Outcomes
from planets_agents.matches.statistics import Estimate, estimate_rate, variance_removed
from planets_agents.reports.provenance import describe_game, versions
from planets_agents.reports.table import Report, Table, interval, percent
from planets_env import Ruleset


@dataclass(frozen=True)
class AgentResult:
    """How one agent fared.

    Attributes:
        win_rate: Its mean share of the win over all games. Nobody wins a truncated one.
        low, high: The 95% interval of that, taken over deals.
        forfeits: Games that it lost by raising an error or by an illegal action.
        variance_removed: The part of the win rate's variance that pairing took away, compared
            with as many unrelated games. `None` if there are too few results to tell.
    """

    name: str
    win_rate: float
    low: float
    high: float
    mean_score: float
    forfeits: int
    variance_removed: float | None


@dataclass(frozen=True)
class MatchResult(Report):
    """Win rates in the order in which the agents were given. `outcomes` has every game."""

    ruleset: Ruleset
    seed: int
    games: int
    deals: int
    truncated: int
    mean_turns: float
    agents: tuple[AgentResult, ...]
    turn_order: tuple[Estimate, ...]
    """The win rate of whoever moved first, second and so on."""
    outcomes: Outcomes = field(repr=False, compare=False)

    @classmethod
    def of(cls, ruleset: Ruleset, seed: int, names: Sequence[str], outcomes: Outcomes) -> Self:
        """Sum up the games of whole deals."""
        shares = outcomes.by_agent(outcomes.shares())
        scores = outcomes.by_agent(outcomes.scores)
        forfeits = outcomes.by_agent(outcomes.forfeits())
        agents = tuple(
            AgentResult(
                name,
                *estimate_rate(shares[..., index].mean(axis=1)),
                mean_score=float(scores[..., index].mean()),
                forfeits=int(forfeits[..., index].sum()),
                variance_removed=variance_removed(shares[..., index]),
            )
            for index, name in enumerate(names)
        )
        places = outcomes.by_turn_order(outcomes.shares()).mean(axis=1)
        return cls(
            ruleset=ruleset,
            seed=seed,
            games=outcomes.games,
            deals=len(shares),
            truncated=outcomes.truncated,
            mean_turns=float(np.mean(outcomes.turns)),
            agents=agents,
            turn_order=tuple(estimate_rate(place) for place in places.T),
            outcomes=outcomes,
        )

    def to_dict(self) -> dict[str, Any]:
        """What `planets match --json` prints."""
        return {
            "games": self.games,
            "truncated": self.truncated,
            "mean_turns": self.mean_turns,
            "agents": [asdict(agent) for agent in self.agents],
            "deals": self.deals,
            "turn_order": [
                {"win_rate": rate, "low": low, "high": high} for rate, low, high in self.turn_order
            ],
            "game": self.ruleset.id,
            "rules": self.ruleset.rules,
            "seed": self.seed,
            "versions": versions(),
        }

    def tables(self) -> list[Table]:
        columns = ["Agent", "Win rate", "95% interval", "Mean score"]
        rows = [
            [a.name, percent(a.win_rate), interval(a.low, a.high), f"{a.mean_score:.2f}"]
            for a in self.agents
        ]
        if any(agent.forfeits for agent in self.agents):
            columns.append("Forfeits")
            for row, agent in zip(rows, self.agents, strict=True):
                row.append(f"{agent.forfeits:,}")
        return [Table(describe_game(self.ruleset), columns, rows)]

    def notes(self) -> list[str]:
        notes = [
            f"Games: {self.games:,}. Deals: {self.deals:,}. Truncated: {self.truncated:,}. "
            f"Mean turns: {self.mean_turns:.1f}. Seed: {self.seed}."
        ]
        if (removed := self.agents[0].variance_removed) is not None:
            notes.append(f"Variance removed by pairing, for the first agent: {removed:.0%}.")
        return notes
