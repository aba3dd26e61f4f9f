"""The PettingZoo Parallel environment."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np
from pettingzoo import ParallelEnv

from planets_env.core.game import Game
from planets_env.envs.aec import Observation, PlanetsAEC
from planets_env.utils.arrays import Array
from planets_env.utils.errors import GameOver, IllegalAction, unknown
from planets_env.utils.threads import Guard, exclusive

Infos = dict[str, dict[str, Any]]


class PlanetsParallel(ParallelEnv[str, Observation, Any]):  # type: ignore[misc]
    """The AEC env for trainers that step all agents at once. It takes the same arguments.

    Each step plays one decision. The agent whose `info["acting"]` is true makes it. The others
    have all-zero masks, and their actions may be left out and are ignored.

    Every agent sees every step, and a skipped one would show that a rival had no choice, as when
    it lacks the card that an offer asks for. So here `skip_forced` is off by default.
    For the same reason an action that ends secret steps is repeated, until all look equally long.
    """

    metadata = PlanetsAEC.metadata

    def __init__(self, name: str, render_mode: str | None = None, **settings: Any) -> None:
        settings = {"skip_forced": False, **settings}
        self._aec = aec = PlanetsAEC(name, render_mode, **settings)
        self._guard = Guard()
        self.ruleset, self.menu = aec.ruleset, aec.menu
        self.metadata = aec.metadata
        self.render_mode = render_mode
        self.action_names = aec.action_names
        self.observation_layout = aec.observation_layout
        self.possible_agents = aec.possible_agents
        self.observation_spaces = aec.observation_spaces
        self.action_spaces = aec.action_spaces
        self.state_space = aec.state_space
        self.agents: list[str] = []
        self._repeated, self._repeats_left = 0, 0

    @property
    def game(self) -> Game:
        """The running game, hidden parts included. Step the env, not this."""
        return self._aec.game

    def observation_space(self, agent: str) -> Any:
        return self._aec.observation_space(agent)

    def action_space(self, agent: str) -> Any:
        return self._aec.action_space(agent)

    @exclusive
    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[dict[str, Observation], Infos]:
        """Deal `Game(name, seed)` or, without a seed, the next episode. `options` is unused."""
        self._aec.reset(seed, options)
        self.agents, self._repeats_left = self.possible_agents[:], 0
        return self._observations(), self._infos()

    @exclusive
    def step(
        self, actions: Mapping[str, Any]
    ) -> tuple[dict[str, Observation], dict[str, float], dict[str, bool], dict[str, bool], Infos]:
        """Play the acting agent's action. All agents end on the same step."""
        aec = self._aec
        action = self._acting_agents_action(actions)
        if self._repeats_left:
            action, self._repeats_left = self._repeated, self._repeats_left - 1
        elif not self.menu:  # A menu has no secret steps.
            self._begin_repeats(action)
        if self._repeats_left:
            going_on = dict.fromkeys(self.agents, False)
            rewards = dict.fromkeys(self.agents, 0.0)
            return self._observations(), rewards, going_on, dict(going_on), self._infos()
        aec.step(action)
        if self.game.done:
            self.agents = []
        flags = dict(aec.terminations), dict(aec.truncations)
        return self._observations(), dict(aec.rewards), *flags, self._infos()

    def state(self) -> Array:
        """The observation of `player_0`, followed by all that it hides."""
        return self._aec.state()

    def render(self) -> Any:
        return self._aec.render()

    def close(self) -> None:
        self._aec.close()

    def _acting_agents_action(self, actions: Mapping[str, Any]) -> Any:
        if self.game.done:
            raise GameOver("The game is over, so nothing more can be played. Call reset().")
        acting = self._aec.agent_selection
        if not isinstance(actions, Mapping):
            raise IllegalAction(f"Actions come as a dict by agent, not as {actions!r:.60}.")
        for agent in actions:
            if agent not in self.action_spaces:
                raise IllegalAction(unknown("agent", agent, self.possible_agents))
        if acting not in actions:
            raise IllegalAction(f"{acting} is to act, but the actions hold none for it.")
        return actions[acting]

    def _begin_repeats(self, action: Any) -> None:
        game = self.game
        with suppress(IllegalAction):  # The AEC env says what is wrong with it.
            chosen = game.action_id(action)
            if chosen in game.legal_actions() and not self.ruleset.options.skip_forced:
                self._repeated, self._repeats_left = chosen, game.view(game.to_act).padding(chosen)

    def _observations(self) -> dict[str, Observation]:
        seen = {agent: self._aec.observe(agent) for agent in self.possible_agents}
        if self._repeats_left:
            mask = seen[self._aec.agent_selection]["action_mask"]
            mask[:] = np.arange(len(mask)) == self._repeated
        return seen

    def _infos(self) -> Infos:
        to_act = self.game.to_act
        return {
            agent: {**self._aec.infos[agent], "acting": seat == to_act}
            for seat, agent in enumerate(self.possible_agents)
        }
