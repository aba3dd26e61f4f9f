"""The Stable-Baselines3 vector environment."""

import warnings
from collections.abc import Sequence
from typing import Any
from weakref import WeakSet

import numpy as np
from gymnasium.spaces import Discrete
from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices, VecEnvStepReturn

from planets_env import Opponents, Views
from planets_env.envs.learner_batch import LearnerBatch
from planets_env.envs.rendering import Renderer, render_metadata
from planets_env.envs.spaces import scaled_space
from planets_env.kit import Array
from planets_env.players.finding import DEFAULT_AGENT
from planets_training.vec.slots import SharedSlots

_OPEN = WeakSet["PlanetsVecEnv"]()


class PlanetsVecEnv(SharedSlots):
    """Many single-seat envs on one `Batch`. Each slot is the trajectory of one seat at a time.

    Slot 0 plays the games of a `gym_env` with the same seed. `reset_infos`, and the info of a step
    that ends an episode, are those of a `DummyVecEnv`. Other steps have an empty one, for speed:
    ask `action_masks()` and `get_attr("seat")`.

    Args:
        name: The game.
        num_envs: How many games run side by side.
        opponents: An agent, or a list from which each other seat draws one each episode.
        render_mode: How `render` shows the games, as the learner's seat sees them.
        **settings: As for `planets_env.vector_env`.
    """

    def __init__(
        self,
        name: str,
        num_envs: int,
        opponents: Opponents = DEFAULT_AGENT,
        *,
        render_mode: str | None = None,
        **settings: Any,
    ) -> None:
        self._renderer = Renderer(render_mode)
        self.learner_batch = LearnerBatch(name, num_envs, opponents, **settings)
        self.ruleset, self.menu = self.learner_batch.batch.ruleset, self.learner_batch.menu
        self._shown = shown = self.learner_batch.shown
        self.action_names = shown.action_names
        self.observation_layout = dict(shown.observation.slices)
        self.render_mode = render_mode
        spaces = scaled_space(shown.observation), Discrete(shown.action_count)
        super().__init__(self.learner_batch.batch.size, *spaces)
        self.metadata = render_metadata()
        self._seeds[0] = settings.get("seed")
        self._actions = np.zeros(0, np.int64)
        self.latest_observations: Array | None = None

    def reset(self) -> Array:
        """Start all games anew, from the seed last given to `seed` if there is one."""
        self.learner_batch.reset(self._seeds[0])
        self._reset_seeds()
        self._reset_options()
        self._note_starts(np.arange(self.num_envs))
        if self._renderer.live:
            self.render()
        _OPEN.add(self)
        return self._observe()

    def step_async(self, actions: Array) -> None:
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        seats = self.learner_batch.seats.copy()
        outcome = self.learner_batch.step(self._actions)
        dones = outcome.terminated | outcome.truncated
        infos: list[dict[str, Any]] = [{} for _ in range(self.num_envs)]
        ended = np.flatnonzero(dones)
        finals = self._shown.observation.scaled(outcome.final_observations[ended])
        for slot, final in zip(ended.tolist(), finals, strict=True):
            infos[slot] = {
                "terminal_observation": final,
                "TimeLimit.truncated": bool(outcome.truncated[slot]),
                "action_mask": np.zeros(self._shown.action_count, np.int8),
                "seat": int(seats[slot]),
                "forfeit": bool(outcome.forfeited[slot]),
            }
        self._note_starts(ended)
        if self._renderer.live:
            self.render()
        return self._observe(), outcome.rewards, dones, infos

    def _observe(self) -> Array:
        self.latest_observations = self.learner_batch.observations()
        return self.latest_observations

    def _note_starts(self, slots: Array) -> None:
        masks, seats = self.learner_batch.latest.masks, self.learner_batch.seats
        for slot in slots.tolist():
            mask, seat = masks[slot].astype(np.int8), int(seats[slot])
            self.reset_infos[slot] = {"action_mask": mask, "seat": seat, "forfeit": False}

    def action_masks(self) -> Array:
        """Which actions are legal in each game."""
        return self.learner_batch.masks()

    def render(self, mode: str | None = None) -> Any:
        """One text a game for `ansi`, all games tiled for `rgb_array`, the first for `human`."""
        if self.render_mode in ("ansi", "human") and mode in (None, self.render_mode):
            if self.render_mode == "human":
                return self.env_method("render", indices=0)[0]
            return self.env_method("render")
        return super().render(mode)

    def get_images(self) -> Sequence[Array | None]:
        if self.render_mode != "rgb_array":
            warnings.warn(f"The render mode is {self.render_mode}, not rgb_array.", stacklevel=2)
            return [None] * self.num_envs
        return list(self.env_method("render"))

    def close(self) -> None:
        self._renderer.close()

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        if attr_name == "seat":
            return [int(self.learner_batch.seats[slot]) for slot in self._get_indices(indices)]
        return super().get_attr(attr_name, indices)

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        """Also changes the `render_mode`."""
        if attr_name != "render_mode":
            super().set_attr(attr_name, value, indices)
            return
        self._check_all(indices)
        renderer = Renderer(value)
        self._renderer.close()
        self._renderer, self.render_mode = renderer, value

    def env_method(
        self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any
    ) -> Any:
        """Answer `action_masks`, with one array, `render` and `get_wrapper_attr`."""
        if method_name == "render":
            views = self.learner_batch.views()
            return [self._renderer.render(views[slot]) for slot in self._get_indices(indices)]
        return super().env_method(method_name, *args, indices=indices, **kwargs)


def views_behind(observations: Any) -> Views | None:
    """The views of the env that has just returned this very array, if there is one.

    Stable-Baselines3's evaluation gives `predict` nothing else, and some policies read views.
    """
    envs = (env for env in _OPEN if env.latest_observations is observations)
    return next((env.learner_batch.batch.views() for env in envs), None)


def vec_env(
    name: str, num_envs: int, opponents: Opponents = DEFAULT_AGENT, **rules: Any
) -> PlanetsVecEnv:
    """The same as `planets_env.vector_env`, as a Stable-Baselines3 `VecEnv`."""
    return PlanetsVecEnv(name, num_envs, opponents, **rules)
