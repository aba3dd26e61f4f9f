"""The scorer's features on a GPU, for training. They equal the CPU's bit for bit."""

from functools import cache, lru_cache
from typing import Any

import numpy as np

from planets_agents.knowledge import knowledge_of
from planets_agents.policies.features import Featurizer
from planets_env import DeviceArray, Ruleset
from planets_env.kit import Array, Device, DeviceKernel, Engine, fill


class DeviceFeaturizer:
    """A `Featurizer` on a GPU. It takes any contiguous arrays that are there, such as tensors."""

    def __init__(self, ruleset: Ruleset, device: Device) -> None:
        self._sizes, self._device = Featurizer(ruleset), device
        game: Any = knowledge_of(ruleset.engine).features
        self._components = DeviceArray.of(device, game.components(ruleset))
        self._situation, self._choice = _describing_kernels(ruleset.engine)

    def __call__(self, observations: Any, rows: Any, actions: Any) -> tuple[Any, Any]:
        device, pairs = self._device, len(rows)
        choices = DeviceArray.empty(device, (pairs, self._sizes.choice_size), np.float32)
        self._choice(device, pairs, observations, self._components, rows, actions, choices)
        return self.situations(observations), choices

    def situations(self, observations: Any) -> Any:
        device, count = self._device, len(observations)
        situations = DeviceArray.empty(device, (count, self._sizes.situation_size), np.float32)
        self._situation(device, count, observations, self._components, situations)
        return situations


device_featurizer = lru_cache(maxsize=16)(DeviceFeaturizer)


@cache
def _describing_kernels(engine: Engine) -> tuple[DeviceKernel, DeviceKernel]:
    game: Any = knowledge_of(engine).features
    describe_situation, describe_choice = game.describe_situation, game.describe_choice

    def describe_row(row: int, observations: Array, components: Array, out: Array) -> None:
        fill(out[row], 0)
        describe_situation(observations[row], components, out[row])

    def describe_pair(
        pair: int, observations: Array, components: Array, rows: Array, actions: Array, out: Array
    ) -> None:
        fill(out[pair], 0)
        describe_choice(observations[rows[pair]], components, actions[pair], out[pair])

    return DeviceKernel(describe_row, engine.name), DeviceKernel(describe_pair, engine.name)
