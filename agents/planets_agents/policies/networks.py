"""The MLP and the scorer that a policy file can hold, in NumPy."""

from collections.abc import Callable, Mapping
from itertools import pairwise
from typing import Protocol

import numpy as np

from planets_agents.policies.features import Featurizer
from planets_agents.policies.files import Header
from planets_agents.policies.kernels import add_products
from planets_env import InvalidInput, Ruleset
from planets_env.kit import Array

ACTIVATIONS: dict[str, Callable[[Array], Array]] = {
    "relu": lambda x: np.maximum(x, 0),
    "tanh": np.tanh,
    "leaky_relu": lambda x: np.maximum(x, np.float32(0.01) * x),
    "elu": lambda x: np.where(x > 0, x, np.expm1(np.minimum(x, 0))),
    "silu": lambda x: x * (1 + np.tanh(x / 2)) / 2,
}


class Network(Protocol):
    def bind(self, ruleset: Ruleset, cells: int) -> None:
        """Get ready to read the first `cells` of a ruleset's observations."""

    def __call__(self, observations: Array, rows: Array, actions: Array) -> Array:
        """Score the actions that `legal_pairs` lists for `int8` observations."""


class Layer:
    """A linear layer, read from `<name>.weight` and `<name>.bias` as torch lays them out."""

    def __init__(self, tensors: Mapping[str, Array], name: str) -> None:
        weight, bias = tensors.get(f"{name}.weight"), tensors.get(f"{name}.bias")
        if weight is None or bias is None or weight.ndim != 2 or bias.shape != weight.shape[:1]:
            raise InvalidInput(f"the layer {name} is missing or misshapen.")
        self.name = name
        self.outputs, self.inputs = weight.shape
        self._weights, self._bias = np.array(weight.T, order="C"), np.array(bias)

    def __call__(self, inputs: Array) -> Array:
        sums = np.empty((len(inputs), self.outputs), np.float32)
        sums[:] = self._bias
        add_products(inputs, self._weights, np.empty(self.inputs + 1, np.uint32), sums)
        return sums


def _stack(tensors: Mapping[str, Array], name: str) -> list[Layer]:
    """The layers `<name>.0`, `<name>.1` and so on. There is at least one."""
    layers = [Layer(tensors, f"{name}.0")]
    while f"{name}.{len(layers)}.weight" in tensors:
        layers.append(Layer(tensors, f"{name}.{len(layers)}"))
    return layers


def _check_chain(layers: list[Layer]) -> None:
    for before, after in pairwise(layers):
        if before.outputs != after.inputs:
            raise InvalidInput(f"the layer {after.name} does not fit {before.name}.")


def check_all_used(tensors: Mapping[str, Array], layers: list[Layer]) -> None:
    used = {f"{layer.name}.{part}" for layer in layers for part in ("weight", "bias")}
    if unused := tensors.keys() - used:
        raise InvalidInput(f"the tensor {min(unused)!r:.60} belongs to no layer.")


def _run(layers: list[Layer], activation: str, values: Array) -> Array:
    for layer in layers[:-1]:
        values = ACTIVATIONS[activation](layer(values))
    return layers[-1](values)


def look_up(table: Array, counts: Array) -> Array:
    """`table[cell, count]` for each cell of each row."""
    return np.ascontiguousarray(table[np.arange(len(table)), counts])


