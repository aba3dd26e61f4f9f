"""Policies that spend no work on illegal actions. Few of the ids are ever legal."""

import math
from typing import Any, ClassVar

import numpy as np
import torch
from gymnasium.spaces import Box, Discrete, Space
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.torch_layers import (
    BaseFeaturesExtractor,
    FlattenExtractor,
    MlpExtractor,
)
from torch import Tensor

from planets_agents.policies.features import legal_pairs
from planets_env import InvalidInput
from planets_env.kit import Array
from planets_training import devices

_MASKED_LOG_PROB = -1e8  # As in sb3-contrib, where it is finite so that losses are.
_NO_ACTION = 2**31


class LegalDistribution:
    """A categorical distribution for each of `size` rows, over its legal actions alone.

    `scores`, `rows` and `actions` have one entry for each legal action, row by row.
    """

    def __init__(self, scores: Tensor, rows: Tensor, actions: Tensor, size: int) -> None:
        self.rows, self.actions, self._size = rows, actions, size
        shifted = scores - self.spread(self._row_max(scores.detach()))
        self.log_probs = shifted - self.spread(self.row_sum(shifted.exp()).log())

    @classmethod
    def of(cls, logits: Tensor, masks: Tensor) -> "LegalDistribution":
        """From a logit for every action."""
        rows, actions = legal_actions(masks, (len(logits), logits.shape[1]), logits.device)
        scores = logits.flatten().index_select(0, rows * logits.shape[1] + actions)
        return cls(scores, rows, actions, len(logits))

    def spread(self, by_row: Tensor) -> Tensor:
        """From one number a row to one for each legal action."""
        return by_row.index_select(0, self.rows)  # Quicker than indexing.

    def row_sum(self, values: Tensor) -> Tensor:
        """From one number for each legal action to their sum in each row."""
        return values.new_zeros(self._size).index_add_(0, self.rows, values)

    def _row_max(self, values: Tensor) -> Tensor:
        empty = values.new_zeros(self._size)
        return empty.scatter_reduce_(0, self.rows, values, "amax", include_self=False)

    def shifted(self, amounts: Tensor) -> "LegalDistribution":
        """The distribution with an amount added to each score."""
        return LegalDistribution(self.log_probs + amounts, self.rows, self.actions, self._size)

    def log_prob(self, actions: Tensor) -> Tensor:
        """The log-probability of one action a row."""
        taken = (self.actions == self.spread(actions.reshape(self._size))).nonzero().squeeze(1)
        masked = self.log_probs.new_full((self._size,), _MASKED_LOG_PROB)
        rows, log_probs = self.rows.index_select(0, taken), self.log_probs.index_select(0, taken)
        return masked.scatter_(0, rows, log_probs)

    def entropy(self) -> Tensor:
        return -self.row_sum(self.log_probs.exp() * self.log_probs)

    def get_actions(self, deterministic: bool = False) -> Tensor:
        """The likeliest action of each row, or a sample by the Gumbel-max trick."""
        keys = self.log_probs.detach()
        if not deterministic:
            keys = keys - torch.rand_like(keys).log_().neg_().log_()
        best = keys == self.spread(self._row_max(keys))
        chosen = -self._row_max(torch.where(best, -self.actions, -_NO_ACTION))
        if chosen.max() == _NO_ACTION:
            raise InvalidInput("The policy's scores are not finite. Has its training diverged?")
        return chosen


