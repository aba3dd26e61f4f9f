"""The result of a match."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Self

import numpy as np

from planets_agents._evaluation.matches.outcomes import Outcomes
from planets_agents._evaluation.matches.roster import REPLIES
from planets_agents._evaluation.matches.statistics import (
    AdjustedRate,
    Estimate,
    estimate_gain,
    estimate_mean,
    estimate_rate,
    estimate_regret,
    variance_removed,
    without_luck,
)
from planets_agents._evaluation.matches.summary import Summary, with_adjusted
from planets_agents._evaluation.matches.trades import GAINS
from planets_agents.reports.provenance import describe_game, origin
from planets_agents.reports.table import Table, interval, percent
from planets_env import Ruleset
from planets_env.kit import Array


@dataclass(frozen=True)
class AgentResult:
    """How one agent fared.

    Attributes:
        win_rate: Its mean share of the win over all games. Nobody wins a truncated one.
        low, high: The 95% interval of that, taken over deals.
        forfeits: Games that it lost by raising an error or by an illegal action.
        variance_removed: The part of the win rate's variance that pairing took away, compared
            with as many unrelated games. `None` if there are too few results to tell.
        reward: Its mean reward with the 95% interval, in a game that has a payoff of its own.
        trading: Its offers, trades and so on, as means a game, if they were counted.
        adjusted: Its `win_rate`, `low` and `high` with the luck taken out, if that was asked for.
        regret: The share of the win that its choices gave away in a game, as a mean with the 95%
            interval, if that was asked for.
        replies: A language model's `decisions`, `calls`, bad replies by kind and `random_moves`,
            which are the decisions that were not its own. They are totals of all games.
        trade_gain: What its deals added to its chance to win in a game, by a critic, as a mean
            with the 95% interval, if `trades` were written.
        partners_gain: What the same deals added to its partners' chances.
    """

    name: str
    win_rate: float
    low: float
    high: float
    mean_score: float
    forfeits: int
    variance_removed: float | None
    reward: Estimate | None = None
    trading: dict[str, float] = field(default_factory=dict, hash=False)
    adjusted: AdjustedRate | None = None
    regret: Estimate | None = None
    replies: dict[str, int] = field(default_factory=dict, hash=False)
    trade_gain: Estimate | None = None
    partners_gain: Estimate | None = None

    def to_dict(self, flat: bool = False) -> dict[str, Any]:
        """Without the metrics that the match did not take. Some of them nest, unless `flat`."""
        row = asdict(self)
        row |= row.pop("trading")
        if reward := row.pop("reward"):
            row |= zip(("mean_reward", "reward_low", "reward_high"), reward, strict=True)
        if adjusted := row.pop("adjusted"):
            row |= adjusted.columns() if flat else {"adjusted": dict(adjusted)}
        for key in ("regret", *GAINS):
            if mean := row.pop(key):
                row |= mean.columns(key) if flat else {key: mean.named("mean")}
        if replies := row.pop("replies"):
            row |= replies if flat else {"replies": replies}
        return row


@dataclass(frozen=True)
class MatchResult(Summary):
    """Win rates in the order in which the agents were given. `outcomes` has every game."""

    agents: tuple[AgentResult, ...]
    outcomes: Outcomes = field(repr=False, compare=False)
    luck: Array | None = field(default=None, repr=False, compare=False)
    """The share of the win that chance gave each seat in each game, under `adjust_luck`."""
    trade_critic: str | None = None
    """By whose values the gains from trade were measured, if they were."""

    @classmethod
    def of(
        cls,
        ruleset: Ruleset,
        seed: int,
        names: Sequence[str],
        outcomes: Outcomes,
        metrics: Mapping[str, Array],
        critic: str | None,
        trade_critic: str | None,
    ) -> Self:
        """Sum up the games of whole deals. Any further `metrics` have a column a seat."""
        metrics = dict(metrics)
        replies = {
            name.removeprefix(REPLIES): outcomes.by_agent(metrics.pop(name)).sum(axis=(0, 1))
            for name in list(metrics)
            if name.startswith(REPLIES)
        }
        by_deal = {name: outcomes.deal_means(metric) for name, metric in metrics.items()}
        rewards, bound = by_deal.pop("reward", None), ruleset.engine.max_payoff
        shares = outcomes.by_agent(outcomes.shares())
        luck, regret = by_deal.pop("luck", None), by_deal.pop("regret", None)
        own, partners = (by_deal.pop(key, None) for key in GAINS)
        adjusted = None if luck is None else without_luck(shares.mean(axis=1), luck)
        scores = outcomes.by_agent(outcomes.scores)
        forfeits = outcomes.by_agent(outcomes.forfeits())
        agents = tuple(
            AgentResult(
                name,
                *estimate_rate(shares[..., index].mean(axis=1)),
                mean_score=float(scores[..., index].mean()),
                forfeits=int(forfeits[..., index].sum()),
                variance_removed=variance_removed(shares[..., index]),
                reward=None if rewards is None else estimate_mean(rewards[:, index], bound),
                trading={key: float(deals[:, index].mean()) for key, deals in by_deal.items()},
                adjusted=None if adjusted is None else AdjustedRate.of(adjusted[:, index]),
                regret=None if regret is None else estimate_regret(regret[:, index]),
                replies=_if_any({key: int(totals[index]) for key, totals in replies.items()}),
                trade_gain=None if own is None else estimate_gain(own[:, index]),
                partners_gain=None if partners is None else estimate_gain(partners[:, index]),
            )
            for index, name in enumerate(names)
        )
        return cls(
            ruleset=ruleset,
            seed=seed,
            games=outcomes.games,
            deals=len(shares),
            truncated=outcomes.truncated,
            mean_turns=float(np.mean(outcomes.turns)),
            agents=agents,
            turn_order=tuple(map(estimate_rate, outcomes.turn_order_shares().T)),
            outcomes=outcomes,
            luck=metrics.get("luck"),
            critic=critic,
            trade_critic=trade_critic,
        )

    @property
    def _trade_origin(self) -> dict[str, str]:
        return {"trade_critic": self.trade_critic} if self.trade_critic else {}

    def to_dict(self) -> dict[str, Any]:
        """What `planets match --json` prints."""
        return (
            self._as_dict("match", [agent.to_dict() for agent in self.agents]) | self._trade_origin
        )

    def figures(self) -> list[dict[str, Any]]:
        shared: dict[str, Any] = {"games": self.games, "truncated": self.truncated}
        shared |= origin(self.ruleset, self.seed, self.critic) | self._trade_origin
        blanks = {key: 0 for agent in self.agents for key in agent.replies}
        agents = [replace(agent, replies=blanks | agent.replies) for agent in self.agents]
        return [agent.to_dict(flat=True) | shared for agent in agents]

    def tables(self) -> list[Table]:
        columns = ["Agent", "Win rate", "95% interval", "Mean score"]
        rows = [
            [a.name, percent(a.win_rate), interval(a.low, a.high), f"{a.mean_score:.2f}"]
            for a in self.agents
        ]
        table = Table(describe_game(self.ruleset), columns, rows)
        rewards = [_cells(agent.reward, "+z.3f") for agent in self.agents]
        table = table.with_columns(["Mean reward", "Its 95% interval"], rewards)
        regrets = [_cells(agent.regret, ".5f") for agent in self.agents]
        table = table.with_columns(["Regret", "Its 95% interval"], regrets)
        table = with_adjusted(table, [agent.adjusted for agent in self.agents])
        table = table.with_counts("Forfeits", [agent.forfeits for agent in self.agents])
        tables = [table, self._trading_table()] if self.agents[0].trading else [table]
        if self.trade_critic:
            tables.append(self._gains_table())
        if models := [agent for agent in self.agents if agent.replies]:
            tables.append(_replies_table(models))
        return tables

    def _trading_table(self) -> Table:
        metrics = [key.replace("_", " ").capitalize() for key in self.agents[0].trading]
        rows = [[a.name, *(f"{mean:.2f}" for mean in a.trading.values())] for a in self.agents]
        return Table("Trading, mean a game", ["Agent", *metrics], rows)

    def _gains_table(self) -> Table:
        columns = ["Agent", "Gain from trade", "95% interval", "Partners' gain", "Its 95% interval"]
        rows = [[a.name, *_signed(a.trade_gain), *_signed(a.partners_gain)] for a in self.agents]
        return Table("Chance to win that deals added, mean a game", columns, rows)

    def notes(self) -> list[str]:
        notes = super().notes()
        if self.trade_critic:
            notes.append(f"Trades are valued by the critic of {self.trade_critic}.")
        if (removed := self.agents[0].variance_removed) is not None:
            notes.append(f"Pairing removed {removed:z.0%} of the first agent's variance.")
        return notes


def _cells(mean: Estimate | None, style: str) -> list[str]:
    return [f"{mean.value:{style}}", f"{mean.low:{style}} to {mean.high:{style}}"] if mean else []


def _signed(mean: Estimate | None) -> list[str]:
    return [f"{mean.value:+z.1%}", f"{100 * mean.low:+z.1f} to {mean.high:+z.1%}"] if mean else []


def _if_any(counts: dict[str, int]) -> dict[str, int]:
    return counts if any(counts.values()) else {}


def _replies_table(models: Sequence[AgentResult]) -> Table:
    rows = [
        [key.replace("_", " ").capitalize(), *(f"{model.replies[key]:,}" for model in models)]
        for key in models[0].replies
    ]
    return Table("Replies, in all games", ["Count", *(model.name for model in models)], rows)
