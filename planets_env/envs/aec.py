"""The PettingZoo AEC environment."""

from typing import Any

import numpy as np
from gymnasium.spaces import Box, Dict, Discrete
from numpy.typing import DTypeLike
from pettingzoo import AECEnv

from planets_env.core.engine.journal import MAX_EVENTS
from planets_env.core.game import Game
from planets_env.envs.episodes import Episodes
from planets_env.envs.recorder import Folder, Recorder
from planets_env.envs.rendering import Renderer, render_metadata
from planets_env.envs.settings import check_keywords
from planets_env.envs.spaces import counted_space, history_spaces
from planets_env.utils.arrays import Array
from planets_env.utils.checks import integer
from planets_env.utils.errors import GameOver, InvalidInput, unknown
from planets_env.utils.threads import Guard, exclusive

Observation = dict[str, Array]


class PlanetsAEC(AECEnv[str, Observation, Any]):  # type: ignore[misc]
    """A game in which `player_0`, `player_1` and so on act in the order that the rules ask.

    It checks its input itself, so it needs none of PettingZoo's wrappers.

    Args:
        name: The game.
        render_mode: How `render` shows the game, to a spectator who sees all.
        dtype: The type of the observations. Their values are the same whole numbers in any.
        reward: `"win"`; or `"points"` or `"lead"`, to add each change in a seat's score or lead.
        on_illegal: `"raise"`, or `"forfeit"` to let a masked action lose the game.
        record_to: A folder in which to save the `Record` of each finished game.
        history: How many of the events since an agent last chose its observations are to hold.
        whole_offers: Whether candidate offers take the place of drafts. See `OfferMenu`.
        **rules: The game's options.
    """

    metadata = {**render_metadata(), "is_parallelizable": False}

    def __init__(
        self,
        name: str,
        render_mode: str | None = None,
        *,
        dtype: DTypeLike = np.int8,
        reward: str = "win",
        on_illegal: str = "raise",
        record_to: Folder | None = None,
        history: int = 0,
        whole_offers: bool = False,
        **rules: Any,
    ) -> None:
        super().__init__()
        check_keywords(name, rules, "dtype", "history")
        self._episodes = Episodes(name, reward, on_illegal, whole_offers, rules)
        self._renderer, self._guard = Renderer(render_mode), Guard()
        self._dtype = _numeric(dtype)
        self._history = integer("history", history, 0, MAX_EVENTS)
        self._recorder = None if record_to is None else Recorder(record_to)
        self._converts = self._dtype != np.int8
        self.ruleset = ruleset = self._episodes.ruleset
        self.menu, shown = self._episodes.menu, self._episodes.shown
        self.render_mode = render_mode
        self.metadata = {**self.metadata, "name": ruleset.id.replace("-", "_")}
        self.action_names = shown.action_names
        self.observation_layout = dict(shown.observation.slices)
        self.possible_agents = [f"player_{seat}" for seat in range(ruleset.players)]
        self._seats = {agent: seat for seat, agent in enumerate(self.possible_agents)}
        self.state_space = counted_space(ruleset.full_state, self._dtype)
        self.action_spaces = {agent: Discrete(shown.action_count) for agent in self._seats}
        self.observation_spaces = {
            agent: Dict(
                observation=counted_space(shown.observation, self._dtype),
                action_mask=Box(0, 1, (shown.action_count,), np.int8),
                **history_spaces(self._history),
            )
            for agent in self._seats
        }

    @property
    def game(self) -> Game:
        """The running game, hidden parts included. Step the env, not this."""
        return self._episodes.game

    def observation_space(self, agent: str) -> Any:
        return self.observation_spaces[self.possible_agents[self._seat(agent)]]

    def action_space(self, agent: str) -> Any:
        return self.action_spaces[self.possible_agents[self._seat(agent)]]

    @exclusive
    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """Deal `Game(name, seed)` or, without a seed, the next episode. `options` is unused."""
        game = self._episodes.deal(seed)
        self.agents = self.possible_agents[:]
        self.agent_selection = self.agents[game.to_act]
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos = {agent: self._info() for agent in self.agents}
        if self._renderer.live:
            self.render()

    def step(self, action: Any) -> None:
        """Play an id, a name or an offer. After the end, each agent leaves with `step(None)`."""
        with self._guard:  # Quicker than `exclusive`, which shows in so short a step.
            self._step(action)

    def _step(self, action: Any) -> None:
        game = self._episodes.game
        if game.done:
            self._leave(action)
            return
        rewards = self._episodes.play(action)
        self._cumulative_rewards[self.agent_selection] = 0.0
        if rewards is not None:  # Otherwise they are all zero still.
            self.rewards = dict(zip(self.agents, rewards, strict=True))
            self._accumulate_rewards()
        if game.done:
            self.terminations = dict.fromkeys(self.agents, not game.truncated)
            self.truncations = dict.fromkeys(self.agents, game.truncated)
            self.infos = {agent: self._info() for agent in self.agents}
            self.agent_selection = self.agents[0]
            if self._recorder:
                self._recorder.save(game)
        else:
            self.agent_selection = self.agents[game.to_act]
        if self._renderer.live:
            self.render()

    def _leave(self, action: Any) -> None:
        if not self.agents:
            raise GameOver("The game is over and every agent has left. Call reset().")
        if action is not None:
            raise GameOver(f"The game is over, so the only action is None, not {action!r}.")
        self._was_dead_step(None)
        self.rewards = dict.fromkeys(self.agents, 0.0)  # PettingZoo leaves integers.

    def _info(self) -> dict[str, Any]:
        # Some trainers need the same keys at every step.
        return {"forfeit": self.game.forfeiter is not None} if self._episodes.may_forfeit else {}

    def observe(self, agent: str) -> Observation:
        """An agent's observation and mask. The mask is all zero unless it is to act."""
        game, seat = self._episodes.game, self._seat(agent)
        with self._guard:
            observation, mask = self._episodes.observe(seat) if self.menu else game.observe(seat)
            if self._converts:
                observation = observation.astype(self._dtype)
            seen = {"observation": observation, "action_mask": mask}
            return seen | self._witnessed(game, seat) if self._history else seen

    def _witnessed(self, game: Game, seat: int) -> Observation:
        history, length, overflow = game.witnessed(seat, self._history)
        return {
            "history": history,
            "history_length": np.array([length], np.int32),
            "history_overflow": np.array([overflow], np.int8),
        }

    def state(self) -> Array:
        """The observation of `player_0`, followed by all that it hides."""
        return self.game.full_state().astype(self._dtype)

    def render(self) -> Any:
        return self._renderer.render(self.game.spectate())

    def close(self) -> None:
        self._renderer.close()

    def _seat(self, agent: str) -> int:
        try:
            return self._seats[agent]
        except (KeyError, TypeError):
            raise InvalidInput(unknown("agent", agent, self._seats)) from None

    def last(self, observe: bool = True) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        """The observation, reward, flags and info of the agent that is to act."""
        if self._episodes.game.done and not self.agents:
            raise GameOver("The game is over and every agent has left. Call reset().")
        agent = self.agent_selection
        return (
            self.observe(agent) if observe else None,
            self._cumulative_rewards[agent],
            self.terminations[agent],
            self.truncations[agent],
            self.infos[agent],
        )

    def agent_iter(self, max_iter: int = 2**63) -> Any:
        """Yield the agent to act until all have left."""
        self._episodes.game  # noqa: B018 - raises before reset
        return super().agent_iter(max_iter)


def _numeric(dtype: DTypeLike) -> np.dtype[Any]:
    try:
        if (parsed := np.dtype(dtype)).kind in "iuf":
            return parsed
    except TypeError:
        pass
    raise InvalidInput(f"dtype must be a type of integers or floats, not {dtype!r}.")