class LeanPolicy(MaskableActorCriticPolicy):
    """A policy for a `Discrete` action space that works with a `LegalDistribution`."""

    runs_extractor: ClassVar[bool] = False
    """Whether `score` heeds `features_extractor_class`, which is otherwise refused."""

    def make_features_extractor(self) -> BaseFeaturesExtractor:
        name = type(self).__name__
        count_actions(name, self.action_space)
        if not self.runs_extractor and self.features_extractor_class is not FlattenExtractor:
            raise InvalidInput(f"{name} takes no features extractor. LeanMlpPolicy does.")
        return super().make_features_extractor()

    def score(self, obs: Tensor, rows: Tensor, actions: Tensor) -> tuple[Tensor, Tensor]:
        """The score of each legal action, and the value of each observation."""
        raise NotImplementedError

    def assess(self, obs: Any, masks: Any) -> tuple[LegalDistribution, Tensor]:
        """The distribution over the legal actions, and the values."""
        shape = _count_rows(obs), count_actions(type(self).__name__, self.action_space)
        masks = np.ones(shape, bool) if masks is None else masks
        rows, actions = legal_actions(masks, shape, self.device)
        scores, values = self.score(obs, rows, actions)
        return LegalDistribution(scores, rows, actions, shape[0]), values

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
        """The stock distribution. It can be masked anew, so it scores illegal actions too."""
        scores = self.assess(obs, None)[0].log_probs
        distribution = self.action_dist.proba_distribution(scores)
        distribution.apply_masking(action_masks)
        return distribution

    def _predict(
        self, observation: Any, deterministic: bool = False, action_masks: Array | None = None
    ) -> Tensor:
        return self.assess(observation, action_masks)[0].get_actions(deterministic)


def assess(policy: Any, inputs: Tensor, masks: Tensor) -> tuple[LegalDistribution, Tensor]:
    """`LeanPolicy.assess`, for any `MaskableActorCriticPolicy`."""
    if isinstance(policy, LeanPolicy):
        return policy.assess(inputs, masks)
    logits = policy.get_distribution(inputs, masks).distribution.logits
    return LegalDistribution.of(logits, masks), policy.predict_values(inputs)


def legal_actions(
    masks: Any, shape: tuple[int, int], device: torch.device
) -> tuple[Tensor, Tensor]:
    """The row and the id of every legal action, row by row."""
    table = devices.as_tensor(masks, device)
    if table.numel() != math.prod(shape):
        raise InvalidInput(f"The masks must have the shape {shape}, not {tuple(table.shape)}.")
    if table.is_cpu:  # NumPy is several times quicker at this.
        rows, actions = map(torch.from_numpy, legal_pairs(table.numpy().reshape(shape)))
    else:
        rows, actions = table.reshape(shape).nonzero(as_tuple=True)
    if len(rows.unique_consecutive()) < shape[0]:  # type: ignore[no-untyped-call]
        raise InvalidInput("A mask has no legal action.")
    return rows, actions


def _count_rows(obs: Any) -> int:
    return len(next(iter(obs.values())) if isinstance(obs, dict) else obs)


def count_actions(subject: str, space: Space[Any]) -> int:
    if not isinstance(space, Discrete):
        raise InvalidInput(f"{subject} needs a Discrete action space, not {space}.")
    return int(space.n)


class LeanMlpPolicy(LeanPolicy):
    """The network of `"MlpPolicy"`, with the same options and weights, but quicker to train."""

    runs_extractor = True

    def score(self, obs: Tensor, rows: Tensor, actions: Tensor) -> tuple[Tensor, Tensor]:
        for_actor, for_critic = self._latents(obs)
        table = self.action_net(for_actor)
        legal = rows * table.shape[1] + actions
        return table.flatten().index_select(0, legal), self.value_net(for_critic)

    def _latents(self, obs: Any) -> tuple[Tensor, Tensor]:
        mlp, space = self.mlp_extractor, self.observation_space
        plain = type(self.features_extractor) is FlattenExtractor and type(mlp) is MlpExtractor
        if plain and isinstance(space, Box) and len(space.shape) == 1 and not obs.requires_grad:
            # Cells for missing seats and places are zero in every row, and add nothing to any sum.
            inputs = obs.float()
            cells = inputs.abs().amax(0).nonzero().squeeze(1)
            in_use = inputs.index_select(1, cells)
            for_actor, for_critic = (
                _through(network, in_use, cells) if len(network) else inputs
                for network in (mlp.policy_net, mlp.value_net)
            )
            return for_actor, for_critic
        features: Any = self.extract_features(obs)
        if self.share_features_extractor:
            return mlp(features)  # type: ignore[no-any-return]
        return mlp.forward_actor(features[0]), mlp.forward_critic(features[1])


def _through(network: Any, inputs: Tensor, cells: Tensor) -> Tensor:
    """Run layers on some of their input's cells, where the others are zero."""
    first, *others = network
    hidden = torch.nn.functional.linear(inputs, first.weight.index_select(1, cells), first.bias)
    for layer in others:
        hidden = layer(hidden)
    return hidden
