"""Adding up a tournament's games by deal and agent."""

from itertools import permutations

import numpy as np

from planets_agents._evaluation.matches.outcomes import Outcomes
from planets_agents._evaluation.matches.statistics import (
    AdjustedRate,
    Estimate,
    estimate_rate,
    without_luck,
)
from planets_agents._evaluation.tournaments.plan import Plan
from planets_env.kit import Array


class Tally:
    """Sums over all lineups. They played the same deals, so a deal stays the unit of chance.

    Attributes:
        wins: For the ratings, as (deals, winner, loser). A game's winner beats each other seat,
            and a truncated game counts as a tie of all.
        met: How many games each two agents played together. On the diagonal: all of an agent's.
        turn_order: The mean share of each place in the turn order, as (deals, places).
    """

    def __init__(self, plan: Plan, outcomes: Outcomes, luck: Array | None) -> None:
        count = len(plan.agents)
        self.wins = np.zeros((plan.deals, count, count))
        self.met = np.zeros((count, count), np.int64)
        self.forfeits = np.zeros(count, np.int64)
        self.turn_order = np.zeros((plan.deals, plan.players))
        self._shares = np.zeros_like(self.wins)
        self._adjusted = None if luck is None else np.zeros_like(self.wins)
        self._seats = np.zeros((count, count))
        self._scores = np.zeros(count)
        for number, lineup in enumerate(plan.lineups):
            first, stop = number * plan.games_a_lineup, (number + 1) * plan.games_a_lineup
            self._add(lineup, games := outcomes.part(first, stop))
            if luck is not None and self._adjusted is not None:
                by_deal = map(games.deal_means, (games.shares(), luck[first:stop]))
                _credit(self._adjusted, lineup, without_luck(*by_deal))
        self.turn_order /= len(plan.lineups)

    def _add(self, lineup: tuple[int, ...], games: Outcomes) -> None:
        shares, present = games.by_agent(games.shares()), sorted(set(lineup))
        self.met[np.ix_(present, present)] += games.games
        self.turn_order += games.turn_order_shares()
        np.add.at(self._scores, list(lineup), games.by_agent(games.scores).mean(axis=(0, 1)))
        np.add.at(self.forfeits, list(lineup), games.by_agent(games.forfeits()).sum(axis=(0, 1)))
        _credit(self._shares, lineup, shares.mean(axis=1))
        for agent in lineup:
            self._seats[agent, present] += 1
        credit = np.where(shares.any(axis=2, keepdims=True), shares, 1 / len(lineup)).sum(axis=1)
        for (place, agent), (_, rival) in permutations(enumerate(lineup), 2):
            if agent != rival:
                self.wins[:, agent, rival] += credit[:, place]

    def win_rate(self, agent: int, rival: int) -> Estimate:
        """An agent's mean share a seat, in the games in which a rival (or itself) took part."""
        return estimate_rate(self._shares[:, agent, rival] / self._seats[agent, rival])

    def adjusted(self, agent: int, rival: int) -> AdjustedRate | None:
        """The same with the luck taken out, if that was measured."""
        if self._adjusted is None:
            return None
        return AdjustedRate.of(self._adjusted[:, agent, rival] / self._seats[agent, rival])

    def mean_score(self, agent: int) -> float:
        return float(self._scores[agent] / self._seats[agent, agent])


def _credit(sums: Array, lineup: tuple[int, ...], shares: Array) -> None:
    """Add a lineup's (deals, places) shares to (deals, agent, any agent at the table)."""
    for place, agent in enumerate(lineup):
        sums[:, agent, sorted(set(lineup))] += shares[:, place, None]
