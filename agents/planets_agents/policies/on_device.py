"""A policy's features and arithmetic on a GPU. They round as on the CPU, so games stay the same."""

from functools import cache, lru_cache
from typing import Any

import numpy as np

from planets_agents.knowledge import knowledge_of
from planets_agents.policies.features import Featurizer
from planets_env import DeviceArray, Ruleset
from planets_env.kit import Array, Device, DeviceKernel, Engine, fill, rule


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


@rule
def _place(thread: int, out: Array) -> tuple[int, int]:
    """Neighboring threads get neighboring cells, which a GPU reads and writes together."""
    row = thread // out.shape[1]
    return row, thread - row * out.shape[1]


def _take_cell(thread: int, values: Array, rows: Array, out: Array) -> None:
    row, column = _place(thread, out)
    out[row, column] = values[rows[row], column]


def _add_cell(thread: int, values: Array, others: Array, rows: Array, out: Array) -> None:
    row, column = _place(thread, out)
    out[row, column] = values[row, column] + others[rows[row], column]


def _scale_cell(thread: int, counts: Array, high: Array, out: Array) -> None:
    row, column = _place(thread, out)
    out[row, column] = np.float32(counts[row, column]) / high[column]


def _rectify_cell(thread: int, values: Array, out: Array) -> None:
    row, column = _place(thread, out)
    out[row, column] = 0 if values[row, column] < 0 else values[row, column]


def _sum_products(thread: int, inputs: Array, weights: Array, bias: Array, out: Array) -> None:
    """In the order of `add_products`: those that are not zero in fours, then the rest singly."""
    row, unit = _place(thread, out)
    total, waiting = bias[unit], 0
    a = b = c = np.float32(0)
    for cell in range(inputs.shape[1]):
        if inputs[row, cell] != 0:
            product = inputs[row, cell] * weights[cell, unit]
            if waiting == 3:
                total += (a + b) + (c + product)
                a = b = c = np.float32(0)
            else:
                a, b, c = b, c, product
            waiting = (waiting + 1) & 3
    out[row, unit] = total + a + b + c


_TAKE, _ADD, _SCALE, _RECTIFY, _SUM = (
    DeviceKernel(each, "policies")
    for each in (_take_cell, _add_cell, _scale_cell, _rectify_cell, _sum_products)
)


def _each_cell(kernel: DeviceKernel, shape: Any, dtype: Any, first: Any, *others: Any) -> Any:
    out = DeviceArray.empty(first.device, shape, dtype)
    kernel(first.device, out.size, first, *others, out)
    return out


def take_rows(values: Any, rows: Array) -> Any:
    """`values[rows]`, for rows that are known to be there."""
    return _each_cell(_TAKE, (len(rows), values.shape[1]), values.dtype, values, rows)


def add_rows(values: Any, others: Any, rows: Array) -> Any:
    """`values + others[rows]`."""
    return _each_cell(_ADD, values.shape, np.float32, values, others, rows)


def scale(counts: Any, high: Array) -> Any:
    """`counts[:, : len(high)] / high`."""
    return _each_cell(_SCALE, (len(counts), len(high)), np.float32, counts, high)


def rectify(values: Any) -> Any:
    """`maximum(values, 0)`."""
    return _each_cell(_RECTIFY, values.shape, np.float32, values)


def apply_layer(inputs: Any, weights: Any, bias: Any) -> Any:
    """`inputs @ weights + bias`."""
    return _each_cell(_SUM, (len(inputs), len(bias)), np.float32, inputs, weights, bias)
