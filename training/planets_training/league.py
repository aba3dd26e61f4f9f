"""The learner's opponents: frozen past selves, and any named agents."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from planets_agents.policies import Policy
from planets_env import AgentSource
from planets_env._players.player import Player
from planets_env.envs.learner_batch import LearnerBatch, Outcome
from planets_env.kit import Array
from planets_training import config
from planets_training.vec import PlanetsVecEnv

_MEMORY = 0.5
"""How much of a past self's record still counts after each snapshot."""


@dataclass
class PastSelf:
    """A frozen copy, with the learner's record against it. Once retired, it only ends its games."""

    policy: Policy
    games: float = 0.0
    losses: float = 0.0
    retired: bool = False

    @property
    def loss_rate(self) -> float:
        return (self.losses + 1) / (self.games + 2)


class League:
    """Decides who may be drawn. The named agents come first and past selves follow."""

    def __init__(self, settings: config.League) -> None:
        self.settings = settings
        self.selves: list[PastSelf] = []

    @property
    def agents(self) -> list[AgentSource]:
        return [*self.settings.opponents, *(each.policy for each in self.selves)]

    def odds(self) -> Array:
        """Past selves are drawn by the square of how often the learner loses to them."""
        named = len(self.settings.opponents)
        share = 1.0 if not self.selves else self.settings.opponent_share if named else 0.0
        weights = np.array([0.0 if each.retired else each.loss_rate**2 for each in self.selves])
        return np.append(np.full(named, share) / named, (1 - share) * weights / weights.sum())

    def record(self, opponents: Array, losses: Array) -> None:
        """Count ended games, given who had each seat and the learner's share of the loss."""
        for index, past in enumerate(self.selves, len(self.settings.opponents)):
            met = (opponents == index).any(axis=1)
            past.games += float(met.sum())
            past.losses += float(losses[met].sum())

    def admit(self, policy: Policy, seats: LearnerBatch) -> None:
        """Add a snapshot. If the league is full, the easiest past self retires."""
        active = [each for each in self.selves if not each.retired]
        if len(active) >= self.settings.past_selves:
            min(active, key=lambda each: each.loss_rate).retired = True
        for past in self.selves:
            past.games *= _MEMORY
            past.losses *= _MEMORY
        named = len(self.settings.opponents)
        for number, past in enumerate(self.selves):
            if past.retired and not (seats.seated == named + number).any():
                self.selves[number] = PastSelf(policy)
                seats.players[named + number] = Player(policy, *seats.batch.rulesets)
                break
        else:
            self.selves.append(PastSelf(policy))
            seats.add_opponent(policy)
        seats.odds = self.odds()


class LeagueEnv(PlanetsVecEnv):
    """Plays against a league, keeps its record, and shapes the rewards.

    Attributes:
        games: How many episodes have ended since `take_record`.
        wins: The learner's share of the win, summed over those.
    """

    def __init__(self, run: config.Config, league: League, rules: dict[str, Any], seed: int):
        super().__init__(run.game, run.ppo.num_envs, league.agents, seed=seed, **rules)
        self._league, self._shaping, self._gamma = league, run.shaping, run.ppo.gamma
        self.learner_batch.odds = league.odds()
        self.games, self.wins = 0, 0.0

    def potential(self, observations: Array) -> Array:
        """What the lead in each `int8` observation is taken to be worth."""
        if not self._shaping.lead:
            return np.zeros(len(observations), np.float32)
        points = observations[:, self.observation_layout["points"]].astype(np.float32)
        potentials: Array = self._shaping.lead * (points[:, 0] - points[:, 1:].max(axis=1))
        return potentials

    def _play(self, actions: Array) -> Outcome:
        batch = self.learner_batch.batch
        before = self.potential(batch.observations)
        outcome = super()._play(actions)
        self._record(outcome)
        # A truncated episode is bootstrapped, so only a terminated one ends at potential 0.
        after = self.potential(batch.observations)
        after[outcome.truncated] = self.potential(outcome.final_observations[outcome.truncated])
        after[outcome.terminated] = 0
        outcome.rewards[:] += self._gamma * after - before - self._shaping.decision_cost
        return outcome

    def _record(self, outcome: Outcome) -> None:
        ended = outcome.terminated | outcome.truncated
        players = self.learner_batch.batch.players[ended]
        shares = (outcome.rewards[ended] * (players - 1) + 1) / players * outcome.terminated[ended]
        self._league.record(outcome.final_opponents[ended], 1 - shares)
        self.games += len(shares)
        self.wins += float(shares.sum())

    def take_record(self) -> tuple[int, float]:
        """The games and wins since the last call."""
        record, self.games, self.wins = (self.games, self.wins), 0, 0.0
        return record
