"""Networks with a memory for each seat of each game, for PPO."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from stable_baselines3.common.policies import BasePolicy
from stable_baselines3.common.type_aliases import Schedule
from torch import Tensor, nn

from planets_agents.policies.recurrent import TOKENS, event_tokens
from planets_env import InvalidInput
from planets_env.kit import EVENT_WIDTH, Array
from planets_training.devices import as_numpy

_EMBEDDED_EVENT = 32
_BASE_OPTIONS = "optimizer_class", "optimizer_kwargs", "normalize_images"


class RecurrentNetwork(BasePolicy):
    """The base of a policy with memory. A subclass gives the four abstract methods.

    Args:
        **options: The config's `policy_kwargs`, which go to `build`.

    Attributes:
        memory_size: How many numbers a seat remembers. They are zero at each deal.
        history_rows: The most events a decision that it was trained with.
    """

    memory_size: int
    history_rows: Tensor

    def __init__(
        self, observation_space: Any, action_space: Any, lr_schedule: Schedule, **options: Any
    ) -> None:
        shared = {name: options.pop(name) for name in _BASE_OPTIONS if name in options}
        super().__init__(observation_space, action_space, **shared)
        self._options = options
        self.register_buffer("history_rows", torch.tensor(0))
        self.build(observation_space.shape[0], int(action_space.n), **options)
        settings = {"lr": lr_schedule(1), **self.optimizer_kwargs}
        self.optimizer = self.optimizer_class(self.parameters(), **settings)

    @abstractmethod
    def build(self, cells: int, actions: int) -> None:
        """Make the layers, and set `memory_size`."""

    @abstractmethod
    def encode(self, scaled: Tensor, history: Tensor, lengths: Tensor, seats: Tensor) -> Tensor:
        """Features of each decision by itself, from its observation and the seat's new events."""

    @abstractmethod
    def remember(self, features: Tensor, memory: Tensor) -> Tensor:
        """The memory after a decision, from the one before. Only this runs step by step."""

    @abstractmethod
    def decide(self, features: Tensor, memory: Tensor) -> tuple[Tensor, Tensor]:
        """The logit of every action and the value, given the memory that `remember` made."""

    def forward(
        self, scaled: Tensor, history: Tensor, history_lengths: Tensor, seats: Tensor, memory: Any
    ) -> tuple[Tensor, Tensor, Tensor]:
        """The logits, the values and the next memory, of one decision in each row."""
        features = self.encode(scaled, history, history_lengths, seats)
        memory = self.remember(features, memory)
        return *self.decide(features, memory), memory

    def _get_constructor_parameters(self) -> dict[str, Any]:
        own = {"lr_schedule": self._dummy_schedule, **self._options}
        return super()._get_constructor_parameters() | own

    @torch.no_grad()
    def predict(
        self,
        observation: Any,
        state: tuple[Array, ...] | None = None,
        episode_start: Array | None = None,
        deterministic: bool = False,
        action_masks: Array | None = None,
    ) -> tuple[Array, tuple[Array, ...]]:
        """As in RecurrentPPO: pass back the state that it returns, and mark where games begin."""
        if self.history_rows:
            raise InvalidInput("This network reads events, which predict lacks. Use as_agent.")
        scaled: Any
        scaled, is_batch = self.obs_to_tensor(observation)
        size, device = len(scaled), self.device
        memory = torch.zeros(size, self.memory_size, device=device)
        if state is not None:
            memory = torch.tensor(state[0], device=device)
        if episode_start is not None:
            memory[np.flatnonzero(episode_start)] = 0
        none = torch.zeros(size, dtype=torch.long, device=device)
        logits, _, memory = self(scaled, none.new_zeros(size, 0, EVENT_WIDTH), none, none, memory)
        if action_masks is not None:
            logits[torch.as_tensor(action_masks, device=device).view(size, -1) == 0] = -torch.inf
        actions = logits.argmax(1) if deterministic else logits.softmax(1).multinomial(1)[:, 0]
        return as_numpy(actions if is_batch else actions[0]), (as_numpy(memory),)

    def _predict(self, observation: Any, deterministic: bool = False) -> Tensor:
        return torch.as_tensor(self.predict(as_numpy(observation), None, None, deterministic)[0])


class GruNetwork(RecurrentNetwork):
    """A GRU over a seat's own decisions. It reads the observation and a sum over the new events.

    Its `policy_kwargs` is `trunk`: the width of the layers around the GRU, and that of the memory.
    """

    def build(self, cells: int, actions: int, trunk: Sequence[int] = (128, 128)) -> None:
        if len(trunk) != 2:
            raise InvalidInput("A GRU network has two widths: its layers', and its memory's.")
        width, self.memory_size = trunk
        self.observed = nn.Linear(cells, width)
        self.events = nn.Embedding(TOKENS, _EMBEDDED_EVENT)
        self.cell = nn.GRUCell(width + _EMBEDDED_EVENT, self.memory_size)
        self.joint = nn.Linear(width + _EMBEDDED_EVENT + self.memory_size, width)
        self.action_net, self.value_net = nn.Linear(width, actions), nn.Linear(width, 1)
        nn.init.normal_(self.events.weight, std=0.15)
        gains = {self.observed: 2**0.5, self.joint: 2**0.5, self.action_net: 0.01}
        for layer, gain in gains.items():
            self.init_weights(layer, gain)

    def encode(self, scaled: Tensor, history: Tensor, lengths: Tensor, seats: Tensor) -> Tensor:
        found = event_tokens(as_numpy(history), as_numpy(lengths), as_numpy(seats))
        rows, tokens = (torch.as_tensor(each, device=scaled.device) for each in found)
        events = self.events.weight.index_select(0, tokens.flatten())
        events = events.view(*tokens.shape, _EMBEDDED_EVENT).sum(dim=1).relu()
        witnessed = events.new_zeros(len(scaled), _EMBEDDED_EVENT).index_add(0, rows, events)
        return torch.cat([self.observed(scaled).relu(), witnessed], dim=1)

    def remember(self, features: Tensor, memory: Tensor) -> Tensor:
        after: Tensor = self.cell(features, memory)
        return after

    def decide(self, features: Tensor, memory: Tensor) -> tuple[Tensor, Tensor]:
        hidden = self.joint(torch.cat([features, memory], dim=1)).relu()
        return self.action_net(hidden), self.value_net(hidden).squeeze(1)

    def tensors(self) -> dict[str, Array]:
        """The weights that play, as a policy file names them."""
        named = {}
        for name, weights in self.named_parameters():
            if name.startswith("cell."):
                part, source = name.removeprefix("cell.").split("_")
                name = f"cell_input.{part}" if source == "ih" else f"cell_memory.{part}"
            if not name.startswith("value_net."):
                named[name] = as_numpy(weights)
        return named
