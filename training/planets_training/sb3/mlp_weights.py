"""The weights of a plain Stable-Baselines3 MLP, under the names of a policy file."""

import re
from collections.abc import Mapping
from typing import Any

import torch
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.policies import ActorCriticPolicy
from torch import Tensor

from planets_env import InvalidInput
from planets_env.kit import Array
from planets_training.devices import as_numpy
from planets_training.networks.lean import LeanMlpPolicy

ACTIVATIONS = {
    str(torch.nn.ReLU): "relu",
    str(torch.nn.Tanh): "tanh",
    str(torch.nn.LeakyReLU): "leaky_relu",
    str(torch.nn.ELU): "elu",
    str(torch.nn.SiLU): "silu",
}
MLP_POLICIES = (MaskableActorCriticPolicy, ActorCriticPolicy, LeanMlpPolicy)
_MLP_WEIGHT = re.compile(
    r"(mlp_extractor\.(policy|value)_net\.\d+|action_net|value_net)\.(weight|bias)"
)


def actor_layers(subject: str, weights: Any) -> dict[str, Array]:
    """The layers from the observation to the actions' scores, under the names of a policy file."""
    if not isinstance(weights, Mapping):
        raise InvalidInput(f"{subject} holds no table of weights.")
    for key, value in weights.items():
        if not (_MLP_WEIGHT.fullmatch(str(key)) and isinstance(value, Tensor)):
            raise InvalidInput(f"{subject} is not a plain MLP: it holds {key!r:.80}.")
    hidden = {key.rpartition(".")[0] for key in weights if ".policy_net." in key}
    layers = [*sorted(hidden, key=lambda layer: int(layer.rpartition(".")[2])), "action_net"]
    return {
        f"layers.{number}.{part}": as_numpy(weights[f"{layer}.{part}"].float())
        for number, layer in enumerate(layers)
        for part in ("weight", "bias")
        if f"{layer}.{part}" in weights
    }
