"""A policy with a memory for each seat of each game."""

from collections.abc import Mapping

import numpy as np

from planets_agents.policies.base import TrainedWeights
from planets_agents.policies.features import legal_pairs
from planets_agents.policies.files import cells_read
from planets_agents.policies.kernels import pick_best
from planets_agents.policies.networks import Layer, check_all_used
from planets_env import InvalidInput, Ruleset, Timesteps
from planets_env.kit import MAX_SEATS, Array

_VALUES = 129
"""Those of a cell of an event, from -1 to 127."""
_TOKENS_AN_EVENT = 8
TOKENS = _TOKENS_AN_EVENT * _VALUES


def event_tokens(history: Array, lengths: Array, seats: Array) -> tuple[Array, Array]:
    """The row of each event in some histories, and its tokens, as `(events, 8)`.

    They are its kind, whose it is, its three details, its secret, its age, and the seat that looks.
    Saved policies depend on them.
    """
    rows, places = np.nonzero(np.arange(history.shape[1]) < lengths[:, None])
    events, observers = history[rows, places].astype(np.int64), seats[rows]
    owners = (events[:, 1] - observers) % MAX_SEATS
    ages = np.minimum(lengths[rows] - 1 - places, _VALUES - 2)
    values = np.column_stack([events[:, 0], owners, events[:, 2:6], ages, observers])
    return rows, values + 1 + _VALUES * np.arange(_TOKENS_AN_EVENT)


class Gru:
    """The NumPy side of `planets_training.GruNetwork`."""

    def __init__(self, tensors: Mapping[str, Array]) -> None:
        names = "observed", "cell_input", "cell_memory", "joint", "action_net"
        layers = [Layer(tensors, name) for name in names]
        self._observed, self._input, self._memory, self._joint, self._actions = layers
        others = dict(tensors)
        self._events = others.pop("events.weight", np.zeros(0))
        check_all_used(others, layers)
        features = self._observed.outputs + self._events.shape[-1]
        self.memory_size = memory = self._memory.inputs
        found = [(layer.inputs, layer.outputs) for layer in layers[1:4]]
        joint = features + memory, self._actions.inputs
        if found != [(features, 3 * memory), (memory, 3 * memory), joint]:
            raise InvalidInput("its layers do not fit each other.")
        if self._events.shape[:-1] != (TOKENS,):
            raise InvalidInput("its table of events is misshapen.")
        self.shape = self._observed.inputs, self._actions.outputs

    def __call__(self, scaled: Array, steps: Timesteps, memory: Array) -> tuple[Array, Array]:
        """The score of every action, and the memory after these decisions."""
        rows, tokens = event_tokens(steps.history, steps.history_lengths, steps.seats)
        witnessed = np.zeros((len(scaled), self._events.shape[1]), np.float32)
        np.add.at(witnessed, rows, np.maximum(self._events[tokens].sum(axis=1), 0))
        features = np.hstack([np.maximum(self._observed(scaled), 0), witnessed])

        reset_in, keep_in, new_in = np.split(self._input(features), 3, axis=1)
        reset_own, keep_own, new_own = np.split(self._memory(memory), 3, axis=1)
        reset, keep = _sigmoid(reset_in + reset_own), _sigmoid(keep_in + keep_own)
        memory = (1 - keep) * np.tanh(new_in + reset * new_own) + keep * memory
        return self._actions(np.maximum(self._joint(np.hstack([features, memory])), 0)), memory


def _sigmoid(values: Array) -> Array:
    squashed: Array = (1 + np.tanh(values / 2)) / 2
    return squashed


class RecurrentPolicy(TrainedWeights):
    """Samples from the softmax of its scores, or takes the best if it is `deterministic`.

    Attributes:
        memory: By slot and seat.
    """

    def _build(self, tensors: Mapping[str, Array]) -> None:
        self._network = network = Gru(tensors)
        self._shape = network.shape
        self.memory = np.zeros((0, MAX_SEATS, network.memory_size), np.float32)

    @property
    def history_rows(self) -> int:
        """How many events it was trained with. An agent cannot ask for none."""
        return self.header.history or 1

    def bind(self, ruleset: Ruleset) -> None:
        """Get ready for a game, or refuse one that the policy was not made for."""
        cells = cells_read(self.name, self.header.game, self.header.layout, ruleset)
        if self._shape != (cells, ruleset.action_count):
            raise InvalidInput(f"{self.name} cannot play: its layers do not fit {ruleset.id}.")
        self._high = ruleset.observation.high[:cells].astype(np.float32)

    def act_recurrent(self, timesteps: Timesteps) -> Array:
        """Choose for many seats at once. Call `bind` first."""
        if (missing := timesteps.slot_count - len(self.memory)) > 0:
            self.memory = np.pad(self.memory, [(0, missing), (0, 0), (0, 0)])
        if not self.header.history:
            timesteps.history_lengths[:] = 0
        before = self.memory[timesteps.slots, timesteps.seats]
        before[timesteps.starts] = 0
        scaled = timesteps.observations[:, : len(self._high)] / self._high
        scores, after = self._think(scaled, timesteps, before)
        self.memory[timesteps.slots, timesteps.seats] = after

        rows, actions = legal_pairs(timesteps.masks)
        chosen, samples = np.empty(len(timesteps), np.int64), not self.deterministic
        pick_best(scores[rows, actions], rows, actions, timesteps.seeds, samples, chosen)
        return chosen

    def _think(self, scaled: Array, steps: Timesteps, memory: Array) -> tuple[Array, Array]:
        return self._network(scaled, steps, memory)
