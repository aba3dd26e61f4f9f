"""The `greedy` bot, the reference opponent.

Its choices are frozen as `greedy-v0` and `greedy-v1`: published results depend on them. Improve it
under a new version only.
"""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from planets_agents.knowledge import knowledge_of
from planets_agents.knowledge.skills import BARGAINING, Skill
from planets_agents.seeded import CompiledAgent
from planets_env import Batch, DeviceArray, InvalidInput, Ruleset, Views
from planets_env.kit import Array, DeviceKernel, Engine, kernel


class GreedyBot(CompiledAgent):
    """A deterministic heuristic with no search.

    Args:
        powers: Use treasures' powers, Bangs included (Space Pirates).
        bridges: Cross rope bridges (advanced Space Pirates).
        space_cards: Play space cards, fuel included (Mission Planets).
        trade: Make and accept offers (Mission Planets).
    """

    name = "greedy"
    skills = 0

    def __init__(
        self,
        powers: bool = True,
        bridges: bool = True,
        space_cards: bool = True,
        trade: bool = True,
    ) -> None:
        for skill, enabled in zip(Skill, (powers, bridges, space_cards, trade), strict=True):
            if not isinstance(enabled, bool):
                raise InvalidInput(f"greedy: {skill.label} is true or false, not {enabled!r}.")
            self.skills |= enabled << skill

    def bind(self, ruleset: Ruleset) -> None:
        """Refuse a game that it has no rule for."""
        greedy_rule(ruleset.engine)

    def act_views(self, views: Views, seeds: Array) -> Array:
        actions = np.empty(len(views), np.int64)
        _kernel(views.ruleset.engine)(views.states, self.skills, actions)
        return actions

    def act_on_device(self, batch: Batch, slots: ArrayLike | None = None, seeds: Any = None) -> Any:
        """Choose in all of a batch's slots or in some. The actions are where its arrays are."""
        if not isinstance(batch.to_act, DeviceArray):
            return self.act_views(batch.views(slots), seeds)
        states, device = batch.known_states(slots), batch.to_act.device
        actions = DeviceArray.empty(device, len(states), np.int64)
        _device_kernel(batch.ruleset.engine)(device, len(states), states, self.skills, actions)
        return actions


class GreedyV1(GreedyBot):
    """Plays as `GreedyBot` does and takes its settings, but is harder to exploit in trade."""

    name = "greedy-v1"
    skills = 1 << BARGAINING


def greedy_rule(engine: Engine) -> Callable[[Any, int], int]:
    """The bot's choice as a compiled rule of a state and a set of skills."""
    if (choose := knowledge_of(engine).greedy) is None:
        raise InvalidInput(
            f"greedy cannot play {engine.name}, which brings no heuristic. "
            "Use random, search or an agent of your own."
        )
    return choose


@cache
def _kernel(engine: Engine) -> Callable[[Array, int, Array], None]:
    state_type, choose = engine.state, greedy_rule(engine)

    def choose_greedily(states: Array, skills: int, actions: Array) -> None:
        for row in range(len(states)):
            actions[row] = choose(state_type(states[row]), skills)

    return kernel(choose_greedily, engine.name)


@cache
def _device_kernel(engine: Engine) -> DeviceKernel:
    state_type, choose = engine.state, greedy_rule(engine)

    def choose_greedily(row: int, states: Array, skills: int, actions: Array) -> None:
        actions[row] = choose(state_type(states[row]), skills)

    return DeviceKernel(choose_greedily, engine.name)
