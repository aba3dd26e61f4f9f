"""Parts for MaskablePPO that spend no work on illegal actions. Few of the ids are ever legal."""

from collections.abc import Generator
from typing import Any

import numpy as np
import torch
from sb3_contrib.common.maskable.buffers import MaskableRolloutBuffer, MaskableRolloutBufferSamples
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.buffers import RolloutBuffer
from torch import Tensor

from planets_agents.policies.features import legal_pairs
from planets_env import InvalidInput
from planets_env.kit import Array


class LegalDistribution:
    """A categorical distribution for each of `size` rows, over its legal actions alone.

    `scores`, `rows` and `actions` have one entry for each legal action, row by row.
    """

    def __init__(self, scores: Tensor, rows: Tensor, actions: Tensor, size: int) -> None:
        self.rows, self.actions, self._size = rows, actions, size
        shifted = scores - self._row_max(scores.detach())[rows]
        self.log_probs = shifted - self._row_sum(shifted.exp()).log().index_select(0, rows)

    def _row_sum(self, values: Tensor) -> Tensor:
        return values.new_zeros(self._size).index_add(0, self.rows, values)

    def _row_max(self, values: Tensor) -> Tensor:
        empty = values.new_zeros(self._size)
        return empty.scatter_reduce(0, self.rows, values, "amax", include_self=False)

    def log_prob(self, actions: Tensor) -> Tensor:
        """The log-probability of one legal action a row."""
        return self._row_sum(self.log_probs * (self.actions == actions[self.rows]))

    def entropy(self) -> Tensor:
        return -self._row_sum(self.log_probs.exp() * self.log_probs)

    def get_actions(self, deterministic: bool = False) -> Tensor:
        """The likeliest action of each row, or a sample by the Gumbel-max trick."""
        keys = self.log_probs.detach()
        if not deterministic:
            keys = keys - torch.rand_like(keys).log().neg().log()
        best = keys == self._row_max(keys)[self.rows]
        return -self._row_max(torch.where(best, -self.actions, -(2**31)))


class LeanPolicy(MaskableActorCriticPolicy):
    """A policy for a `Discrete` action space that works with a `LegalDistribution`."""

    def score(self, obs: Tensor, rows: Array, actions: Array) -> tuple[Tensor, Tensor]:
        """The score of each legal action, and the value of each observation."""
        raise NotImplementedError

    def assess(self, obs: Any, masks: Any) -> tuple[LegalDistribution, Tensor]:
        """The distribution over the legal actions, and the values."""
        if masks is None:
            masks = np.ones((len(obs), self.action_space.n), bool)  # type: ignore[attr-defined]
        table = (masks.cpu().numpy() if isinstance(masks, Tensor) else np.asarray(masks)).reshape(
            len(obs), -1
        )
        if not table.any(axis=1).all():
            raise InvalidInput("A mask has no legal action.")
        rows, actions = legal_pairs(table)
        scores, values = self.score(obs, rows, actions)
        return LegalDistribution(scores, self.tensor(rows), self.tensor(actions), len(obs)), values

    def tensor(self, array: Array) -> Tensor:
        return torch.as_tensor(array, device=self.device)

    def forward(
        self, obs: Tensor, deterministic: bool = False, action_masks: Array | None = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        distribution, values = self.assess(obs, action_masks)
        actions = distribution.get_actions(deterministic)
        return actions, values, distribution.log_prob(actions)

    def evaluate_actions(
        self, obs: Tensor, actions: Tensor, action_masks: Tensor | None = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        distribution, values = self.assess(obs, action_masks)
        return values, distribution.log_prob(actions), distribution.entropy()

    def get_distribution(self, obs: Any, action_masks: Array | None = None) -> Any:
        return self.assess(obs, action_masks)[0]


class LeanMlpPolicy(LeanPolicy):
    """The network of `"MlpPolicy"`, with the same options and weights, but quicker to train."""

    def score(self, obs: Tensor, rows: Array, actions: Array) -> tuple[Tensor, Tensor]:
        # Cells for missing seats and places are zero in every row, and add nothing to any sum.
        cells = obs.abs().amax(0).nonzero().squeeze(1)
        inputs, networks = (
            obs.float(),
            (self.mlp_extractor.policy_net, self.mlp_extractor.value_net),
        )
        in_use = inputs.index_select(1, cells)
        for_actor, for_critic = (
            _through(network, in_use, cells) if len(network) else inputs for network in networks
        )
        table = self.action_net(for_actor)
        legal = self.tensor(rows * table.shape[1] + actions)
        return table.flatten().index_select(0, legal), self.value_net(for_critic)


def _through(network: Any, inputs: Tensor, cells: Tensor) -> Tensor:
    """Run layers on some of their input's cells, where the others are zero."""
    first, *others = network
    hidden = torch.nn.functional.linear(inputs, first.weight.index_select(1, cells), first.bias)
    for layer in others:
        hidden = layer(hidden)
    return hidden


class LeanRolloutBuffer(MaskableRolloutBuffer):
    """Keeps masks as booleans, and neither reallocates nor reorders its large arrays."""

    def reset(self) -> None:
        kept = self.__dict__.get("observations")
        RolloutBuffer.reset(self)
        if kept is None:
            self.mask_dims = int(self.action_space.n)  # type: ignore[attr-defined]
            self.action_masks = np.ones((self.buffer_size, self.n_envs, self.mask_dims), bool)
        else:
            self.observations = kept

    def get(  # type: ignore[override]
        self, batch_size: int | None = None
    ) -> Generator[MaskableRolloutBufferSamples, None, None]:
        size = self.buffer_size * self.n_envs
        columns = (self.values, self.log_probs, self.advantages, self.returns)
        flat = [
            self.observations.reshape(size, -1),
            self.actions.reshape(size, -1),
            *(column.reshape(size) for column in columns),
            self.action_masks.reshape(size, -1),
        ]
        # Equal parts: a last minibatch of one would have no standard deviation.
        parts = max(size // (batch_size or size), 1)
        for chosen in np.array_split(np.random.permutation(size), parts):
            picked = (self.to_torch(each.take(chosen, axis=0), copy=False) for each in flat)
            yield MaskableRolloutBufferSamples(*picked)
