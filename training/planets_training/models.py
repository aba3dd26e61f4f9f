"""From a config to its env and its model, with the parts that it names by import path."""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from gymnasium import spaces
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from torch import Tensor

from planets_env import AgentSource, InvalidInput, Ruleset
from planets_env.players.finding import import_path
from planets_training import devices
from planets_training.config import Config
from planets_training.lean import LeanMlpPolicy
from planets_training.ppo import SelfPlayPPO
from planets_training.scorer import ScorerPolicy
from planets_training.seat_network import SeatNetwork
from planets_training.self_play import SelfPlayEnv
from planets_training.soap import Soap
from planets_training.td import SelfPlayTD
from planets_training.workers import Workers

_NOT_THE_MODELS = {"num_envs", "batch_size", "optimizer", "final_learning_rate", "final_ent_coef"}
_OPTIMIZERS: dict[str, dict[str, Any]] = {
    "soap": {"optimizer_class": Soap},
    "adam": {"optimizer_class": torch.optim.Adam, "optimizer_kwargs": {"eps": 1e-5, "fused": True}},
}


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


def make_env(
    config: Config,
    workers: Workers,
    opponents: Sequence[AgentSource] = (),
    rules: dict[str, Any] | None = None,
) -> SelfPlayEnv:
    """One worker's share of the games."""
    shaping = config.shaping
    own_reward = ":" in shaping.reward
    return SelfPlayEnv(
        config.game,
        -(-config.ppo.num_envs // workers.count),
        list(opponents),
        reward=_part("shaping.reward", shaping.reward) if own_reward else shaping.reward,
        decision_cost=shaping.decision_cost,
        device=devices.gpu_for(usable_device(config.device)) or "cpu",
        **config.rules if rules is None else rules,
    )


def make_model(config: Config, workers: Workers) -> SelfPlayPPO:
    """A model with random weights, which are drawn from torch's generator."""
    envs = [make_env(config, workers, (), rules) for rules in (config.rules, config.opening_rules)]
    env = max(envs, key=lambda each: each.most_players)
    policy, settings = _policy(config, env.ruleset)
    if config.ppo.optimizer == "adam" and config.lookahead.enabled:  # Its gradients are smaller.
        settings = {"optimizer_kwargs": {"fused": True, "eps": 1e-8}} | settings
    model = (SelfPlayTD if policy is SeatNetwork else SelfPlayPPO)(
        policy,
        env,
        policy_kwargs=_OPTIMIZERS[config.ppo.optimizer] | settings,
        batch_size=-(-config.ppo.batch_size // workers.count),
        lookahead=config.lookahead.enabled,
        critic_arch=config.lookahead.critic,
        sharpness=config.lookahead.sharpness,
        pull=config.lookahead.pull,
        lead=config.shaping.lead,
        distributed=workers,
        device=usable_device(config.device),
        **config.ppo.model_dump(exclude=_NOT_THE_MODELS),
    )
    model.set_logger(Logger(None, []))
    return model


def _policy(config: Config, ruleset: Ruleset) -> tuple[Any, dict[str, Any]]:
    shape, settings = config.network, dict(config.network.policy_kwargs)
    if shape.kind == "afterstate":
        return SeatNetwork, {"widths": shape.trunk} | settings
    if shape.extractor:
        extractor = _part("network.extractor", shape.extractor, BaseFeaturesExtractor)
        settings["features_extractor_class"] = extractor
    if shape.observation:
        function = _part("network.observation", shape.observation)
        settings["features_extractor_class"] = FunctionExtractor
        settings["features_extractor_kwargs"] = {"function": function, "ruleset": ruleset}
    scores = shape.kind == "scorer" and "features_extractor_class" not in settings
    policy = ScorerPolicy if scores else LeanMlpPolicy
    if shape.policy:
        policy = _part("network.policy", shape.policy, MaskableActorCriticPolicy)
    if issubclass(policy, ScorerPolicy):
        return policy, {"trunk": shape.trunk, "head": shape.head} | settings
    return policy, {"net_arch": list(shape.trunk), "activation_fn": torch.nn.ReLU} | settings


def _part(key: str, path: str, base: type | None = None) -> Any:
    found = import_path(path, key)
    if not (
        callable(found) if base is None else isinstance(found, type) and issubclass(found, base)
    ):
        kind = "a function" if base is None else f"a subclass of {base.__name__}"
        raise InvalidInput(f"config: {key}: {path} is not {kind}.")
    return found


def usable_device(name: str) -> torch.device:
    """The torch device with a name. Unlike Stable-Baselines3, never the CPU in its place."""
    if name == "auto":
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    try:
        device = torch.device(name)
        torch.zeros(1, device=device).cpu()
    except (RuntimeError, AssertionError, ImportError) as error:
        cause = str(error).splitlines()[0]
        raise InvalidInput(f"The device {name!r} cannot be used: {cause:.200}") from None
    return device
