"""The `greedy` bot, the yardstick for all others.

Its choices are frozen as `greedy-v0`: published results depend on them. Improve it under a new
version only.
"""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import numpy as np

from planets_agents.bots.greedy.skills import Skill
from planets_agents.seeded import CompiledAgent
from planets_env import InvalidInput, Ruleset, Views
from planets_env.core.engine.compiler import digest, kernel
from planets_env.core.engine.structs import Array
from planets_env.core.spec import Engine

SOURCES = digest(Path(__file__).parent.rglob("*.py"))
_RULES = {
    "space_pirates": f"{__name__}.space_pirates:choose",
    "mission_planets": f"{__name__}.mission_planets.choice:choose",
}


class GreedyBot(CompiledAgent):
    """Takes what looks best now, as an attentive person would. It draws no random numbers.

    Args:
        powers: Use treasures' powers, Bangs included (Space Pirates).
        bridges: Cross rope bridges (advanced Space Pirates).
        space_cards: Play space cards, fuel included (Mission Planets).
        trade: Make and accept offers (Mission Planets).
    """

    name = "greedy"

    def __init__(
        self,
        powers: bool = True,
        bridges: bool = True,
        space_cards: bool = True,
        trade: bool = True,
    ) -> None:
        self.skills = 0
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


def greedy_rule(engine: Engine) -> Callable[[Any, int], int]:
    """The bot's choice as a compiled rule of a state and a set of skills.

    It reads only what the seat to act may know, so the state need not be concealed.
    """
    if engine.name not in _RULES:
        raise InvalidInput(
            f"greedy cannot play {engine.name}. Use random, or an agent of your own."
        )
    choose: Callable[[Any, int], int] = resolve_name(_RULES[engine.name])
    return choose


@cache
def _kernel(engine: Engine) -> Callable[[Array, int, Array], None]:
    state_type, choose = engine.state, greedy_rule(engine)

    def choose_greedily(states: Array, skills: int, actions: Array) -> None:
        for row in range(len(states)):
            actions[row] = choose(state_type(states[row]), skills)

    return kernel(choose_greedily, engine.name, engine.sources + SOURCES)
