"""What lies between an env's observations and a model's network, as frozen functions."""

import re
from collections.abc import Callable, Sequence
from copy import deepcopy
from inspect import getclosurevars, isfunction
from typing import Any

import gymnasium
import numpy as np
from gymnasium import wrappers
from gymnasium.spaces import Box
from gymnasium.utils.env_checker import data_equivalence
from stable_baselines3.common import vec_env as sb3
from stable_baselines3.common.monitor import Monitor

from planets_env import InvalidInput
from planets_env.envs.menu import Shown
from planets_env.envs.single_seat import SingleSeatEnv
from planets_env.kit import Array
from planets_training.sb3.traces import could_come_from

Step = Callable[[Any], Any]
"""From a batch of observations to what a wrapper makes of them."""

# These change neither observations nor actions.
_NEUTRAL = (
    Monitor, sb3.VecMonitor, sb3.VecCheckNan, sb3.VecVideoRecorder, wrappers.TimeLimit,
    wrappers.OrderEnforcing, wrappers.PassiveEnvChecker, wrappers.RecordEpisodeStatistics,
    wrappers.RecordVideo, wrappers.RenderCollection, wrappers.HumanRendering,
    wrappers.NormalizeReward, sb3.DummyVecEnv,
)  # fmt: skip
_PASS_ENV = "Pass env= with an env of ours behind the wrappers of the training, or preprocess=."


class Preprocessing:
    """Turns `int8` observations into what a model sees. Without steps, that is the scaled ones."""

    def __init__(self, ruleset: Shown, steps: Sequence[Step] = ()) -> None:
        self._ruleset, self.steps = ruleset, steps

    def __call__(self, observations: Array) -> Any:
        seen = self._ruleset.observation.scaled(observations)
        for step in self.steps:
            seen = step(seen)
        return seen


class _Standardize:
    """The statistics of a `VecNormalize` or a `NormalizeObservation`, as they are now."""

    def __init__(self, statistics: Any, epsilon: float, clip: float, key: str | None = None):
        self._mean, self._deviation = statistics.mean.copy(), np.sqrt(statistics.var + epsilon)
        self._clip, self._key = clip, key

    def __call__(self, observations: Any) -> Any:
        values = observations if self._key is None else observations[self._key]
        values = np.clip((values - self._mean) / self._deviation, -self._clip, self._clip)
        values = values.astype(np.float32)
        return values if self._key is None else {**observations, self._key: values}


class _Observe:
    """A copy of an `ObservationWrapper` that has no env, and is called for each row."""

    def __init__(self, wrapper: Any) -> None:
        function = getattr(wrapper, "func", None)
        if isfunction(function):
            reached = getclosurevars(function)
            named = (*reached.nonlocals.values(), *reached.globals.values())
            if any(isinstance(each, gymnasium.Env) for each in named):
                raise InvalidInput("it reads the env")
        self._wrapper = deepcopy(wrapper, {id(wrapper.env): None})

    def __call__(self, observations: Any) -> Any:
        if isinstance(observations, dict):
            parts = zip(*observations.values(), strict=True)
            observations = [dict(zip(observations, row, strict=True)) for row in parts]
        rows = [self._wrapper.observation(row) for row in observations]
        if isinstance(rows[0], dict):
            return {key: np.stack([row[key] for row in rows]) for key in rows[0]}
        return np.stack(rows)


def read_wrappers(model: Any, env: Any, ruleset: Shown) -> Preprocessing:
    """Follow the wrappers of a model's env, or refuse one whose work is not known."""
    layers = _layers_of(env)
    space = layers[0].observation_space if layers else model.observation_space
    steps = [] if _is_scaled(space) else [_counting(space, ruleset)]
    for wrapper in layers[1:]:
        try:
            if found := _steps_of(wrapper, model):
                steps += found
                _check_repeats(Preprocessing(ruleset, steps), ruleset)
        except Exception as error:  # It may be the user's code, which now has no env.
            cause = error if type(error) is InvalidInput else f"a copy of it raised {error!r:.200}"
            raise InvalidInput(
                f"the wrapper {type(wrapper).__name__} cannot be carried over: {cause}. If it "
                "changes neither observations nor actions, pass env= without it. If it is a "
                "function of the observation, pass that as preprocess=. Otherwise write an agent "
                "whose act(view) does the wrapper's work and calls model.predict."
            ) from error
    if layers and layers[-1].observation_space != model.observation_space:
        raise InvalidInput(f"it was trained on another observation space. {_PASS_ENV}")
    _check_nothing_is_missing(model, layers, steps, ruleset)
    return Preprocessing(ruleset, steps)


