"""From Stable-Baselines3 models to agents, which play without torch where they can."""

from collections.abc import Callable
from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Box, Discrete
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.preprocessing import is_image_space
from stable_baselines3.common.torch_layers import FlattenExtractor, MlpExtractor
from stable_baselines3.common.vec_env import VecEnv, VecEnvWrapper
from torch import nn

from planets_agents import make_agent
from planets_agents.policies import Policy, RecurrentPolicy
from planets_agents.policies.files import Header, layout_of
from planets_agents.policies.networks import look_up
from planets_env import InvalidInput, OfferMenu, Ruleset
from planets_env.envs.menu import Shown, count_with_menu
from planets_env.kit import Array
from planets_env.utils.checks import validated
from planets_training.devices import as_numpy
from planets_training.networks.recurrent import GruNetwork, RecurrentNetwork
from planets_training.networks.scorer import ScorerPolicy
from planets_training.sb3.menu_agent import MenuAgent
from planets_training.sb3.mlp_weights import ACTIVATIONS, MLP_POLICIES, actor_layers
from planets_training.sb3.preprocessing import Preprocessing, read_wrappers
from planets_training.sb3.torch_policy import TorchPolicy, TorchRecurrentPolicy

Export = tuple[dict[str, str], dict[str, Array]]
"""What a header says of a network, and its tensors."""


def as_agent(
    model: BaseAlgorithm,
    ruleset: Ruleset | None = None,
    name: str = "model",
    *,
    env: gymnasium.Env[Any, Any] | VecEnv | None = None,
    preprocess: Callable[[Array], Any] | None = None,
) -> Any:
    """A frozen copy of a model's policy and of its env's observation wrappers, for any match.

    A scorer or a plain MLP plays without torch and can be saved. Any other plays through torch.

    Args:
        model: A `SelfPlayAlgorithm`, an actor-critic such as `MaskablePPO`, or a `DQN`.
        ruleset: The game that it learned. By default that of its env.
        name: What tables call it.
        env: An env behind the wrappers of the training. By default the model's own.
        preprocess: In place of the wrappers, a function from rows of the env's own scaled
            observations to what the model saw.
    """
    if hasattr(model, "to_agent"):  # A `SelfPlayAlgorithm`.
        if preprocess is not None or isinstance(env, gymnasium.Wrapper | VecEnvWrapper):
            raise InvalidInput(f"A {type(model).__name__} learns without wrappers, so give none.")
        agent = model.to_agent(model.policy, name)
        return make_agent(agent, ruleset) if ruleset else agent
    env = model.env if env is None else env
    ruleset = _ruleset_of(env) if ruleset is None else ruleset
    try:
        shown = _shown_to(model, ruleset)
        if preprocess is None:
            prepare = read_wrappers(model, env, shown)
        else:
            prepare = Preprocessing(shown, [preprocess])
        if isinstance(shown, OfferMenu):
            return MenuAgent(model.policy, prepare, shown, name)
        return export_policy(model.policy, ruleset, name, prepare=prepare)
    except InvalidInput as error:
        raise InvalidInput(f"The model cannot be an agent: {error}") from error.__cause__


def export_policy(
    policy: Any,
    ruleset: Ruleset,
    name: str,
    predicts_wins: bool = False,
    prepare: Preprocessing | None = None,
) -> Any:
    """A frozen copy of a policy that reads observations, without torch if a file can hold it."""
    if isinstance(policy, RecurrentNetwork):
        return _recurrent(policy, ruleset, name)
    prepare = prepare or Preprocessing(ruleset)
    if export := _scorer(policy, prepare) or _mlp(policy, prepare, ruleset):
        value = _value_head(policy) if predicts_wins else ({}, {})
        header = {"game": ruleset.id, "layout": layout_of(ruleset), **export[0], **value[0]}
        agent = Policy(validated(Header, header, name), export[1] | value[1], name)
    else:
        agent = TorchPolicy(policy, prepare, ruleset, name)
    agent.bind(ruleset)
    return agent


def has_policy_file(agent: Any) -> bool:
    """Whether a header and tensors are all that an agent is."""
    return hasattr(agent, "tensors")


def _shown_to(model: BaseAlgorithm, ruleset: Ruleset) -> Shown:
    """What has the model's observations and actions."""
    if model.action_space == Discrete(ruleset.action_count):
        return ruleset
    if model.action_space == Discrete(count_with_menu(ruleset)):
        return OfferMenu(ruleset)
    raise InvalidInput(f"its actions are {model.action_space}, not those of {ruleset.id}.")


def _ruleset_of(env: Any) -> Any:
    if isinstance(env, VecEnv) and env.has_attr("ruleset"):
        return env.get_attr("ruleset", 0)[0]
    if isinstance(env, gymnasium.Env) and env.has_wrapper_attr("ruleset"):
        return env.get_wrapper_attr("ruleset")
    raise InvalidInput("The model has no env of ours, so pass env= or the ruleset that it learned.")


def _recurrent(policy: RecurrentNetwork, ruleset: Ruleset, name: str) -> RecurrentPolicy:
    header = Header(
        game=ruleset.id,
        layout=layout_of(ruleset),
        network="gru",
        activation="relu",
        history=int(policy.history_rows),
    )
    if type(policy) is GruNetwork:
        agent = RecurrentPolicy(header, policy.tensors(), name)
    else:
        agent = TorchRecurrentPolicy(header, policy, name)
    agent.bind(ruleset)
    return agent


def _scorer(policy: Any, prepare: Preprocessing) -> Export | None:
    if prepare.steps or getattr(type(policy), "score", None) is not ScorerPolicy.score:
        return None
    weights = policy.state_dict()
    tensors = {k: as_numpy(v.float()) for k, v in weights.items() if not k.startswith("value_net.")}
    return {"network": "scorer", "activation": "relu"}, tensors


def _mlp(policy: Any, prepare: Preprocessing, ruleset: Ruleset) -> Export | None:
    if not _is_plain_mlp(policy):
        return None
    header = {"network": "mlp", "activation": ACTIVATIONS[str(policy.activation_fn)]}
    actor = ("mlp_extractor.policy_net.", "action_net.")
    weights = {key: value for key, value in policy.state_dict().items() if key.startswith(actor)}
    tensors = actor_layers("it", weights)
    if not prepare.steps:
        return header, tensors
    if (table := _input_table(prepare, ruleset)) is None:
        return None
    return {**header, "inputs": "table"}, {**tensors, "inputs.table": table}


def _value_head(policy: Any) -> Export:
    hidden = [] if isinstance(policy, ScorerPolicy) else list(policy.mlp_extractor.value_net)[::2]
    tensors = {
        f"value.{number}.{part}": as_numpy(weights)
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
    try:
        inputs = prepare(counts.astype(np.int8)).reshape(counts.shape).astype(np.float32)
    except (ValueError, LookupError, ArithmeticError, AssertionError, AttributeError):
        return None  # The size changes, or a wrapper needs rows that a game could show.
    table: Array = inputs[: len(ramp)].T
    fits = np.isfinite(table).all() and np.array_equal(look_up(table, counts), inputs)
    return table if fits else None
