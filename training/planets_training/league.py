"""Who else plays: frozen past selves, and any named agents."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from planets_agents.policies import Policy
from planets_env import AgentSource
from planets_env.kit import Array
from planets_env.players.player import Player
from planets_training import config
from planets_training.self_play import SelfPlayEnv
from planets_training.workers import Workers

_MEMORY = 0.5
"""How much of a past self's record still counts after each snapshot."""


@dataclass
class PastSelf:
    """A frozen copy, with the learner's record against it. Once retired, it only ends its games."""

    policy: Policy
    weights: dict[str, Array]
    games: float = 0.0
    losses: float = 0.0
    retired: bool = False

    @property
    def loss_rate(self) -> float:
        return (self.losses + 1) / (self.games + 2)


class League:
    """Decides who may be drawn. The named agents come first and past selves follow."""

    def __init__(
        self, settings: config.League, others: Sequence[AgentSource], workers: Workers
    ) -> None:
        self.settings, self._workers = settings, workers
        self.named = [*settings.opponents, *others]
        self.selves: list[PastSelf] = []

    @property
    def agents(self) -> list[AgentSource]:
        return [*self.named, *(each.policy for each in self.selves)]

    def odds(self) -> Array:
        """The odds of the learner itself, and then those of the agents.

        Past selves are drawn by the square of how often the learner loses to them.
        """
        settings, count = self.settings, len(self.named)
        named = 0.0 if not count else 1.0 if settings.past_selves == 0 else settings.opponent_share
        past = (1 - named) * settings.past_share if self.selves else 0.0
        weights = np.array([0.0 if each.retired else each.loss_rate**2 for each in self.selves])
        live = max(1 - named - past, 0)
        return np.concatenate(
            [[live], np.full(count, named) / count, past * weights / weights.sum()]
        )

    def take_record(self, env: SelfPlayEnv) -> tuple[float, float]:
        """Count the games that have ended against the league, and the learner's losses in them."""
        if not env.record.size:
            return 0.0, 0.0
        record = np.reshape(self._workers.total(*env.record.ravel()), (-1, 2))
        env.record[:] = 0
        for past, (games, losses) in zip(self.selves, record[len(self.named) :], strict=True):
            past.games += float(games)
            past.losses += float(losses)
        env.odds = self.odds()
        games, losses = record.sum(axis=0).tolist()
        return games, losses

    def admit(self, newcomer: PastSelf, env: SelfPlayEnv) -> None:
        """Add a snapshot. If the league is full, the easiest past self retires."""
        active = [each for each in self.selves if not each.retired]
        if len(active) >= (self.settings.past_selves or 0):
            min(active, key=lambda each: each.loss_rate).retired = True
        for past in self.selves:
            past.games *= _MEMORY
            past.losses *= _MEMORY
        seating, player = env.seating, Player(newcomer.policy, *env.batch.rulesets)
        places = range(len(self.named), len(seating.players))
        in_use = self._workers.total(*((seating.seated == place).sum() for place in places))
        for number, past in enumerate(self.selves):
            if past.retired and not in_use[number]:
                self.selves[number], seating.players[places[number]] = newcomer, player
                break
        else:
            self.selves.append(newcomer)
            seating.add_player(player)
            env.record = np.vstack([env.record, [0, 0]])
        env.odds = self.odds()