def _steps_of(wrapper: Any, model: Any) -> list[Step]:
    kind = type(wrapper)
    if kind in _NEUTRAL or _is_plain(wrapper, gymnasium.RewardWrapper):
        return []
    if kind is wrappers.NormalizeObservation:
        return [_Standardize(_gathered(wrapper.obs_rms, model), wrapper.epsilon, np.inf)]
    if kind is sb3.VecNormalize:
        found: Any = wrapper.obs_rms if wrapper.norm_obs else {}
        parts = found.items() if isinstance(found, dict) else [(None, found)]
        settings = wrapper.epsilon, wrapper.clip_obs
        return [_Standardize(_gathered(each, model), *settings, key) for key, each in parts]
    if kind is wrappers.FlattenObservation and isinstance(wrapper.env.observation_space, Box):
        return [lambda rows: rows.reshape(len(rows), -1)]
    if _is_plain(wrapper, gymnasium.ObservationWrapper):
        return [_Observe(wrapper)]
    raise InvalidInput("what it does is not known")


def _is_plain(wrapper: Any, base: Any) -> bool:
    """Whether it steps and resets as its base class does."""
    kind = type(wrapper)
    return isinstance(wrapper, base) and (kind.step, kind.reset) == (base.step, base.reset)


def _check_repeats(prepare: Preprocessing, ruleset: Shown) -> None:
    high = ruleset.observation.high.astype(int)
    first, second = np.random.default_rng(0).integers(0, high + 1, (2, 1, len(high)), np.int8)
    before, _, after = prepare(first), prepare(second), prepare(first)
    if not data_equivalence(before, after, exact=True):
        raise InvalidInput("what it shows depends on more than the present observation")


def _layers_of(env: Any) -> list[Any]:
    """The innermost env, then all that is around it. The first of a `DummyVecEnv` is its sample."""
    if env is None:
        return []
    if isinstance(env, sb3.DummyVecEnv):
        return [*_layers_of(env.envs[0]), env]
    if isinstance(env, sb3.VecEnvWrapper):
        return [*_layers_of(env.venv), env]
    if isinstance(env, gymnasium.Wrapper):
        return [*_layers_of(env.env), env]
    if isinstance(env, sb3.SubprocVecEnv) and not env.closed:
        _check_workers(env)
    return [env]


def _check_workers(env: sb3.SubprocVecEnv) -> None:
    """A worker dies if it is asked for what cannot be pickled, so only names are asked for."""
    harmless = {"TransformReward", "ClipReward", *(each.__name__ for each in _NEUTRAL)}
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
            "it has no statistics. Restore those of the training, as VecNormalize.load does"
        )
    return statistics


def _is_scaled(space: gymnasium.Space[Any]) -> bool:
    floats = isinstance(space, Box) and np.issubdtype(space.dtype, np.floating)
    return isinstance(space, Box) and floats and not space.low.any() and (space.high == 1).all()


def _counting(space: gymnasium.Space[Any], ruleset: Shown) -> Step:
    high = ruleset.observation.high
    if isinstance(space, Box) and not space.low.any() and np.array_equal(space.high, high):
        return lambda scaled: np.rint(scaled * high).astype(space.dtype)
    raise InvalidInput(
        f"its observations are neither the scaled features of {ruleset.id} nor their counts. "
        + _PASS_ENV
    )


def _check_nothing_is_missing(
    model: Any, layers: Sequence[Any], steps: Sequence[Step], ruleset: Shown
) -> None:
    """A loaded model has lost its wrappers, but keeps traces of them."""
    is_comparable = model._last_obs is not None and not steps
    if is_comparable and could_come_from(model._last_obs, ruleset):
        return
    normalizes = any(isinstance(layer, sb3.VecNormalize) for layer in layers)
    if model._last_original_obs is not None and not normalizes:
        raise InvalidInput(
            "it was trained under VecNormalize. Pass env=VecNormalize.load(path, env), or, if that "
            "was for rewards alone, env=VecNormalize(env, norm_obs=False)."
        )
    if is_comparable:
        raise InvalidInput(f"it was trained on other observations than the env's. {_PASS_ENV}")
    if not layers and not steps and model.num_timesteps:
        raise InvalidInput(f"nothing tells whether it had wrappers. {_PASS_ENV}")
