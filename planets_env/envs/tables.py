"""A batch in which a learner has one seat of each game. Both vector envs are built on it."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from planets_env.core.agents import AgentSource
from planets_env.core.batch import Batch
from planets_env.core.engine.seed_kernels import derive_each
from planets_env.core.engine.state import MAX_SEATS
from planets_env.core.engine.structs import Array
from planets_env.core.errors import NotStarted
from planets_env.core.players import BatchPlayer
from planets_env.envs.referee import ForfeitNotice
from planets_env.envs.seating import Opponents, draw_seating, list_opponents


class Outcome(NamedTuple):
    """What one step brought the learner, in new arrays with one row a slot.

    The last three describe the episodes that ended, and are zero in the other rows.
    """

    rewards: Array
    terminated: Array
    truncated: Array
    forfeited: Array
    final_observations: Array
    final_opponents: Array


class Tables:
    """After `reset` and each `step`, the learner is to act in every game of `batch`.

    Attributes:
        seats: The learner's seat in each game.
        opponents: The agents that other seats draw from.
        odds: How likely each of them is to be drawn for a new episode.
        seated: Which of them has each seat of each game, or -1 for the learner's and missing ones.
        agent_seeds: Each seat's seed for its agent.
        decisions: How many decisions each seat's agent has made in the running game.
    """

    def __init__(self, name: str, size: int, opponents: Opponents, **settings: Any) -> None:
        self.batch = batch = Batch(name, size, **settings)
        self.opponents: list[BatchPlayer] = []
        self.odds = np.zeros(0)
        for source in list_opponents(opponents):
            self.add_opponent(source)
        self.seats = np.zeros(batch.size, np.int64)
        self.seated = np.full((batch.size, MAX_SEATS), -1)
        self.agent_seeds = np.zeros((batch.size, MAX_SEATS), np.int64)
        self.decisions = np.zeros((batch.size, MAX_SEATS), np.int64)
        self.started = False
        self._notice = ForfeitNotice()

    def add_opponent(self, source: AgentSource, odds: float = 1.0) -> None:
        """Let new episodes draw one more agent."""
        self.opponents.append(BatchPlayer(source, self.batch.ruleset))
        self.odds = np.append(self.odds, odds)

    def reset(self, seed: int | None) -> None:
        """Start from a seed or, without one, from fresh episodes that follow from the last seed."""
        if seed is None and self.started:
            seed = int(derive_each(np.array([self.batch.seed]), 0)[0])
        self.batch.reset(seed)
        self.started = True
        self._take_seats(np.arange(self.batch.size))
        self._play_opponents(self._blank_outcome())

    def step(self, actions: ArrayLike) -> Outcome:
        """Play the learner's actions, then the opponents', into new episodes where games end."""
        self._check_started()
        self.batch.step(actions)
        if self.batch.forfeited.any():
            self._notice.show()
        outcome = self._blank_outcome()
        self._settle(np.arange(self.batch.size), outcome)
        self._play_opponents(outcome)
        return outcome

    def observations(self) -> Array:
        """The learner's observations, new and scaled."""
        self._check_started()
        return self.batch.ruleset.observation.scaled(self.batch.observations)

    def masks(self) -> Array:
        """The learner's masks, as new booleans."""
        self._check_started()
        return self.batch.masks.astype(bool)

    def _check_started(self) -> None:
        if not self.started:
            raise NotStarted("Call reset() before using the environment.")

    def _blank_outcome(self) -> Outcome:
        size = self.batch.size
        return Outcome(
            np.zeros(size, np.float32),
            np.zeros(size, bool),
            np.zeros(size, bool),
            np.zeros(size, bool),
            np.zeros(self.batch.observations.shape, np.int8),
            np.zeros_like(self.seated),
        )

    def _play_opponents(self, outcome: Outcome) -> None:
        batch = self.batch
        actions = np.zeros(batch.size, np.int64)
        while (active := batch.to_act != self.seats).any():
            slots = np.flatnonzero(active)
            movers = slots, batch.to_act[slots]
            seeds = derive_each(self.agent_seeds[movers], self.decisions[movers])
            agents = self.seated[movers]
            for agent in np.flatnonzero(np.bincount(agents)):
                own = agents == agent
                actions[slots[own]] = self.opponents[agent].act(batch, slots[own], seeds[own])
            self.decisions[movers] += 1
            batch.step(actions, active)
            self._settle(slots, outcome)

    def _settle(self, moved: Array, outcome: Outcome) -> None:
        """Credit the learner with the batch's last step, and seat the games that have restarted."""
        batch = self.batch
        # Once an episode has ended, the step's later moves belong to the next one.
        running = moved[~(outcome.terminated[moved] | outcome.truncated[moved])]
        outcome.rewards[running] += batch.rewards[running, self.seats[running]]
        over = batch.terminated | batch.truncated
        if not over.any():
            return
        ended = running[over[running]]
        outcome.terminated[ended] = batch.terminated[ended]
        outcome.truncated[ended] = batch.truncated[ended]
        outcome.forfeited[ended] = batch.forfeited[ended]
        outcome.final_observations[ended] = batch.final_observations(self.seats, ended)
        outcome.final_opponents[ended] = self.seated[ended]
        self._take_seats(np.flatnonzero(over))

    def _take_seats(self, slots: Array) -> None:
        batch, columns = self.batch, np.arange(MAX_SEATS)
        players = batch.players[slots]
        seating = draw_seating(batch.seed, slots, batch.episodes[slots], players, self.odds)
        taken = (columns < players[:, None]) & (columns != seating.learner[:, None])
        self.seats[slots] = seating.learner
        self.seated[slots] = seated = np.where(taken, seating.opponents, -1)
        self.agent_seeds[slots] = seating.agent_seeds
        self.decisions[slots] = 0
        for agent in np.unique(seated[taken]):
            rows, seats = np.nonzero(seated == agent)
            self.opponents[agent].sit(slots[rows], seats, seating.agent_seeds[rows, seats])
