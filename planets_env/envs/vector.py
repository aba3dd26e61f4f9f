"""The Gymnasium vector environment."""

from typing import Any

import numpy as np
from gymnasium.spaces import Discrete
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from planets_env._util.arrays import Array
from planets_env._util.checks import integer
from planets_env._util.errors import InvalidInput
from planets_env.core.seeds import resolve_seed
from planets_env.envs.learner_batch import LearnerBatch
from planets_env.envs.rendering import RENDER_FPS, RENDER_MODES, Renderer
from planets_env.envs.seating import Opponents
from planets_env.envs.spaces import scaled_space


class SingleSeatVectorEnv(VectorEnv[Array, Array, Array]):
    """Many single-seat envs on one `Batch`. An episode that ends restarts in the same step.

    `info` holds `action_mask`, `seat` and `forfeit` and, when episodes end, their `final_obs`
    and `final_info`.

    Args:
        name: The game.
        num_envs: How many games run side by side.
        opponents: An agent, or a list from which each other seat draws one each episode.
        render_mode: How `render` shows each game, as the learner's seat sees it. The window
            of `"human"` shows the first game.
        **settings: `record_to`, as for the other envs; `seed`, for a first `reset` without one;
            `threads`, `reward`, `on_illegal` and the game's options, as for `Batch`.
    """

    metadata = {
        "autoreset_mode": AutoresetMode.SAME_STEP,
        "render_modes": RENDER_MODES,
        "render_fps": RENDER_FPS,
    }

    def __init__(
        self,
        name: str,
        num_envs: int,
        opponents: Opponents = "greedy",
        *,
        render_mode: str | None = None,
        **settings: Any,
    ) -> None:
        self._renderer = Renderer(render_mode)
        self.learner_batch = LearnerBatch(
            name, integer("num_envs", num_envs, 1), opponents, **settings
        )
        self.ruleset = ruleset = self.learner_batch.batch.ruleset
        self.num_envs = self.learner_batch.batch.size
        self.render_mode = render_mode
        self.action_names = ruleset.action_names
        self.observation_layout = dict(ruleset.observation.slices)
        self.single_observation_space = scaled_space(ruleset.observation)
        self.single_action_space = Discrete(ruleset.action_count)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self._first_seed = settings.get("seed")

    @property
    def tables(self) -> LearnerBatch:
        """The name of `learner_batch` in release 0.1.0."""
        return self.learner_batch

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        """Start all games anew from one seed. `options` is unused."""
        if options and not np.all(options.get("reset_mask", True)):
            raise InvalidInput("Games restart by themselves, so reset() takes no reset_mask.")
        if seed is None and not self.learner_batch.started:
            seed = self._first_seed
        super().reset(seed=seed if seed is None else resolve_seed(seed))
        self.learner_batch.reset(seed)
        if self._renderer.live:
            self.render()
        return self.learner_batch.observations(), self._info(np.zeros(self.num_envs, bool))

    def step(self, actions: Array) -> tuple[Array, Array, Array, Array, dict[str, Any]]:
        """Play one action in each game, and let the others play until the learner decides again."""
        seats = self.learner_batch.seats.copy()
        outcome = self.learner_batch.step(actions)
        if self._renderer.live:
            self.render()
        info = self._info(outcome.forfeited)
        ended = outcome.terminated | outcome.truncated
        if ended.any():
            finals = np.full(self.num_envs, None, object)
            for slot in np.flatnonzero(ended):
                finals[slot] = self.ruleset.observation.scaled(outcome.final_observations[slot])
            final_info = {"forfeit": outcome.forfeited.copy(), "_forfeit": ended.copy()}
            final_info |= {"seat": seats * ended, "_seat": ended.copy()}
            info |= {"final_obs": finals, "_final_obs": ended}
            info |= {"final_info": final_info, "_final_info": ended.copy()}
        observations = self.learner_batch.observations()
        return observations, outcome.rewards, outcome.terminated, outcome.truncated, info

    def action_masks(self) -> Array:
        """Which actions are legal in each game."""
        return self.learner_batch.masks()

    def render(self) -> Any:
        if self.render_mode is None:
            return None
        views = self.learner_batch.views()
        if self._renderer.live:
            return self._renderer.render(views[0])
        return tuple(self._renderer.render(view) for view in views)

    def close_extras(self, **kwargs: Any) -> None:
        self._renderer.close()

    def _info(self, forfeited: Array) -> dict[str, Any]:
        masks, seats = self.learner_batch.batch.masks.copy(), self.learner_batch.seats.copy()
        info = {"action_mask": masks, "seat": seats, "forfeit": forfeited}
        return info | {f"_{key}": np.ones(self.num_envs, bool) for key in info}
