"""How games ended, as arrays."""

from collections.abc import Iterable
from typing import NamedTuple, Self

import numpy as np

from planets_env import Game
from planets_env.kit import Array


class Outcomes(NamedTuple):
    """One row a game, in the order of the schedule."""

    seated: Array
    """For each seat, which agent of the lineup sat there."""
    scores: Array
    """Each seat's points."""
    winners: Array
    """The seats that share the win, as bits. None do in a truncated game."""
    starter: Array
    """The seat that had the first turn."""
    turns: Array
    forfeiter: Array
    """The seat that forfeited, or -1."""
    world: Array
    """The board or universe, as an index into `ruleset.worlds`."""

    @classmethod
    def blank(cls, seated: Array) -> Self:
        """Room for the games of a schedule."""
        columns = (np.zeros(len(seated), np.int32) for _ in range(5))
        return cls(seated.astype(np.int8, order="C"), np.zeros(seated.shape, np.int32), *columns)

    @classmethod
    def none(cls, players: int) -> Self:
        return cls.blank(np.zeros((0, players)))

    @classmethod
    def join(cls, parts: Iterable[Self]) -> Self:
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def part(self, start: int, stop: int) -> Self:
        return type(self)(*(column[start:stop] for column in self))

    def enter(self, row: int, game: Game) -> None:
        """Write down a finished game."""
        state = game.ruleset.engine.state(game.state_bytes)
        self.scores[row] = game.scores
        self.winners[row], self.starter[row] = state.winners, state.starter
        self.turns[row], self.forfeiter[row] = state.turns, state.forfeiter
        self.world[row] = state.world

    @property
    def games(self) -> int:
        return len(self.seated)

    @property
    def players(self) -> int:
        return int(self.seated.shape[1])

    @property
    def truncated(self) -> int:
        return int(np.sum(self.winners == 0))

    def shares(self) -> Array:
        """Each seat's share of the win: 1/k for each of k winners, else 0."""
        won = (self.winners[:, None] >> np.arange(self.players)) & 1
        return np.asarray(won / np.maximum(won.sum(axis=1, keepdims=True), 1))

    def deal_means(self, by_seat: Array) -> Array:
        """Each agent's mean of a (games, seats) array over the rotations, as (deals, agents)."""
        return np.asarray(self.by_agent(by_seat).mean(axis=1, dtype=float))

    def forfeits(self) -> Array:
        """Whether each seat forfeited."""
        return np.asarray(self.forfeiter[:, None] == np.arange(self.players))

    def by_agent(self, by_seat: Array) -> Array:
        """Rearrange a (games, seats) array as (deals, rotations, agents)."""
        return self._by_deal(np.take_along_axis(by_seat, np.argsort(self.seated, axis=1), axis=1))

    def shares_by_place(self) -> Array:
        """The share of whoever moved first, second and so on, as (games, places)."""
        seats = (self.starter[:, None] + np.arange(self.players)) % self.players
        return np.take_along_axis(self.shares(), seats, axis=1)

    def turn_order_shares(self) -> Array:
        """Its mean over the rotations, as (deals, places)."""
        return np.asarray(self._by_deal(self.shares_by_place()).mean(axis=1))

    def _by_deal(self, by_game: Array) -> Array:
        return by_game.reshape(-1, self.players, self.players)
