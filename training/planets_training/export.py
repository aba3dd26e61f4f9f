"""From Stable-Baselines3 models to policies that play without torch."""

import io
import pickle
import re
import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.policies import ActorCriticPolicy
from stable_baselines3.common.torch_layers import FlattenExtractor
from torch import Tensor

from planets_agents.policies import Policy
from planets_agents.policies.files import Header, layout_of
from planets_env import InvalidInput, Ruleset
from planets_env._util.checks import validated
from planets_env._util.files import parse_json
from planets_env.kit import Array
from planets_training.lean import LeanMlpPolicy
from planets_training.scorer import ScorerPolicy

_ACTIVATIONS = {
    str(torch.nn.ReLU): "relu",
    str(torch.nn.Tanh): "tanh",
    str(torch.nn.LeakyReLU): "leaky_relu",
    str(torch.nn.ELU): "elu",
    str(torch.nn.SiLU): "silu",
}
_MLP_POLICIES = (MaskableActorCriticPolicy, ActorCriticPolicy, LeanMlpPolicy)
_MLP_WEIGHT = re.compile(
    r"(mlp_extractor\.(policy|value)_net\.\d+|action_net|value_net)\.(weight|bias)"
)
_NORMALIZED = "it was trained under VecNormalize, whose statistics are not part of a policy"
_MAX_MEMBER_BYTES = 2**30


def as_agent(model: BaseAlgorithm, ruleset: Ruleset | None = None, name: str = "model") -> Policy:
    """A frozen copy of a model's policy, to enter in a match or to `save`.

    Args:
        model: A `MaskablePPO`, `PPO` or `A2C` with an MLP policy, or one with a `ScorerPolicy`.
        ruleset: The game that it learned. By default that of its env.
        name: What tables call it.
    """
    policy, normalizer = model.policy, model.get_vec_normalize_env()
    if normalizer is not None and normalizer.norm_obs:
        raise InvalidInput(f"The model cannot be an agent: {_NORMALIZED}.")
    if ruleset is None:
        if model.env is None or not model.env.has_attr("ruleset"):
            raise InvalidInput("The model has no env of ours, so pass the ruleset that it learned.")
        ruleset = model.env.get_attr("ruleset", 0)[0]
    weights = policy.state_dict()
    if isinstance(policy, ScorerPolicy):
        network, activation = "scorer", "relu"
        tensors = {k: _array(v) for k, v in weights.items() if not k.startswith("value_net.")}
    elif type(policy) in _MLP_POLICIES and policy.features_extractor_class is FlattenExtractor:
        network, activation = "mlp", _activation("The model", policy.activation_fn)
        tensors = _actor_layers("The model", weights)
    else:
        raise InvalidInput(f"A {type(policy).__name__} is neither a plain MLP nor a ScorerPolicy.")
    game = {"game": ruleset.id, "layout": layout_of(ruleset)}
    header = validated(Header, {**game, "network": network, "activation": activation}, name)
    agent = Policy(header, tensors, name)
    agent.bind(ruleset)
    return agent


def read_sb3_zip(path: Path) -> tuple[Header, dict[str, Array]]:
    """Rebuild the MLP in a saved model from its JSON and its bare weights, running no pickle."""
    try:
        with zipfile.ZipFile(path) as archive:
            data = parse_json(_member(archive, "data"), f"{path}: data")
            content = io.BytesIO(_member(archive, "policy.pth"))
        weights = torch.load(content, map_location="cpu", weights_only=True)
        module = data["policy_class"]["__module__"]
        settings = {**data.get("policy_kwargs", {})}
    except pickle.UnpicklingError:
        raise InvalidInput(f"{path}: policy.pth holds more than weights, or is damaged.") from None
    except (
        zipfile.BadZipFile, zlib.error, OSError, EOFError, LookupError, RuntimeError, TypeError,
        ValueError,
    ) as error:  # fmt: skip
        raise InvalidInput(f"{path}: is not a whole Stable-Baselines3 model: {error}") from None

    refusal = f"{path}: cannot be rebuilt without unpickling it"
    advice = "If you trust it, load it and use planets_training.as_agent(model).save(path)."
    if module not in [each.__module__ for each in _MLP_POLICIES]:
        raise InvalidInput(f"{refusal}: its policy comes from {module!r:.80}. {advice}")
    if settings.get("features_extractor_class", str(FlattenExtractor)) != str(FlattenExtractor):
        raise InvalidInput(f"{refusal}: it has a features extractor of its own.")
    if data.get("_last_original_obs") is not None:
        raise InvalidInput(f"{refusal}: {_NORMALIZED}. Was that for rewards alone? {advice}")
    activation = _activation(str(path), settings.get("activation_fn", torch.nn.Tanh))
    header = {"game": None, "layout": None, "network": "mlp", "activation": activation}
    return validated(Header, header, str(path)), _actor_layers(str(path), weights)


def _member(archive: zipfile.ZipFile, name: str) -> bytes:
    if archive.getinfo(name).file_size > _MAX_MEMBER_BYTES:
        raise ValueError(f"{name} is larger than {_MAX_MEMBER_BYTES >> 20} MiB")
    return archive.read(name)


def _activation(subject: str, activation: object) -> str:
    if str(activation) not in _ACTIVATIONS:
        known = ", ".join(_ACTIVATIONS.values())
        raise InvalidInput(f"{subject} uses the activation {activation!s:.80}, not one of {known}.")
    return _ACTIVATIONS[str(activation)]


def _actor_layers(subject: str, weights: Any) -> dict[str, Array]:
    """The layers from the observation to the actions' scores, under the names of a policy file."""
    if not isinstance(weights, Mapping):
        raise InvalidInput(f"{subject} holds no table of weights.")
    for key, value in weights.items():
        if not (_MLP_WEIGHT.fullmatch(str(key)) and isinstance(value, Tensor)):
            raise InvalidInput(f"{subject} is not a plain MLP: it holds {key!r:.80}.")
    hidden = {key.rpartition(".")[0] for key in weights if ".policy_net." in key}
    layers = [*sorted(hidden, key=lambda layer: int(layer.rpartition(".")[2])), "action_net"]
    return {
        f"layers.{number}.{part}": _array(weights[f"{layer}.{part}"])
        for number, layer in enumerate(layers)
        for part in ("weight", "bias")
        if f"{layer}.{part}" in weights
    }


def _array(tensor: Tensor) -> Array:
    return tensor.detach().float().cpu().numpy()
