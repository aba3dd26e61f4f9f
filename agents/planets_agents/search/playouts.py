"""Playouts in a batch of samples: a plan, then a policy for some turns, then a critic."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from planets_agents.abilities import Critic, Guide
from planets_agents.policies import AfterstatePolicy, Bargainer, BaselineV1, BaselineV2, BasePolicy
from planets_agents.policies.afterstate_kernels import playout_kernel
from planets_env import Batch, Ruleset, Views
from planets_env.core.batch import expect_steps
from planets_env.kit import NO_ACTION, NOBODY, Array, derive_each, expect, win_reward
from planets_env.players.player import Player

_EVENTS_OF_A_PLAYOUT = 128
_NATIVE = AfterstatePolicy, Bargainer, BaselineV1, BaselineV2
_DEEPEST_NATIVE = 32
"""Python notices Ctrl-C only between kernels."""


@dataclass(frozen=True)
class Playouts:
    """Values plans, which are rows of actions for the deciding seat, padded with `NO_ACTION`.

    Attributes:
        opponent: Who plays the other seats, if not the policy.
        depth: How many turns begin before the critic is asked. Counting turns, and not decisions,
            compares plans at the same point of the game and of its dice.
    """

    policy: Guide
    critic: Critic
    opponent: Player | None
    depth: int

    def _native_policy(self, ruleset: Ruleset) -> AfterstatePolicy | None:
        """One that plays every seat and is the critic. A subclass may do either in its own way."""
        if ruleset.engine.rules.payoff is not win_reward or self.depth > _DEEPEST_NATIVE:
            return None
        policy: Any = self.policy
        is_alone = self.critic is policy and not self.opponent
        return policy if is_alone and type(policy) in _NATIVE else None

    def expect_kernels(self, ruleset: Ruleset) -> None:
        """Let a first run compile those of the playouts beside the policy's own."""
        if policy := self._native_policy(ruleset):
            no_games = ruleset, ruleset.templates[:0], np.arange(0), self.depth
            expect(playout_kernel(ruleset.engine), partial(policy.play_out, *no_games))
        else:
            expect_steps(ruleset)

    def values(self, views: Views, rows: Array, plans: Array, seeds: Array) -> Array:
        """Each plan's chance to win, in the sample that its seed draws of its row's view."""
        engine, games = views.ruleset.engine, self._sample(views, rows, seeds)
        if policy := self._native_policy(views.ruleset):
            (actions,) = plans.T  # Only offers to a known opponent take several.
            chances = policy.play_out(views.ruleset, games.batch.state_bytes, actions, self.depth)
            own: Array = chances[games.slots, games.seats]
            if not np.isnan(own).any():  # Trades are played step by step.
                return own
        games.follow(plans)
        if engine.rules.payoff is not win_reward:  # A critic tells who wins, but not how much.
            games.play_until(np.inf)
            return games.rewards / (2 * engine.max_payoff)
        games.play_until(games.turns + self.depth)
        return games.chances()

    def at_once(self, views: Views, rows: Array, plans: Array, seeds: Array) -> tuple[Array, Array]:
        """The chances right after the plans, and whether each one's last action was played."""
        games = self._sample(views, rows, seeds)
        completed = games.follow(plans)
        return games.chances(), completed

    def _sample(self, views: Views, rows: Array, seeds: Array) -> "_Samples":
        if self.opponent and self.opponent.reads_events:
            views = views.listening(_EVENTS_OF_A_PLAYOUT)
        return _Samples(self, views.sample(seeds, rows), seeds)


class _Samples:
    """The games of one call, each played for the seat that is first to act in it."""

    def __init__(self, playouts: Playouts, batch: Batch, seeds: Array) -> None:
        self._policy, self._opponent = playouts.policy, playouts.opponent
        self._critic = playouts.critic
        self.batch, self.slots, self.seats = batch, np.arange(len(batch)), batch.to_act.copy()
        self._turns = batch.ruleset.engine.state.column(batch.state_bytes, "turns")
        self.turns, self.rewards = self._turns.astype(np.int64), np.zeros(len(batch))
        self._game_seeds, self._seeds = seeds, seeds.copy()

    def follow(self, plans: Array) -> Array:
        """Wait for the others before each action, and leave it out if it is not legal then."""
        batch, completed = self.batch, np.zeros(len(plans), bool)
        for actions in plans.T[(plans != NO_ACTION).any(axis=0)]:
            planned = actions != NO_ACTION
            while (waiting := planned & self._in_turn() & (batch.to_act != self.seats)).any():
                self._move(waiting)
            legal = planned & self._in_turn() & (batch.masks[self.slots, actions] != 0)
            self._step(np.maximum(actions, 0), legal)
            completed[planned] = legal[planned]
        return completed

    def chances(self) -> Array:
        chances: Array = self._critic.win_chances(self.batch)[self.slots, self.seats]
        return chances

    def play_until(self, turns: Array | float) -> None:
        while (moving := (self._turns < turns) & (self.batch.to_act != NOBODY)).any():
            self._move(moving)

    def _in_turn(self) -> Array:
        running: Array = (self._turns == self.turns) & (self.batch.to_act != NOBODY)
        return running

    def _move(self, moving: Array) -> None:
        batch, actions, own = self.batch, np.zeros_like(self.slots), np.flatnonzero(moving)
        self._seeds[own] = derive_each(self._seeds[own], 0)
        if self._opponent:
            is_own = batch.to_act[own] == self.seats[own]
            own, others = own[is_own], own[~is_own]
            if len(others):
                seeds = self._seeds[others], self._game_seeds[others]
                actions[others] = _ask(self._opponent, batch, others, *seeds)
        if len(own):
            actions[own] = self._policy.choose(batch, own, self._seeds[own])
        self._step(actions, moving)

    def _step(self, actions: Array, moving: Array) -> None:
        self.batch.step(actions, moving)
        self.rewards += self.batch.rewards[self.slots, self.seats]


def _ask(opponent: Player, batch: Batch, slots: Array, seeds: Array, game_seeds: Array) -> Array:
    if isinstance(opponent.agent, BasePolicy):  # It may skip its offers, which cost the most.
        return opponent.agent.choose(batch, slots, seeds)
    return opponent.ask_batch(
        lambda: batch.views(slots),
        lambda: (batch.observations[slots], batch.masks[slots]),
        seeds,
        game_seeds,
    )
