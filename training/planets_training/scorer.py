"""A policy that scores every legal action with the same small network."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from stable_baselines3.common.type_aliases import Schedule
from torch import Tensor, nn

from planets_agents.policies.features import Describer
from planets_env import Ruleset
from planets_env.kit import Array
from planets_training.lean import LeanPolicy


class ScorerPolicy(LeanPolicy):
    """The torch side of `planets_agents.policies.networks.Scorer`, with a value on its trunk.

    It reads the env's own observations, so it cannot follow a `VecNormalize` of observations.

    Args:
        ruleset: The env's `ruleset`.
        trunk: The widths of the layers that read the situation.
        head: The widths of the layers that run once for each legal action.
    """

    def __init__(
        self,
        observation_space: spaces.Space[Any],
        action_space: spaces.Space[Any],
        lr_schedule: Schedule,
        ruleset: Ruleset,
        trunk: Sequence[int] = (128, 128),
        head: Sequence[int] = (48, 32),
        **settings: Any,
    ) -> None:
        self.ruleset, self._widths = ruleset, (tuple(trunk), tuple(head))
        self._describe = Describer(ruleset)
        self._high = ruleset.observation.high.astype(np.float32)
        super().__init__(observation_space, action_space, lr_schedule, **settings)

    def _build(self, lr_schedule: Schedule) -> None:
        trunk, head = self._widths
        self.trunk = _layers(self._describe.situation_size, *trunk, head[0])
        self.choice = nn.Linear(self._describe.choice_size, head[0])
        self.head = _layers(*head, 1)
        self.value_net = nn.Linear(trunk[-1], 1)
        gains = [
            (self, 2**0.5),
            (self.trunk[-1], 0.5),
            (self.head[-1], 0.01),
            (self.value_net, 0.1),
        ]
        for part, gain in gains:
            for layer in part.modules():
                self.init_weights(layer, gain)
        settings = {"lr": lr_schedule(1), **self.optimizer_kwargs}
        self.optimizer = self.optimizer_class(self.parameters(), **settings)

    def _read(self, obs: Tensor, rows: Array, actions: Array) -> tuple[Tensor, Tensor]:
        """What the trunk makes of each situation, and the features of each action."""
        counts = obs.cpu().numpy() * self._high
        counts += 0.5
        situations, choices = self._describe(counts.astype(np.int8), rows, actions)
        context = self.tensor(situations)
        for layer in list(self.trunk)[:-1]:
            context = torch.relu_(layer(context))
        return context, self.tensor(choices)

    def score(self, obs: Tensor, rows: Array, actions: Array) -> tuple[Tensor, Tensor]:
        context, choices = self._read(obs, rows, actions)
        hidden = self.choice(choices)
        hidden += self.trunk[-1](context).index_select(0, self.tensor(rows))
        for layer in self.head:
            hidden = layer(torch.relu_(hidden))
        return hidden.squeeze(1), self.value_net(context)

    def predict_values(self, obs: Any) -> Tensor:
        no_actions = np.zeros(0, np.int64)
        values: Tensor = self.value_net(self._read(obs, no_actions, no_actions)[0])
        return values


def _layers(*widths: int) -> nn.ModuleList:
    return nn.ModuleList(nn.Linear(*pair) for pair in pairwise(widths))
