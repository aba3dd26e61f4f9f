"""From a config's `network` to a policy class, with the parts that it names by import path."""

from collections.abc import Callable
from typing import Annotated, Any, Literal, NamedTuple, Self

import torch
from gymnasium import spaces
from pydantic import BeforeValidator, Field, StringConstraints, model_validator
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.policies import BasePolicy
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from torch import Tensor

from planets_agents.knowledge import knowledge_of
from planets_env import InvalidInput, Ruleset
from planets_env.core.definition.components import as_keyword
from planets_env.kit import Components, Whole
from planets_env.players.finding import import_path
from planets_training.networks.lean import LeanMlpPolicy
from planets_training.networks.recurrent import GruNetwork, RecurrentNetwork
from planets_training.networks.scorer import ScorerPolicy

Text = Annotated[str, StringConstraints(strip_whitespace=True)]
ImportPath = Annotated[Text, StringConstraints(pattern=r"^[\w.]+:[\w.]+$")]
Widths = Annotated[tuple[Annotated[Whole, Field(ge=1, le=8192)], ...], Field(min_length=1)]
Kind = Annotated[Literal["scorer", "mlp", "gru", "afterstate"], BeforeValidator(as_keyword)]


class Network(Components):
    """The network that a run trains.

    Attributes:
        kind: By default the scorer, where the game has features and nothing asks for the MLP.
        history: How many events a recurrent network gets with each decision, at most.
        policy: A policy class of Stable-Baselines3. It and the next two replace the `kind`.
        observation: A function from a tensor of scaled observations and the ruleset to inputs.
    """

    kind: Kind | None = None
    trunk: Widths = (128, 128)
    head: Widths = (48, 32)
    history: Annotated[Whole, Field(ge=0)] = 64
    policy: ImportPath | None = None
    extractor: ImportPath | None = None
    observation: ImportPath | None = None
    policy_kwargs: dict[str, Any] = {}

    @model_validator(mode="after")
    def _has_one_reader(self) -> Self:
        if self.extractor and self.observation:
            raise ValueError("give extractor or observation, not both")
        return self

    @property
    def has_own_parts(self) -> bool:
        return bool(self.policy or self.extractor or self.observation)


class PolicyChoice(NamedTuple):
    """An algorithm's first argument, and its `policy_kwargs`."""

    policy: type[BasePolicy]
    options: dict[str, Any]


class FunctionExtractor(BaseFeaturesExtractor):
    """Gives the network what a function makes of the scaled observations."""

    def __init__(
        self, space: spaces.Box, function: Callable[[Tensor, Ruleset], Tensor], ruleset: Ruleset
    ) -> None:
        sample = function(torch.zeros(2, *space.shape), ruleset)
        if not isinstance(sample, Tensor) or sample.ndim != 2 or len(sample) != 2:
            raise InvalidInput("config: network.observation must give a tensor with a row a game.")
        super().__init__(space, sample.shape[1])
        self._function, self._ruleset = function, ruleset

    def forward(self, observations: Tensor) -> Tensor:
        return self._function(observations, self._ruleset).float()


def choose_actor_critic(network: Network, ruleset: Ruleset) -> PolicyChoice:
    if network.kind == "afterstate":
        raise InvalidInput("network.kind: only afterstate values have an afterstate network.")
    if network.kind == "gru":
        raise InvalidInput("network.kind: only PPO trains a recurrent network.")
    options = dict(network.policy_kwargs)
    if network.extractor:
        extractor = import_part("network.extractor", network.extractor, BaseFeaturesExtractor)
        options["features_extractor_class"] = extractor
    if network.observation:
        function = import_part("network.observation", network.observation)
        options["features_extractor_class"] = FunctionExtractor
        options["features_extractor_kwargs"] = {"function": function, "ruleset": ruleset}

    policy: Any = LeanMlpPolicy
    if network.policy:
        policy = import_part("network.policy", network.policy, MaskableActorCriticPolicy)
    elif "features_extractor_class" not in options and _wants_scorer(network, ruleset):
        policy = ScorerPolicy
    if issubclass(policy, ScorerPolicy):
        return PolicyChoice(policy, {"trunk": network.trunk, "head": network.head} | options)
    shape = {"net_arch": list(network.trunk), "activation_fn": torch.nn.ReLU}
    return PolicyChoice(policy, shape | options)


def choose_recurrent(network: Network) -> PolicyChoice | None:
    """The network with memory that a config names, if it names one."""
    policy = import_part("network.policy", network.policy, BasePolicy) if network.policy else None
    if policy is None and network.kind == "gru":
        policy = GruNetwork
    if policy is None or not issubclass(policy, RecurrentNetwork):
        return None
    if network.extractor or network.observation:
        raise InvalidInput("network: a recurrent network takes no extractor or observation.")
    widths = {"trunk": network.trunk} if issubclass(policy, GruNetwork) else {}
    return PolicyChoice(policy, widths | network.policy_kwargs)


def _wants_scorer(network: Network, ruleset: Ruleset) -> bool:
    if network.kind is not None:
        return network.kind == "scorer"
    has_features = knowledge_of(ruleset.engine).features is not None
    return has_features and not any(unread_options(ScorerPolicy, ruleset))


def unread_options(policy: type[BasePolicy], ruleset: Ruleset) -> list[str]:
    """The options that are on, and add cells to the observation which a policy does not read."""
    return [name for name in getattr(policy, "never_reads", ()) if ruleset.rules.get(name)]


def import_part(key: str, path: str, base: type | None = None) -> Any:
    """The function, or the subclass of `base`, that a config names as `module:name`."""
    found = import_path(path, key)
    if base is None and not callable(found):
        raise InvalidInput(f"{key}: {path} is not a function.")
    if base is not None and not (isinstance(found, type) and issubclass(found, base)):
        raise InvalidInput(f"{key}: {path} is not a subclass of {base.__name__}.")
    return found
