"""The torch side of the network that an `AfterstatePolicy` plays with."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from stable_baselines3.common.policies import BasePolicy
from stable_baselines3.common.type_aliases import Schedule
from torch import Tensor, nn

from planets_agents.policies import AfterstatePolicy
from planets_agents.policies.afterstate import count_features, world_checksums
from planets_agents.policies.files import Header
from planets_env import InvalidInput, Ruleset, View, Views
from planets_env.kit import LANES, Array, expect
from planets_training.networks.seat_passes import Strengths, backward_kernel
from planets_training.vec.env import views_behind


class SeatNetwork(BasePolicy):
    """Gives each seat's chance to win in a position.

    Args:
        ruleset: The game. Its first world becomes the network's home.
        widths: Those of the three layers that each seat's features pass, in multiples of 64.
    """

    never_reads = ("observe_graph", "observe_previews")

    def __init__(
        self,
        observation_space: spaces.Space[Any],
        action_space: spaces.Space[Any],
        lr_schedule: Schedule,
        ruleset: Ruleset,
        widths: Sequence[int] = (192, 64, 64),
        **settings: Any,
    ) -> None:
        super().__init__(observation_space, action_space, **settings)
        check_widths(widths)
        self.ruleset, self._widths = ruleset, tuple(widths)
        self.home: Tensor
        self.register_buffer("home", torch.tensor(int(world_checksums(ruleset)[0])))
        self.embedding = nn.Parameter(0.01 * torch.randn(count_features(ruleset), widths[0]))
        self.embedding_bias = nn.Parameter(torch.zeros(widths[0]))
        self.hidden, self.code = nn.Linear(widths[0], widths[1]), nn.Linear(widths[1], widths[2])
        self.strength = nn.Parameter(0.05 * torch.randn(widths[2] // 2))
        for layer in (self.hidden, self.code):
            self.init_weights(layer, 2**0.5)
        settings = {"lr": lr_schedule(1), **self.optimizer_kwargs}
        self.optimizer = self.optimizer_class(self.parameters(), **settings)

    def bind(self, ruleset: Ruleset) -> None:
        """Play other options of its game. Its home stays, since the weights were fitted there."""
        self.ruleset = ruleset

    def _get_constructor_parameters(self) -> dict[str, Any]:
        own = {"lr_schedule": self._dummy_schedule, "ruleset": self.ruleset, "widths": self._widths}
        return super()._get_constructor_parameters() | own

    def _load_from_state_dict(self, state: Any, prefix: str, *args: Any) -> None:
        state.setdefault(f"{prefix}home", self.home)  # Release 0.1.0 stored none.
        super()._load_from_state_dict(state, prefix, *args)

    def forward(self, features: Array, positions: Array, players: Array) -> Tensor:
        """Log-chances as `(seats, positions)`, for some rows of features that have a row a seat."""
        layers = [self.embedding, self.embedding_bias, *self.hidden.parameters()]
        layers += [*self.code.parameters(), self.strength]
        strengths: Tensor = Strengths.apply(features, positions, players, *layers)  # type: ignore[no-untyped-call]
        return strengths.T.log_softmax(dim=0)

    def expect_passes(self) -> None:
        """Let a first run compile the forward and the backward pass beside other kernels."""

        def pass_one_position() -> None:
            torch.set_num_threads(1)  # A forked process has none of the others.
            blank = np.zeros((1, 2, 1), np.int16)
            self(blank, np.array([0]), np.array([2])).sum().backward()

        expect(backward_kernel, pass_one_position)

    def tensors(self) -> dict[str, Tensor]:
        """The weights as a policy file names them and lays them out."""
        weights = {name: x.detach() for name, x in self.named_parameters()}
        return {
            name.removesuffix(".weight").replace(".bias", "_bias"): x.T if "weight" in name else x
            for name, x in weights.items()
        }

    def header(self) -> Header:
        kind = {"network": "afterstate", "activation": "relu", "home": int(self.home)}
        return Header.model_validate({"game": self.ruleset.id, "layout": None, **kind})

    def frozen(self, name: str) -> AfterstatePolicy:
        """A copy that plays, without torch."""
        weights = {key: x.numpy() for key, x in self.tensors().items()}
        agent = AfterstatePolicy(self.header(), weights, name)
        agent.bind(self.ruleset)
        return agent

    def take_weights(self, agent: AfterstatePolicy) -> None:
        """Go on from those of a policy with the same widths, and so with its home."""
        for name, own in self.tensors().items():
            if name in agent.tensors:  # It may have no trader.
                own.copy_(torch.tensor(agent.tensors[name]))
        self.home.fill_(-1 if agent.header.home is None else agent.header.home)

    def predict(  # type: ignore[override]
        self,
        observation: View | Views | Array,
        state: Any = None,
        episode_start: Any = None,
        deterministic: bool = False,
        action_masks: Any = None,
    ) -> tuple[Any, Any]:
        """The best actions in views, or in the array that a `vec_env` has just returned.

        It plays each action out, which needs more than an observation holds.
        """
        agent = self.frozen("The model")
        if isinstance(observation, View):
            return np.array(agent.act(observation)), state
        views = observation if isinstance(observation, Views) else views_behind(observation)
        if views is None:
            raise InvalidInput(
                "An afterstate network reads views, not observations. Give predict a View, or "
                "the array that a vec_env has just returned, or play as_agent(model)."
            )
        return agent.act_views(views, np.zeros(len(views), np.int64)), state

    def _predict(self, observation: Any, deterministic: bool = False) -> Tensor:
        return torch.as_tensor(self.predict(observation)[0])


def check_widths(widths: Sequence[int]) -> None:
    if len(widths) != 3 or any(width % LANES for width in widths):
        raise InvalidInput(f"An afterstate network has three widths, in multiples of {LANES}.")
