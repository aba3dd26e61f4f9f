"""The `random` bot."""

from collections.abc import Callable
from functools import cache

import numpy as np

from planets_agents.seeded import CompiledAgent
from planets_env import View, Views
from planets_env.kit import Array, Engine, kernel, random_legal
from planets_env.utils.checks import integers


class RandomBot(CompiledAgent):
    """Plays each legal action with equal probability."""

    name = "random"
    reads_events = False

    def act_views(self, views: Views, seeds: Array) -> Array:
        actions = np.empty(len(views), np.int64)
        _kernel(views.ruleset.engine)(views.states, integers("seeds", seeds, len(views)), actions)
        return actions

    def action_probabilities(self, view: View) -> dict[int, float]:
        """For exact figures, such as its exploitability."""
        legal = view.legal_actions()
        return dict.fromkeys(legal, 1 / len(legal))


@cache
def _kernel(engine: Engine) -> Callable[[Array, Array, Array], None]:
    state_type = engine.state

    def choose_at_random(states: Array, seeds: Array, actions: Array) -> None:
        for row in range(len(states)):
            actions[row] = random_legal(state_type(states[row]).legal, seeds[row])

    return kernel(choose_at_random, engine.name)
