"""A policy that scores every legal action with the same small network."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from stable_baselines3.common.type_aliases import Schedule
from torch import Tensor, nn

from planets_env import InvalidInput, Ruleset
from planets_training.devices import TensorFeaturizer
from planets_training.networks.lean import LeanPolicy


class ScorerPolicy(LeanPolicy):
    """The torch side of `planets_agents.policies.networks.Scorer`, with a value on its trunk.

    It reads the env's own observations, scaled or as `int8`, so it cannot follow a `VecNormalize`
    of observations.

    Args:
        ruleset: The env's `ruleset`.
        trunk: The widths of the layers that read the situation.
        head: The widths of the layers that run once for each legal action.
    """

    never_reads = ("observe_previews",)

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
        if settings.get("net_arch") or settings.get("activation_fn", nn.ReLU) is not nn.ReLU:
            raise InvalidInput("A ScorerPolicy has ReLU layers, whose widths are trunk and head.")
        self._widths = tuple(trunk), tuple(head)
        self.bind(ruleset)
        super().__init__(observation_space, action_space, lr_schedule, **settings)

    def bind(self, ruleset: Ruleset) -> None:
        """Read the observations of other options of its game, such as another board."""
        self.ruleset, self._featurizer = ruleset, TensorFeaturizer(ruleset)
        self._high = ruleset.observation.high.astype(np.float32)

    def _get_constructor_parameters(self) -> dict[str, Any]:
        settings = super()._get_constructor_parameters()
        del settings["net_arch"], settings["activation_fn"]
        return settings | {
            "ruleset": self.ruleset,
            "trunk": self._widths[0],
            "head": self._widths[1],
        }

    def _build(self, lr_schedule: Schedule) -> None:
        trunk, head = self._widths
        self.trunk = _layers(self._featurizer.situation_size, *trunk, head[0])
        self.choice = nn.Linear(self._featurizer.choice_size, head[0])
        self.head = _layers(*head, 1)
        self.value_net = nn.Linear(trunk[-1], 1)
        gains = {self.trunk[-1]: 0.5, self.head[-1]: 0.01, self.value_net: 0.1}
        for layer in self.modules():
            self.init_weights(layer, gains.get(layer, 2**0.5))
        settings = {"lr": lr_schedule(1), **self.optimizer_kwargs}
        self.optimizer = self.optimizer_class(self.parameters(), **settings)

    @property
    def action_net(self) -> nn.Module:  # type: ignore[override]
        """The layer that gives the scores, under its name in other policies."""
        return self.head[-1]

    @property
    def device(self) -> torch.device:
        """As in the base class, which walks through all modules each time."""
        return self.choice.weight.device

    def _counts(self, obs: Tensor) -> Tensor:
        """Observations as the `int8` that the featurizer takes."""
        is_scaled = obs.dtype != torch.int8
        in_range = not is_scaled or not len(obs) or 0 <= obs.min() <= obs.max() <= 1
        if obs.shape[1:] != self._high.shape or not in_range:
            raise InvalidInput(
                f"A ScorerPolicy reads the observations of {self.ruleset.id} as the env gives "
                "them, with no wrapper that changes them."
            )
        if is_scaled:
            return (obs.detach() * torch.as_tensor(self._high, device=obs.device) + 0.5).char()
        return obs

    def _context(self, situations: Tensor) -> Tensor:
        context = situations
        for layer in list(self.trunk)[:-1]:
            context = layer(context).relu_()
        return context

    def score(self, obs: Tensor, rows: Tensor, actions: Tensor) -> tuple[Tensor, Tensor]:
        situations, choices = self._featurizer(self._counts(obs), rows, actions)
        context = self._context(situations)
        hidden = self.choice(choices)
        hidden += self.trunk[-1](context).index_select(0, rows)
        for layer in self.head:
            hidden = layer(hidden.relu_())
        return hidden.squeeze(1), self.value_net(context)

    def predict_values(self, obs: Any) -> Tensor:
        situations = self._featurizer.situations(self._counts(obs))
        values: Tensor = self.value_net(self._context(situations))
        return values


def _layers(*widths: int) -> nn.ModuleList:
    return nn.ModuleList(nn.Linear(*pair) for pair in pairwise(widths))
