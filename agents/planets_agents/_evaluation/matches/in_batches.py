"""Playing many games side by side, for agents that decide in batches."""

from collections.abc import Callable
from typing import Any

import numpy as np

from planets_agents._evaluation.matches.failures import AGENT_ERRORS
from planets_agents._evaluation.matches.lineup import Lineup
from planets_agents._evaluation.matches.outcomes import Outcomes
from planets_agents._evaluation.matches.schedule import Schedule
from planets_env import Batch, IllegalAction, Views
from planets_env._util.checks import integers
from planets_env.kit import FORFEIT, Array, derive_each

_IDLE = -2


def takes_batches(agent: Any) -> bool:
    return hasattr(agent, "act_views") or hasattr(agent, "act_batch")


def ask_batch(
    agent: Any, views: Callable[[], Views], rows: Callable[[], tuple[Array, Array]], seeds: Array
) -> Array:
    """One action a seed, legal or not. Only the kind of input that the agent takes is made."""
    if hasattr(agent, "act_views"):
        chosen = agent.act_views(views(), seeds)
    else:
        chosen = agent.act_batch(*rows(), seeds)
    return integers("Its actions", chosen, len(seeds), IllegalAction)


def play_in_batch(lineup: Lineup, schedule: Schedule) -> tuple[Outcomes, "Histories"]:
    """Play a schedule, and return each game's outcome and its chosen actions."""
    games = _Games(lineup, schedule)
    while games.live.any():
        games.step()
    return games.outcomes, games.histories


class Histories:
    """The chosen actions of each slot's game."""

    def __init__(self) -> None:
        self._steps: list[Array] = []

    def add(self, actions: Array) -> None:
        self._steps.append(actions.astype(np.int16))

    def __getitem__(self, slot: int) -> list[int]:
        return [int(step[slot]) for step in self._steps if step[slot] != _IDLE]


class _Games:
    def __init__(self, lineup: Lineup, schedule: Schedule) -> None:
        self.outcomes = Outcomes.blank(schedule.seated)
        self.histories = Histories()
        self.live = np.ones(self.outcomes.games, bool)
        self._lineup, self._schedule = lineup, schedule
        self._decisions = np.zeros(schedule.seated.shape, np.int64)
        self._batch = Batch(lineup.ruleset.id, len(self.live), **dict(lineup.ruleset.options))
        self._batch.deal(schedule.game_seeds)

    def step(self) -> None:
        """Make one decision in every game that is still running."""
        batch = self._batch
        actions = np.full(len(batch), _IDLE)
        asked = self._schedule.seated[np.arange(len(batch)), batch.to_act]
        for index, agent in enumerate(self._lineup.agents):
            if len(slots := np.flatnonzero(self.live & (asked == index))):
                seats = slots, batch.to_act[slots]
                seeds = derive_each(self._schedule.agent_seeds[seats], self._decisions[seats])
                actions[slots] = self._decide(agent, slots, seeds)
                self._decisions[seats] += 1
        self.histories.add(actions)
        batch.step(actions, self.live)
        for slot in np.flatnonzero(batch.terminated | batch.truncated).tolist():
            self.outcomes.enter(slot, batch.final_game(slot))
            self.live[slot] = False

    def _decide(self, agent: Any, slots: Array, seeds: Array) -> Array:
        """A legal action for each slot, or `FORFEIT` where the agent has failed."""
        batch = self._batch
        try:
            actions = ask_batch(
                agent,
                lambda: batch.views(slots),
                lambda: (batch.observations[slots], batch.masks[slots]),
                seeds.copy(),
            )
        except AGENT_ERRORS as error:
            return self._find_failures(agent, slots, seeds, error)
        in_range = np.clip(actions, 0, batch.ruleset.action_count - 1)
        for row in np.flatnonzero((actions != in_range) | (batch.masks[slots, in_range] == 0)):
            try:
                batch.game(slots[row]).step(actions[row])
            except IllegalAction as error:
                actions[row] = self._fail(slots[row], error)
        return actions

    def _find_failures(self, agent: Any, slots: Array, seeds: Array, error: BaseException) -> Array:
        """Ask again one game at a time, to tell which games an error belongs to."""
        if len(slots) == 1:
            return np.array([self._fail(slots[0], error)])
        alone = zip(slots[:, None], seeds[:, None], strict=True)
        actions = np.concatenate([self._decide(agent, slot, seed) for slot, seed in alone])
        if not self._lineup.may_forfeit:  # It fails on several games only, which is still a fault.
            self._fail(slots[0], error)
        return actions

    def _fail(self, slot: int, error: BaseException) -> int:
        if not self._lineup.may_forfeit:
            game = self._lineup.rebuild(self._schedule, slot, self.histories[slot])
            raise self._lineup.failure(self._schedule, slot, game, error) from error
        game = self._batch.game(slot)
        game.forfeit()
        self.outcomes.enter(slot, game)
        self.live[slot] = False
        return FORFEIT
