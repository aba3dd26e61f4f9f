"""Targets for all actions at once: each is played on a copy, and the critic values the result.

The engine is far quicker than the network, and the copies share their dice. So one decision tells
the policy how its actions compare, where PPO hears of one action and has to average out the luck.
"""

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor

from planets_env import Batch
from planets_env.kit import Array
from planets_training.networks.critic import Critic
from planets_training.networks.lean import LegalDistribution
from planets_training.selfplay.env import LEARNER, SelfPlayEnv
from planets_training.selfplay.offers import Offers
from planets_training.selfplay.rollouts import Columns, Rollout

_LEAST_WEIGHT = 0.02
"""Even an action that the policy has given up on counts this much, so it can come back."""
_TRIED_ABOVE = 0.3
"""An action of this weight is always tried. A lighter one is tried less often, and counts more."""


class LookaheadRollout(Rollout):
    """A rollout of action values for the policy, and of TD(lambda) returns for the critic.

    Call `add` before each step of the env, then `finish`, then read the `batches`. Whatever has a
    column a seat begins with the seat to act.
    """

    def __init__(
        self,
        critic: Critic,
        offers: Offers,
        n_steps: int,
        gamma: float,
        td_lambda: float,
        sharpness: float,
    ) -> None:
        super().__init__(n_steps)
        self.critic, self.offers, self.gamma, self.td_lambda = critic, offers, gamma, td_lambda
        self.sharpness, self._device = sharpness, critic.opponent.device

    def add(
        self, env: SelfPlayEnv, choices: LegalDistribution, actions: Tensor, **kept: Tensor
    ) -> None:
        """Try out actions in the env's games, among them those that are about to be played."""
        batch, probabilities = env.batch, choices.log_probs.exp()
        weights = probabilities.sqrt() + _LEAST_WEIGHT
        chance = (weights / _TRIED_ABOVE).clamp_(max=1)
        played = choices.actions == choices.spread(actions)
        tried = (played | (torch.rand_like(chance) < chance)).nonzero().squeeze(1)
        rows = choices.rows.index_select(0, tried)
        tried_actions = choices.actions.index_select(0, tried)
        # With a sharpness above 1, the critic values play that explores less.
        sharpened = (probabilities**self.sharpness / chance).index_select(0, tried)
        probabilities = _shares(sharpened, rows, batch.size)
        weights = _shares((weights / chance).index_select(0, tried), rows, batch.size)

        values, later, going_on = self._try(env, rows.cpu().numpy(), tried_actions.cpu().numpy())
        expected = values.new_zeros(batch.size, values.shape[1])
        expected.index_add_(0, rows, probabilities[:, None] * values)
        played = played[tried].nonzero().squeeze(1)
        seats = np.asarray(batch.to_act)
        order = self._seats_from(seats, batch.players)

        # Only the cells of the tried actions are ever read, so the others need no clearing.
        masks = torch.zeros(batch.masks.shape, dtype=torch.bool, device=self._device)
        masks[rows, tried_actions] = True
        own_values = values.gather(1, order[rows, :1]).squeeze(1) - self.offers.costs[tried_actions]
        for name, numbers in (("action_values", own_values), ("weights", weights)):
            table = self.column(name, numbers[0].expand(masks.shape))
            table[self._filled, rows, tried_actions] = numbers
        if (opponents := self._opponents(env, np.arange(batch.size), order)) is not None:
            kept["opponents"] = opponents
        row = {"masks": masks, "views": self.critic.read(batch, seats), "order": order}
        row |= {"expected": expected, "later": later[played], "going_on": going_on[played]}
        self.keep({**row, **kept, "players": self._tensor(batch.players.copy())})

    def _try(self, env: SelfPlayEnv, slots: Array, actions: Array) -> tuple[Tensor, Tensor, Tensor]:
        """What each action and the state after it are worth to every seat, and if play goes on."""
        copies = env.batch.take(slots, auto_reset=False)
        seats = np.array(copies.to_act)
        seen = copies.observations.copy() if callable(env.reward) else copies.observations
        copies.step(actions)
        self.offers.settle(copies, env.seating.seated[slots] == LEARNER)
        step = env.step_of(copies, seen, seats, actions)
        later = self._values(env, copies, slots, np.where(copies.done, seats, copies.to_act))
        later *= self._tensor(~step.terminated)[:, None]
        values = self._discounts(seats) * later
        values[:, : step.rewards.shape[1]] += self._tensor(step.rewards)
        return values, later, self._tensor(~copies.done)

    def _values(self, env: SelfPlayEnv, games: Batch, slots: Array, seats: Array) -> Tensor:
        order = self._seats_from(seats, games.players)
        views, players = self.critic.read(games, seats), self._tensor(games.players.copy())
        values: Tensor = self.critic(views, players, self._opponents(env, slots, order))
        return values.new_empty(values.shape).scatter_(1, order, values)

    def _opponents(self, env: SelfPlayEnv, slots: Array, order: Tensor) -> Tensor | None:
        if not env.seating.players:
            return None
        return self._tensor(env.seating.seated[slots] != LEARNER).gather(1, order)

    def _seats_from(self, seats: Array, players: Array) -> Tensor:
        """Each game's seats from one onward. Those that it lacks stay at the end."""
        columns = np.arange(self.critic.players)
        onward = (seats[:, None] + columns) % players[:, None]
        return self._tensor(np.where(columns < players[:, None], onward, columns))

    def _discounts(self, seats: Array | Tensor) -> Tensor | float:
        """A seat discounts at its own decisions alone."""
        if self.gamma == 1:
            return 1.0
        own = self._tensor(seats)[:, None] == self._tensor(np.arange(self.critic.players))
        return torch.where(own, self.gamma, 1.0)

    def finish(self) -> None:
        """Work out the returns. The luck of drawing one action is taken out of each of them."""
        columns = self.columns
        returns = self.column("returns", columns["expected"][0])
        td_error = torch.zeros_like(returns[0])
        for step in reversed(range(self._filled)):
            order = columns["order"][step]
            carried = self.td_lambda * columns["going_on"][step, :, None] * td_error
            by_seat = columns["expected"][step] + self._discounts(order[:, 0]) * carried
            returns[step] = by_seat.gather(1, order)
            if step:
                td_error = by_seat - columns["later"][step - 1]
        self.clear()

    def batches(self, count: int) -> Iterator[Columns]:
        """The finished rollout in `count` random parts."""
        names = {"observations", "masks", "learning", "views", "players", "opponents", "returns"}
        everything = torch.ones_like(self.columns["learning"])
        return self.minibatches(everything, count, *(names & self.columns.keys()))

    def targets(self, batch: Columns, choices: LegalDistribution) -> tuple[Tensor, Tensor]:
        """The value of each tried action in a minibatch, and its weight. A row's sum to 1."""
        cells = choices.spread(batch["index"]) * batch["masks"].shape[1] + choices.actions
        values, weights = self.columns["action_values"].view(-1), self.columns["weights"].view(-1)
        return values.index_select(0, cells), weights.index_select(0, cells)

    def _tensor(self, array: Array | Tensor) -> Tensor:
        return torch.as_tensor(array, device=self._device)


def _shares(amounts: Tensor, rows: Tensor, size: int) -> Tensor:
    """Each amount's share of its row's sum."""
    return amounts / amounts.new_zeros(size).index_add_(0, rows, amounts).index_select(0, rows)
