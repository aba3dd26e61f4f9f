"""Rollouts of turn-based games, with returns that follow each seat."""

import math
from collections.abc import Iterator, Mapping

import torch
from torch import Tensor

Columns = dict[str, Tensor]


class Rollout:
    """Named tensors with one row for each step and game. Their memory serves every rollout."""

    def __init__(self, n_steps: int) -> None:
        self.columns: Columns = {}
        self._capacity, self._filled = n_steps, 0

    def clear(self) -> None:
        """Forget all decisions, as is right when the games are reset."""
        self._filled = 0

    def batches(self, count: int) -> Iterator[Columns]:
        """The finished rollout in `count` random parts."""
        raise NotImplementedError

    def state_dict(self) -> Columns:
        """What it carries from one rollout into the next."""
        return {}

    def load_state_dict(self, state: Columns) -> None:
        """Go on from a `state_dict`."""

    def keep(self, row: Mapping[str, Tensor]) -> None:
        """Copy one step's tensors."""
        for name, value in row.items():
            self.column(name, value)[self._filled] = value
        self._filled += 1

    def column(self, name: str, like: Tensor) -> Tensor:
        """A column, which is made for rows like this one if it is new."""
        if name not in self.columns:
            self.columns[name] = like.new_zeros((self._capacity, *like.shape))
        return self.columns[name]

    def minibatches(self, usable: Tensor, count: int, *names: str) -> Iterator[Columns]:
        """Deal the rows that `usable` marks into `count` parts. `"index"` numbers them."""
        rows = usable.flatten().nonzero().squeeze(1)
        flat = {name: self.columns[name].flatten(0, 1) for name in names}
        for part in rows[torch.randperm(len(rows), device=rows.device)].tensor_split(count):
            yield {"index": part, **{name: x.index_select(0, part) for name, x in flat.items()}}


class SeatRollout(Rollout):
    """Generalized advantage estimates for each seat of games in which any seat may decide next.

    A seat's trajectory is its own decisions. Each is paid all that the seat earns until its next
    one, and `gamma` and `gae_lambda` apply once for each. A decision whose seat has not decided
    again when the rollout ends is carried over, and learned from with the next rollout.

    Call `add` for each of `n_steps` steps, then `finish`, then read the `batches`.

    Args:
        n_steps: The steps of one rollout.
        players: The most seats that a game has.

    Attributes:
        carried: The decisions that wait for the next rollout, with one row a seat.
    """

    def __init__(
        self, n_steps: int, players: int, gamma: float = 1.0, gae_lambda: float = 0.95
    ) -> None:
        # The carried decisions come first, as if each seat had had one step in all games.
        super().__init__(players + n_steps)
        self.players, self.gamma, self.gae_lambda = players, gamma, gae_lambda
        self.clear()

    def clear(self) -> None:
        self.carried: Columns = {}
        self._filled = self.players

    def state_dict(self) -> Columns:
        return self.carried

    def load_state_dict(self, state: Columns) -> None:
        self.carried = state

    def add(
        self,
        seats: Tensor,
        values: Tensor,
        rewards: Tensor,
        ended: Tensor,
        *,
        final_values: Tensor | None = None,
        learning: Tensor | None = None,
        **kept: Tensor,
    ) -> None:
        """Add one decision of each game.

        Args:
            seats: Who decided.
            values: What that seat expected to earn.
            rewards: What the step paid every seat, as `(games, players)`.
            ended: Whether it ended the game, truncated or not.
            final_values: What every seat could still expect from a truncated game, and else zero.
            learning: Which decisions to learn from. By default all.
            **kept: Whatever else `batches` is to give back, such as observations and actions.
        """
        if final_values is not None:
            rewards = rewards + self.gamma * final_values
        if missing := self.players - rewards.shape[1]:
            rewards = torch.nn.functional.pad(rewards, (0, missing))
        learning = torch.ones_like(ended) if learning is None else learning
        own = {"seats": seats, "rewards": rewards, "ended": ended, "learning": learning}
        self.keep({"values": values, **own, **kept})

    def finish(self, next_seats: Tensor, next_values: Tensor) -> None:
        """Work out the advantages, given who decides next in each game and what they expect."""
        columns, steps = self.columns, self._filled
        self._put_carried_first()
        values = columns["values"]
        advantages = self.column("advantages", values[0])
        complete = self.column("complete", columns["ended"][0]).fill_(False)

        # Going backward, each seat has what it earns until its next decision, and what follows.
        earned = torch.zeros_like(columns["rewards"][0])
        ahead = torch.zeros_like(earned).scatter_(1, next_seats[:, None], next_values[:, None])
        closed = torch.zeros_like(earned, dtype=torch.bool).scatter_(1, next_seats[:, None], True)
        open_since, open_earned = torch.full_like(earned, -1).long(), torch.zeros_like(earned)
        for step in reversed(range(steps)):
            seat, ended = columns["seats"][step, :, None], columns["ended"][step, :, None]
            earned = earned.masked_fill_(ended, 0) + columns["rewards"][step]
            ahead.masked_fill_(ended, 0)
            closed |= ended
            target = earned.gather(1, seat) + self.gamma * ahead.gather(1, seat)
            complete[step] = closed.gather(1, seat).squeeze(1)
            advantages[step] = (target.squeeze(1) - values[step]) * complete[step]

            opens = ~closed & (torch.arange(self.players, device=seat.device) == seat)
            open_since.masked_fill_(opens, step)
            open_earned += earned * opens
            ahead.scatter_(1, seat, (values[step] + self.gae_lambda * advantages[step])[:, None])
            earned.scatter_(1, seat, 0)
            closed.scatter_(1, seat, True)
        complete &= columns["learning"]
        torch.add(advantages, values, out=self.column("returns", values[0]))
        self._carry(open_since.T, open_earned.T)
        self._filled = self.players

    def batches(self, count: int) -> Iterator[Columns]:
        """The finished rollout in `count` random parts, with `advantages` and `returns`."""
        bookkeeping = ("rewards", "ended", "learning", "complete")
        names = [name for name in self.columns if name not in bookkeeping]
        return self.minibatches(self.columns["complete"], count, *names)

    def explained_variance(self) -> float:
        """The share of the variance of the finished rollout's returns that the values foresaw."""
        errors, returns = (
            self.columns[name][self.columns["complete"]] for name in ("advantages", "returns")
        )
        if len(returns) < 2:
            return math.nan
        return 1 - (errors.var() / returns.var()).item()

    def _put_carried_first(self) -> None:
        first = {name: column[: self.players] for name, column in self.columns.items()}
        first["learning"].fill_(False)
        for name, rows in self.carried.items():
            first[name].copy_(rows)
        first["seats"][:] = torch.arange(self.players)[:, None]
        first["ended"].fill_(False)

    def _carry(self, steps: Tensor, earned: Tensor) -> None:
        """Keep each seat's open decision. Both arguments have a row a seat and a column a game."""
        games = torch.arange(steps.shape[1], device=steps.device)
        derived = ("advantages", "returns", "complete", "seats", "ended")
        self.carried = {
            name: column[steps, games]
            for name, column in self.columns.items()
            if name not in derived
        }
        self.carried["learning"] &= steps >= 0
        self.carried["rewards"] = torch.diag_embed(earned.T).transpose(0, 1)
