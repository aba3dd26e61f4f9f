"""Runs a copy of a wrapper over a stand-in for its env, so that the training's env is untouched."""

import io
import pickle
from collections.abc import Callable, Sequence
from copy import deepcopy
from typing import Any

import cloudpickle
import gymnasium
import numpy as np
from gymnasium.utils.env_checker import data_equivalence
from stable_baselines3.common.vec_env import VecEnvWrapper

from planets_env import InvalidInput, Ruleset, gym_env
from planets_env.kit import Array
from planets_training.vec import vec_env

Step = Callable[[Any, Array], Any]
"""From a batch of observations, and their masks, to what a wrapper makes of them."""

_TRIAL_STEPS = 64


def apply_steps(steps: Sequence[Step], observations: Any, masks: Array) -> Any:
    for step in steps:
        observations = step(observations, masks)
    return observations


def inner_env(env: Any) -> Any:
    """What a wrapper of either library wraps, or None."""
    if isinstance(env, VecEnvWrapper):
        return env.venv
    return env.env if isinstance(env, gymnasium.Wrapper) else None


def _pick(batch: Any, rows: int | slice) -> Any:
    if isinstance(batch, dict):
        return {key: part[rows] for key, part in batch.items()}
    return batch[rows]


def _stack(rows: Sequence[Any]) -> Any:
    if isinstance(rows[0], dict):
        return {key: np.stack([row[key] for row in rows]) for key in rows[0]}
    return np.stack(rows)


class Replay:
    """A frozen wrapper as a `Step`: it is reset over an env that has only given observations."""

    def __init__(self, wrapper: Any, inner: Sequence[Any], ruleset: Ruleset) -> None:
        self.vectorized = isinstance(wrapper, VecEnvWrapper)
        self._ruleset = ruleset
        self._inner_spaces = inner[-1].observation_space, inner[-1].action_space
        self._types: list[type] = [type(wrapper)]
        places = {id(env): "env" for env in inner} | {id(wrapper): "wrapper"}
        types = self._types

        # Closures may hold the env too, and `deepcopy` would leave those tied to the training.
        class Freezer(cloudpickle.Pickler):  # type: ignore[misc]
            def persistent_id(self, value: Any) -> str | int | None:
                if isinstance(value, type):
                    types.append(value)
                    return len(types) - 1
                return places.get(id(value))

        state = io.BytesIO()
        Freezer(state).dump({**vars(wrapper), "class_attributes": {}})
        self._state = state.getvalue()

    def over(self, env: Any) -> Any:
        """A new copy of the wrapper, around another env."""
        wrapper: Any = object.__new__(self._types[0])
        places: dict[Any, Any] = dict(enumerate(self._types))
        places.update(env=env, wrapper=wrapper)

        class Thawer(pickle.Unpickler):
            def persistent_load(self, place: Any) -> Any:
                return places[place]

        env.observation_space, env.action_space = self._inner_spaces
        vars(wrapper).update(Thawer(io.BytesIO(self._state)).load())
        return wrapper

    def __call__(self, observations: Any, masks: Array) -> Any:
        given = _Given(self._ruleset)
        wrapper = self.over(given)
        if self.vectorized:
            given.start, given.masks, wrapper.num_envs = deepcopy(observations), masks, len(masks)
            return wrapper.reset()
        seen = []
        for row, given.masks in enumerate(masks):
            info = {"action_mask": given.masks.astype(np.int8)}
            given.start = deepcopy(_pick(observations, row)), info
            seen.append(deepcopy(wrapper.reset()[0]))
        return _stack(seen)


class _Given:
    """Offers what an agent has too: the observation, the mask and the ruleset."""

    start: Any
    masks: Array

    def __init__(self, ruleset: Ruleset) -> None:
        self.unwrapped, self.ruleset, self.action_names = self, ruleset, ruleset.action_names
        self.observation_layout = dict(ruleset.observation.slices)

    def reset(self, **_: Any) -> Any:
        return self.start

    def action_masks(self) -> Array:
        return self.masks

    def env_method(self, name: str) -> Any:
        return getattr(self, name)()

    def get_wrapper_attr(self, name: str) -> Any:
        return getattr(self, name)


