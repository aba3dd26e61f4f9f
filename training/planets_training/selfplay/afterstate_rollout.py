"""A rollout of the positions that each seat's actions led to, with TD(lambda) targets."""

from collections.abc import Iterator

import numpy as np
import torch

from planets_agents.policies.action_values import ActionValues
from planets_env.kit import Array
from planets_training.selfplay.rollouts import Columns, Rollout


class AfterstateRollout(Rollout):
    """A position's target comes from the same seat's next decision, since only that knows as much.

    It is the chances after the best action there, plus `td_lambda` times the TD error of the
    action that was played. So exploring does not count as a seat's play. Where the seat
    decides twice in a row, `turn_lambda` takes the place of `td_lambda`.
    """

    def __init__(self, n_steps: int, td_lambda: float, turn_lambda: float | None = None) -> None:
        super().__init__(n_steps)
        self.td_lambda = td_lambda
        self.turn_lambda = td_lambda if turn_lambda is None else turn_lambda

    @property
    def is_empty(self) -> bool:
        return not self._filled

    def add(
        self, slots: Array, valued: ActionValues, seats: Array, players: Array, results: Array
    ) -> None:
        """Add a step of all games. The learner moved in `slots`. Running games have no result."""
        row = {"seats": seats, "players": players, "results": results}
        for name in ("best", "played", "features"):
            cells = row[name] = getattr(valued, name)
            if len(slots) < len(seats):
                row[name] = np.zeros((len(seats), *cells.shape[1:]), cells.dtype)
                row[name][slots] = cells
        self.keep(
            {name: torch.from_numpy(np.require(x, requirements="W")) for name, x in row.items()}
        )

    def finish(self, chances: Array) -> None:
        """Work out the targets, given the chances in the games as they are now."""
        targets = self.column("targets", self.columns["best"][0]).numpy()
        seats, results, best, played = (
            self.columns[name].numpy() for name in ("seats", "results", "best", "played")
        )
        games, ahead = np.arange(len(chances)), np.repeat(chances[:, None], chances.shape[1], 1)
        in_a_row = seats == np.roll(seats, 1, axis=0)  # No target reads the first step's return.
        lambdas = np.where(in_a_row, self.turn_lambda, self.td_lambda).astype(np.float32)
        for step in reversed(range(self._filled)):
            ended = results[step].any(axis=1)
            ahead[ended] = results[step, ended, None]
            targets[step] = ahead[games, seats[step]]
            returns = best[step] + lambdas[step, :, None] * (targets[step] - played[step])
            moved = best[step].any(axis=1)
            ahead[moved, seats[step, moved]] = returns[moved]
        self.clear()

    @property
    def features(self) -> Array:
        """Those of every position, which the `"index"` of a batch names."""
        return self.columns["features"].flatten(0, 1).numpy()

    @property
    def positions(self) -> int:
        """How many there are to learn from."""
        return int(self.columns["features"][:, :, 0, 0].count_nonzero())

    def batches(self, count: int) -> Iterator[Columns]:
        """The finished rollout in `count` random parts."""
        has_features = self.columns["features"][:, :, 0, 0] > 0
        return self.minibatches(has_features, count, "players", "targets")