class Mlp:
    """`layers.0`, `layers.1`, ... lead from the scaled observation to a score for every action.

    With a `table`, the first layer reads `table[cell, count]` for each cell instead.
    """

    def __init__(self, tensors: Mapping[str, Array], activation: str, table: Array | None) -> None:
        self._table = table
        self._layers, self._activation = _stack(tensors, "layers"), activation
        self.width = self._layers[0].inputs
        _check_chain(self._layers)
        check_all_used(tensors, self._layers)

    def bind(self, ruleset: Ruleset, cells: int) -> None:
        """Get ready to read the first `cells` of a ruleset's observations."""
        inputs, outputs = self._layers[0].inputs, self._layers[-1].outputs
        if (inputs, outputs) != (cells, ruleset.action_count):
            raise InvalidInput(
                f"it reads {inputs} features and scores {outputs} actions, "
                f"but {ruleset.id} has {cells} and {ruleset.action_count}."
            )
        self._high = ruleset.observation.high[:cells].astype(np.float32)
        if self._table is not None and self._table.shape != (cells, self._high.max() + 1):
            raise InvalidInput(f"its table of inputs does not fit {ruleset.id}.")

    def context(self, observations: Array) -> Array:
        """What a value head reads, in rows of `width`: here the inputs."""
        counts = observations[:, : len(self._high)]
        return counts / self._high if self._table is None else look_up(self._table, counts)

    def __call__(self, observations: Array, rows: Array, actions: Array) -> Array:
        inputs = self.context(observations)
        scores: Array = _run(self._layers, self._activation, inputs)[rows, actions]
        return scores


class Scorer:
    """Scores each legal action with the same weights.

    `trunk` reads the situation and ends in a query. That is added to what `choice` reads from an
    action's features, and `head` turns the sum into the action's score.
    """

    def __init__(self, tensors: Mapping[str, Array], activation: str) -> None:
        self._trunk, self._head = _stack(tensors, "trunk"), _stack(tensors, "head")
        self._choice, self._activation = Layer(tensors, "choice"), activation
        self.width = self._trunk[-1].inputs
        _check_chain([*self._trunk, *self._head])
        _check_chain([self._choice, *self._head])
        check_all_used(tensors, [*self._trunk, self._choice, *self._head])

    def bind(self, ruleset: Ruleset, cells: int) -> None:
        """Get ready to read a ruleset's observations."""
        self._ruleset, self._featurizer = ruleset, Featurizer(ruleset)
        sizes = self._trunk[0].inputs, self._choice.inputs, self._head[-1].outputs
        if sizes != (self._featurizer.situation_size, self._featurizer.choice_size, 1):
            raise InvalidInput(f"its layers do not fit the features of {ruleset.id}.")

    def context(self, observations: Array) -> Array:
        """What a value head reads, in rows of `width`: here what the query is made from."""
        values = self._featurizer.situations(observations)
        for layer in self._trunk[:-1]:
            values = ACTIVATIONS[self._activation](layer(values))
        return values

    def __call__(self, observations: Array, rows: Array, actions: Array) -> Array:
        situations, choices = self._featurizer(observations, rows, actions)
        hidden, queries = self._choice(choices), _run(self._trunk, self._activation, situations)
        hidden += queries[rows]
        return _run(self._head, self._activation, ACTIVATIONS[self._activation](hidden))[:, 0]


class ValueHead:
    """`value.0`, `value.1`, ... lead from a network's context to the seat's expected reward."""

    def __init__(self, tensors: Mapping[str, Array], activation: str, network: Mlp | Scorer):
        self._layers = _stack(tensors, "value")
        self._activation, self._network = activation, network
        _check_chain(self._layers)
        check_all_used(tensors, self._layers)
        if (self._layers[0].inputs, self._layers[-1].outputs) != (network.width, 1):
            raise InvalidInput("its value head does not fit its other layers.")

    def __call__(self, observations: Array) -> Array:
        return _run(self._layers, self._activation, self._network.context(observations))[:, 0]


def build_network(header: Header, tensors: Mapping[str, Array]) -> tuple[Network, ValueHead | None]:
    """The network that a policy file describes, and its value head if it has one."""
    of_value = [name for name in tensors if header.value and name.startswith("value.")]
    layers = dict(tensors)
    value = {name: layers.pop(name) for name in of_value}
    if header.inputs and (header.network != "mlp" or "inputs.table" not in layers):
        raise InvalidInput("its table of inputs is missing, or belongs to no MLP.")
    network: Mlp | Scorer
    if header.network == "scorer":
        network = Scorer(layers, header.activation)
    else:
        table = layers.pop("inputs.table") if header.inputs else None
        network = Mlp(layers, header.activation, table)
    return network, ValueHead(value, header.activation, network) if header.value else None