class _Watched:
    """A real env behind the steps so far, which notes what it last showed and was told to do."""

    def __init__(self, env: Any, steps: Sequence[Step], vectorized: bool) -> None:
        self._env, self._steps, self._vectorized = env, steps, vectorized
        self.choices: list[Any] = []

    def __getattr__(self, name: str) -> Any:
        return getattr(self._env, name)

    def _show(self, observations: Array) -> Any:
        self.masks = np.atleast_2d(self._env.action_masks())
        self.shown = apply_steps(self._steps, np.atleast_2d(observations), self.masks)
        return deepcopy(self.shown if self._vectorized else _pick(self.shown, 0))

    def reset(self, **settings: Any) -> Any:
        start = self._env.reset(**settings)
        return self._show(start) if self._vectorized else (self._show(start[0]), start[1])

    def step(self, actions: Any) -> Any:
        if self.masks.sum() > len(self.masks):  # A wrapper may play forced moves by itself.
            self.choices.append(np.ravel(actions).tolist())
        observations, *rest = self._env.step(actions)
        if self._vectorized:
            for info, mask in zip(rest[-1], self.masks, strict=True):
                if (final := info.get("terminal_observation")) is not None:
                    finals = apply_steps(self._steps, final[None], np.zeros_like(mask)[None])
                    info["terminal_observation"] = _pick(finals, 0)
        return self._show(observations), *rest

    def step_async(self, actions: Any) -> None:
        self._actions = actions

    def step_wait(self) -> Any:
        return self.step(self._actions)


def _try_out(wrapper: Any, env: _Watched, vectorized: bool) -> list[tuple[Any, Array, Any]]:
    """Play at random. Gives the inner observations, the masks and the outer observations."""
    chooser, trial = np.random.default_rng(0), []
    seen = wrapper.reset() if vectorized else wrapper.reset(seed=0)[0]
    for _ in range(_TRIAL_STEPS):
        masks = env.masks
        trial.append((env.shown, masks, deepcopy(seen) if vectorized else _stack([seen])))
        if vectorized:
            offered = wrapper.env_method("action_masks")
        else:
            offered = [wrapper.get_wrapper_attr("action_masks")()]
        if not np.array_equal(offered, masks):
            raise InvalidInput("it changes the masks")
        actions, env.choices = (chooser.random(masks.shape) * masks).argmax(axis=1), []
        seen, _, *ends, _ = wrapper.step(actions.copy() if vectorized else actions[0])
        if env.choices != ([actions.tolist()] if masks.sum() > len(masks) else []):
            raise InvalidInput("it changes the actions")
        if not vectorized and any(ends):
            seen = wrapper.reset()[0]
    return trial


def replay_of(wrapper: Any, inner: list[Any], steps: list[Step], ruleset: Ruleset) -> list[Step]:
    """The step that does what a wrapper is seen to do in a trial, or none if it does nothing."""
    try:
        if wrapper.action_space != inner[-1].action_space:
            raise InvalidInput("it changes the actions")
        replay, rules = Replay(wrapper, inner, ruleset), ruleset.rules
        if replay.vectorized:
            env: Any = vec_env(ruleset.id, wrapper.num_envs, "random", seed=0, **rules)
        else:
            env = gym_env(ruleset.id, "random", on_illegal="raise", **rules)
        watched = _Watched(env, steps, replay.vectorized)
        trial = _try_out(replay.over(watched), watched, replay.vectorized)
        if not isinstance(wrapper, gymnasium.ObservationWrapper) and all(
            data_equivalence(shown, seen, exact=True) for shown, _, seen in trial
        ):
            return []
        first = slice(1)
        for shown, masks, seen in trial:
            if not data_equivalence(replay(_pick(shown, first), masks[first]), _pick(seen, first)):
                raise InvalidInput("what it shows depends on more than the present observation")
    except Exception as error:  # It is the user's code, over an env that it was not written for.
        cause = error if type(error) is InvalidInput else f"a copy of it raised {error!r:.200}"
        raise InvalidInput(
            f"the wrapper {type(wrapper).__name__} cannot be carried over: {cause}. If it changes "
            "neither observations nor actions, pass env= without it. Otherwise write an agent "
            "whose act(view) does the wrapper's work and calls model.predict."
        ) from error
    return [replay]
