"""Who else plays: frozen snapshots of the learner, and any named agents."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from planets_env import AgentSource
from planets_env.kit import Array
from planets_env.players.player import Player
from planets_training.run import config
from planets_training.selfplay.env import SelfPlayEnv
from planets_training.selfplay.workers import Workers

_RECORD_DECAY = 0.5
"""How much of the record against a snapshot still counts after each new one."""


@dataclass
class Snapshot:
    """A frozen copy, with the learner's record against it. Once retired, it only ends its games."""

    agent: AgentSource
    weights: dict[str, Array]
    games: float = 0.0
    losses: float = 0.0
    retired: bool = False

    @property
    def loss_rate(self) -> float:
        return (self.losses + 1) / (self.games + 2)


class League:
    """Decides who may be drawn. The named agents come first and the snapshots follow."""

    def __init__(
        self, settings: config.League, named: Sequence[AgentSource], workers: Workers
    ) -> None:
        self.settings, self.named, self._workers = settings, named, workers
        self.snapshots: list[Snapshot] = []

    @property
    def agents(self) -> list[AgentSource]:
        return [*self.named, *(each.agent for each in self.snapshots)]

    def probabilities(self) -> Array:
        """How likely the learner itself, and then each of the agents, is to get a seat.

        Snapshots are drawn by the square of how often the learner loses to them.
        """
        settings, count = self.settings, len(self.named)
        named = 0.0
        if count:
            named = 1.0 if settings.snapshots == 0 else settings.opponent_share
        past = (1 - named) * settings.snapshot_share if self.snapshots else 0.0
        weights = np.array([0.0 if x.retired else x.loss_rate**2 for x in self.snapshots])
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
        for snapshot, (games, losses) in zip(
            self.snapshots, record[len(self.named) :], strict=True
        ):
            snapshot.games += float(games)
            snapshot.losses += float(losses)
        env.seat_probabilities = self.probabilities()
        games, losses = record.sum(axis=0).tolist()
        return games, losses

    def admit(self, newcomer: Snapshot, env: SelfPlayEnv) -> None:
        """Add a snapshot. If the league is full, the easiest one retires."""
        active = [each for each in self.snapshots if not each.retired]
        if len(active) >= (self.settings.snapshots or 0):
            min(active, key=lambda each: each.loss_rate).retired = True
        for snapshot in self.snapshots:
            snapshot.games *= _RECORD_DECAY
            snapshot.losses *= _RECORD_DECAY
        seating, player = env.seating, Player(newcomer.agent, *env.batch.rulesets)
        places = range(len(self.named), len(seating.players))
        in_use = self._workers.total(*((seating.seated == place).sum() for place in places))
        for number, snapshot in enumerate(self.snapshots):
            if snapshot.retired and not in_use[number]:
                self.snapshots[number], seating.players[places[number]] = newcomer, player
                break
        else:
            self.snapshots.append(newcomer)
            seating.add_player(player)
            env.record = np.vstack([env.record, [0, 0]])
        env.seat_probabilities = self.probabilities()
