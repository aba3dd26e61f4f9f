"""The Gymnasium vector environment."""

from itertools import cycle, islice
from typing import Any

import numpy as np
from gymnasium.spaces import Discrete
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from planets_env.core.seeds import resolve_seed
from planets_env.envs.learner_batch import LearnerBatch
from planets_env.envs.rendering import Renderer, render_metadata
from planets_env.envs.seating import Opponents
from planets_env.envs.spaces import scaled_space
from planets_env.players.finding import DEFAULT_AGENT
from planets_env.utils.arrays import Array
from planets_env.utils.checks import as_array, integer, one_of
from planets_env.utils.errors import GameOver, InvalidInput
from planets_env.utils.threads import Guard, exclusive


class SingleSeatVectorEnv(VectorEnv[Array, Array, Array]):
    """Many single-seat envs on one `Batch`.

    `info` holds `action_mask`, `seat` and `forfeit` and, when episodes end and restart in the
    same step, their `final_obs` and `final_info`.

    Args:
        name: The game.
        num_envs: How many games run side by side.
        opponents: An agent, or a list from which each other seat draws one each episode.
        render_mode: How `render` shows each game, as the learner's seat sees it. The window
            of `"human"` shows the first game.
        autoreset_mode: When an episode that has ended gives way to the next, as in Gymnasium.
        **settings: `record_to` and `whole_offers`, as for the other envs; `seed`, for a first
            `reset` without one; `threads`, `reward`, `on_illegal` and the game's options, as for
            `Batch`.
    """

    metadata = {"autoreset_mode": AutoresetMode.SAME_STEP, **render_metadata()}
    _renderer = Renderer(None)  # An older Gymnasium closes even an env that was refused.

    def __init__(
        self,
        name: str,
        num_envs: int,
        opponents: Opponents = DEFAULT_AGENT,
        *,
        render_mode: str | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.SAME_STEP,
        **settings: Any,
    ) -> None:
        self.autoreset_mode = _autoreset_mode(autoreset_mode)
        self.metadata = {**self.metadata, "autoreset_mode": self.autoreset_mode}
        self._renderer, self._guard = Renderer(render_mode), Guard()
        self.learner_batch = LearnerBatch(
            name, integer("num_envs", num_envs, 1), opponents, **settings
        )
        self.ruleset, self.menu = self.learner_batch.batch.ruleset, self.learner_batch.menu
        self._shown = shown = self.learner_batch.shown
        self.num_envs = self.learner_batch.batch.size
        self.render_mode = render_mode
        self.action_names = shown.action_names
        self.observation_layout = dict(shown.observation.slices)
        self.single_observation_space = scaled_space(shown.observation)
        self.single_action_space = Discrete(shown.action_count)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self._first_seed = settings.get("seed")
        # The batch restarts games at once. In the slots that are `_over`, that is not yet shown.
        self._over = np.zeros(self.num_envs, bool)
        self._last_observations = np.zeros((self.num_envs, shown.observation.size), np.int8)
        self._last_info: dict[str, Array] = {}
        if render_mode is not None:
            self.learner_batch.final_views = {}

    @exclusive
    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        """Start all games anew from one seed, or just those in `options["reset_mask"]`."""
        games, options = self.learner_batch, options or {}
        chosen = self._reset_mask(options)
        goes_on = seed is None and "reset_mask" in options and self._over.any()
        if chosen.all() and not goes_on:
            seed = self._first_seed if seed is None and not games.started else seed
            super().reset(seed=seed if seed is None else resolve_seed(seed))
            games.reset(seed)
        elif seed is not None:
            raise InvalidInput("One seed fixes all the games, so give none with a reset_mask.")
        else:
            games.restart(np.flatnonzero(chosen & ~self._over))
        self._over &= ~chosen
        return self._show(chosen)

    @exclusive
    def step(self, actions: Array) -> tuple[Array, Array, Array, Array, dict[str, Any]]:
        """Play one action in each game, and let the others play until the learner decides again."""
        if self.autoreset_mode is AutoresetMode.DISABLED and self._over.any():
            raise GameOver(f"Game {self._over.argmax()} is over. Call reset() with a reset_mask.")
        seats = self.learner_batch.seats.copy()
        outcome = self.learner_batch.step(actions, ~self._over)
        ended = outcome.terminated | outcome.truncated
        last_info = {"seat": seats, "forfeit": outcome.forfeited}
        last_info["action_mask"] = np.zeros((self.num_envs, self._shown.action_count), np.int8)
        if self.autoreset_mode is not AutoresetMode.SAME_STEP:
            self._over, self._last_info = ended, last_info
            self._last_observations = outcome.final_observations
        observations, info = self._show(np.ones(self.num_envs, bool))
        if self.autoreset_mode is AutoresetMode.SAME_STEP and ended.any():
            finals = np.full(self.num_envs, None, object)
            for slot in np.flatnonzero(ended):
                finals[slot] = self._shown.observation.scaled(outcome.final_observations[slot])
            info |= {"final_obs": finals, "_final_obs": ended}
            info |= {"final_info": _only_for(ended, last_info), "_final_info": ended.copy()}
        return observations, outcome.rewards, outcome.terminated, outcome.truncated, info

    @exclusive
    def action_masks(self) -> Array:
        """Which actions are legal in each game. None are in one that is shown as over."""
        masks = self.learner_batch.masks()
        masks[self._over] = False
        return masks

    @exclusive
    def render(self) -> Any:
        if self.render_mode is None:
            return None
        views, finals = self.learner_batch.views(), self.learner_batch.final_views or {}
        views = [finals[slot] if self._over[slot] else view for slot, view in enumerate(views)]
        if self._renderer.live:
            return self._renderer.render(views[0])
        return tuple(self._renderer.render(view) for view in views)

    @exclusive
    def call(self, name: str, *args: Any, **kwargs: Any) -> tuple[Any, ...]:
        """As `SyncVectorEnv.call`, for `action_masks`, `render`, `seat` and shared attributes."""
        if name in ("action_masks", "render"):
            results = getattr(self, name)(*args, **kwargs)
            return (None,) * self.num_envs if results is None else tuple(results)
        if name == "seat":
            return tuple(self._info()["seat"].tolist())
        if name == "ruleset":
            return tuple(islice(cycle(self.learner_batch.batch.rulesets), self.num_envs))
        shared = getattr(self, f"single_{name}" if name.endswith("_space") else name)
        if callable(shared):
            raise InvalidInput(f"The games share one batch, so call {name}() on the vector env.")
        return (shared,) * self.num_envs

    get_attr = call

    def close_extras(self, **kwargs: Any) -> None:
        self._renderer.close()

    def _reset_mask(self, options: dict[str, Any]) -> Array:
        mask = as_array("reset_mask", options.get("reset_mask", np.ones(self.num_envs, bool)))
        if mask.shape != (self.num_envs,) or mask.dtype != bool:
            raise InvalidInput(f"reset_mask must be {self.num_envs} booleans.")
        return mask

    def _show(self, informed: Array) -> tuple[Array, dict[str, Any]]:
        observations, over = self.learner_batch.observations(), self._over
        if over.any():
            observations[over] = self._shown.observation.scaled(self._last_observations[over])
        if self._renderer.live:
            self.render()
        return observations, _only_for(informed, self._info())

    def _info(self) -> dict[str, Array]:
        masks, seats = self.learner_batch.latest.masks.copy(), self.learner_batch.seats.copy()
        forfeits = np.zeros(self.num_envs, bool)
        info: dict[str, Array] = {"action_mask": masks, "seat": seats, "forfeit": forfeits}
        for key, last in self._last_info.items():
            info[key][self._over] = last[self._over]
        return info


def _only_for(slots: Array, info: dict[str, Array]) -> dict[str, Any]:
    """Gymnasium's form: zeros in the other slots, and under `_key` which slots have a key."""
    for values in info.values():
        values[~slots] = 0
    return info | {f"_{key}": slots.copy() for key in info}


def _autoreset_mode(mode: AutoresetMode | str) -> AutoresetMode:
    if isinstance(mode, AutoresetMode):
        return mode
    return AutoresetMode(one_of("autoreset_mode", mode, [each.value for each in AutoresetMode]))
