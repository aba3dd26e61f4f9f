"""From Stable-Baselines3 models to agents, which play without torch where they can."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Box, Discrete
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.preprocessing import is_image_space
from stable_baselines3.common.torch_layers import FlattenExtractor, MlpExtractor
from stable_baselines3.common.vec_env import VecEnv
from torch import nn

from planets_agents.policies import Policy
from planets_agents.policies.files import Header, layout_of
from planets_agents.policies.networks import look_up
from planets_env import InvalidInput, Ruleset
from planets_env.kit import Array
from planets_env.utils.checks import validated
from planets_training.mlp_weights import ACTIVATIONS, MLP_POLICIES, actor_layers, as_array
from planets_training.preprocessing import Preprocessing
from planets_training.scorer import ScorerPolicy
from planets_training.seat_network import SeatNetwork
from planets_training.torch_policy import TorchPolicy

Export = tuple[dict[str, str], dict[str, Array]]
"""What a header says of a network, and its tensors."""


def as_agent(
    model: BaseAlgorithm,
    ruleset: Ruleset | None = None,
    name: str = "model",
    *,
    env: gymnasium.Env[Any, Any] | VecEnv | None = None,
) -> Policy:
    """A frozen copy of a model's policy and of its env's observation wrappers, for any match.

    A scorer or a plain MLP plays without torch and can be saved. Any other plays through torch.

    Args:
        model: An actor-critic model, such as a `MaskablePPO`, `PPO` or `A2C`, or a `DQN`.
        ruleset: The game that it learned. By default that of its env.
        name: What tables call it.
        env: An env behind the wrappers of the training. By default the model's own.
    """
    env = model.env if env is None else env
    ruleset = getattr(model, "ruleset", None) if ruleset is None and env is None else ruleset
    ruleset = _ruleset_of(env) if ruleset is None else ruleset
    policy = model.policy
    try:
        if model.action_space != Discrete(ruleset.action_count):
            raise InvalidInput(f"its actions are {model.action_space}, not those of {ruleset.id}.")
        agent: Policy
        if isinstance(policy, SeatNetwork):
            (agent := policy.frozen(name)).bind(ruleset)
            return agent
        prepare = Preprocessing(model, env, ruleset)
        if export := _scorer(policy, prepare) or _mlp(policy, prepare, ruleset):
            value = _value_head(policy) if getattr(model, "predicts_wins", False) else ({}, {})
            header = {"game": ruleset.id, "layout": layout_of(ruleset), **export[0], **value[0]}
            agent = Policy(validated(Header, header, name), export[1] | value[1], name)
        else:
            agent = TorchPolicy(policy, prepare, ruleset, name)
    except InvalidInput as error:
        raise InvalidInput(f"The model cannot be an agent: {error}") from error.__cause__
    agent.bind(ruleset)
    return agent


def _ruleset_of(env: Any) -> Any:
    if isinstance(env, VecEnv) and env.has_attr("ruleset"):
        return env.get_attr("ruleset", 0)[0]
    if isinstance(env, gymnasium.Env) and env.has_wrapper_attr("ruleset"):
        return env.get_wrapper_attr("ruleset")
    raise InvalidInput("The model has no env of ours, so pass env= or the ruleset that it learned.")


def _scorer(policy: Any, prepare: Preprocessing) -> Export | None:
    if prepare.changes or getattr(type(policy), "score", None) is not ScorerPolicy.score:
        return None
    weights = policy.state_dict()
    tensors = {k: as_array(v) for k, v in weights.items() if not k.startswith("value_net.")}
    return {"network": "scorer", "activation": "relu"}, tensors


def _mlp(policy: Any, prepare: Preprocessing, ruleset: Ruleset) -> Export | None:
    if not _is_plain_mlp(policy):
        return None
    header = {"network": "mlp", "activation": ACTIVATIONS[str(policy.activation_fn)]}
    actor = ("mlp_extractor.policy_net.", "action_net.")
    weights = {key: value for key, value in policy.state_dict().items() if key.startswith(actor)}
    tensors = actor_layers("it", weights)
    if not prepare.changes:
        return header, tensors
    if (table := _input_table(prepare, ruleset)) is None:
        return None
    return {**header, "inputs": "table"}, {**tensors, "inputs.table": table}


def _value_head(policy: Any) -> Export:
    hidden = [] if isinstance(policy, ScorerPolicy) else list(policy.mlp_extractor.value_net)[::2]
    tensors = {
        f"value.{number}.{part}": as_array(weights)
        for number, layer in enumerate([*hidden, policy.value_net])
        for part, weights in layer.named_parameters()
    }
    return {"value": "win"}, tensors


def _is_plain_mlp(policy: Any) -> bool:
    """Judged by the modules that it has now, since users also swap them after building it."""
    if type(policy) not in MLP_POLICIES or type(policy.mlp_extractor) is not MlpExtractor:
        return False
    space = policy.observation_space
    layers = [type(layer) for layer in (*policy.mlp_extractor.policy_net, policy.action_net)]
    return (
        isinstance(space, Box)
        and not is_image_space(space)
        and type(policy.pi_features_extractor) is FlattenExtractor
        and str(policy.activation_fn) in ACTIVATIONS
        and layers == [nn.Linear, policy.activation_fn] * (len(layers) // 2) + [nn.Linear]
    )


def _input_table(prepare: Preprocessing, ruleset: Ruleset) -> Array | None:
    """What each count of each cell becomes, if random rows show that nothing else matters."""
    high, random = ruleset.observation.high.astype(int), np.random.default_rng(0)
    ramp = np.minimum(np.arange(high.max() + 1)[:, None], high)
    filled = random.random((128, len(high))) < np.linspace(0, 1, 128)[:, None]
    counts = np.concatenate([ramp, random.integers(0, high + 1, filled.shape) * filled])
    masks = random.random((len(counts), ruleset.action_count)) < 0.5
    try:
        inputs = prepare(counts.astype(np.int8), masks).reshape(counts.shape).astype(np.float32)
    except (ValueError, LookupError, ArithmeticError, AssertionError):
        return None  # The size changes, or a wrapper needs rows that a game could show.
    table: Array = inputs[: len(ramp)].T
    fits = np.isfinite(table).all() and np.array_equal(look_up(table, counts), inputs)
    return table if fits else None
