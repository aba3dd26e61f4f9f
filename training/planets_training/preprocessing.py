"""What lies between an env's observations and a model's network, as frozen functions."""

import re
from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium import wrappers
from gymnasium.spaces import Box
from stable_baselines3.common import vec_env as sb3
from stable_baselines3.common.monitor import Monitor

from planets_env import InvalidInput, Ruleset
from planets_env.envs.single_seat import SingleSeatEnv
from planets_env.kit import Array
from planets_training.stand_ins import Step, apply_steps, inner_env, replay_of

# These change neither observations nor actions, and some write files, so they are not tried out.
_NEUTRAL = (
    Monitor, sb3.VecMonitor, sb3.VecCheckNan, sb3.VecVideoRecorder, wrappers.TimeLimit,
    wrappers.OrderEnforcing, wrappers.PassiveEnvChecker, wrappers.RecordEpisodeStatistics,
    wrappers.RecordVideo, wrappers.RenderCollection, wrappers.HumanRendering,
    wrappers.TransformReward, wrappers.ClipReward, wrappers.NormalizeReward,
)  # fmt: skip
_PASS_ENV = "Pass env= with an env of ours behind the wrappers of the training."


class Standardize:
    """The statistics of a `VecNormalize` or a `NormalizeObservation`, as they are now."""

    def __init__(self, statistics: Any, epsilon: float, clip: float, key: str | None = None):
        self._mean, self._deviation = statistics.mean.copy(), np.sqrt(statistics.var + epsilon)
        self._clip, self._key = clip, key

    def __call__(self, observations: Any, masks: Array) -> Any:
        values = observations if self._key is None else observations[self._key]
        values = np.clip((values - self._mean) / self._deviation, -self._clip, self._clip)
        values = values.astype(np.float32)
        return values if self._key is None else {**observations, self._key: values}


class Preprocessing:
    """Turns `int8` observations into what a model sees behind the wrappers of its env.

    Attributes:
        changes: Whether that can differ from the scaled observations.
    """

    def __init__(self, model: Any, env: Any, ruleset: Ruleset) -> None:
        self._ruleset = ruleset
        layers = layers_of(env)
        space = layers[0].observation_space if layers else model.observation_space
        self._counts = None if _is_scaled(space) else _count_type(space, ruleset)
        self._steps: list[Step] = [] if self._counts is None else [self._unscale]
        for index, wrapper in enumerate(layers[1:], 1):
            self._steps += self._steps_of(wrapper, layers[:index], ruleset, model)
        self.changes = bool(self._steps)
        if layers and layers[-1].observation_space != model.observation_space:
            raise InvalidInput(f"it was trained on another observation space. {_PASS_ENV}")
        _check_nothing_is_missing(model, layers, self.changes)

    def __call__(self, observations: Array, masks: Array) -> Any:
        return apply_steps(self._steps, self._ruleset.observation.scaled(observations), masks)

    def _unscale(self, observations: Array, masks: Array) -> Array:
        counts: Array = np.rint(observations * self._ruleset.observation.high).astype(self._counts)
        return counts

    def _steps_of(self, layer: Any, inner: list[Any], ruleset: Ruleset, model: Any) -> list[Step]:
        if type(layer) in _NEUTRAL or isinstance(layer, sb3.DummyVecEnv):
            return []
        if type(layer) is wrappers.NormalizeObservation:
            return [Standardize(_gathered(layer.obs_rms, model), layer.epsilon, np.inf)]
        if type(layer) is sb3.VecNormalize:
            found: Any = layer.obs_rms if layer.norm_obs else {}
            parts = found.items() if isinstance(found, dict) else [(None, found)]
            settings = layer.epsilon, layer.clip_obs
            return [Standardize(_gathered(each, model), *settings, key) for key, each in parts]
        return replay_of(layer, inner, self._steps, ruleset)


def layers_of(env: Any) -> list[Any]:
    """The innermost env, then all that is around it. The first of a `DummyVecEnv` is its sample."""
    if env is None:
        return []
    if isinstance(env, sb3.SubprocVecEnv) and not env.closed:
        _check_workers(env)
    inner = env.envs[0] if isinstance(env, sb3.DummyVecEnv) else inner_env(env)
    return [*layers_of(inner), env]


def _check_workers(env: sb3.SubprocVecEnv) -> None:
    """A worker dies if it is asked for what cannot be pickled, so only names are asked for."""
    harmless = {"ActionMasker", *(each.__name__ for each in _NEUTRAL)}
    chain = re.findall(r"<(\w+)", env.env_method("__str__", indices=0)[0])
    ours = SingleSeatEnv.__name__
    for name in chain[: chain.index(ours)] if ours in chain else []:
        if name not in harmless:
            raise InvalidInput(
                f"the wrapper {name} is in another process. Pass env= with one env that is "
                "wrapped in the same way."
            )


def _gathered(statistics: Any, model: Any) -> Any:
    if statistics.count < 1 and model.num_timesteps:
        raise InvalidInput(
            "its env's normalization has no statistics. Restore those of the training, as "
            "VecNormalize.load does."
        )
    return statistics


def _is_scaled(space: gymnasium.Space[Any]) -> bool:
    floats = isinstance(space, Box) and np.issubdtype(space.dtype, np.floating)
    return isinstance(space, Box) and floats and not space.low.any() and (space.high == 1).all()


def _count_type(space: gymnasium.Space[Any], ruleset: Ruleset) -> Any:
    high = ruleset.observation.high
    if isinstance(space, Box) and not space.low.any() and np.array_equal(space.high, high):
        return space.dtype
    raise InvalidInput(
        f"its observations are neither the scaled features of {ruleset.id} nor their counts. "
        + _PASS_ENV
    )


def _check_nothing_is_missing(model: Any, layers: Sequence[Any], changes: bool) -> None:
    """A loaded model has lost its wrappers, but keeps traces of them."""
    comparable = model._last_obs is not None and not changes
    if comparable and looks_scaled(model._last_obs):
        return
    normalizes = any(isinstance(layer, sb3.VecNormalize) for layer in layers)
    if model._last_original_obs is not None and not normalizes:
        raise InvalidInput(
            "it was trained under VecNormalize. Pass env=VecNormalize.load(path, env), or, if that "
            "was for rewards alone, env=VecNormalize(env, norm_obs=False)."
        )
    if comparable:
        raise InvalidInput(f"it was trained on other observations than the env's. {_PASS_ENV}")


def looks_scaled(values: Array) -> bool:
    """Whether each number is a count over its bound, as in a scaled observation."""
    bounds = np.arange(1, 128)
    products = np.unique(values.ravel()[: 2**15])[:, None].astype(np.float64) * bounds
    whole = (np.abs(products - np.rint(products)) < 1e-5).any(axis=1)
    return bool(whole.all() and values.min() >= 0 and values.max() <= 1)
