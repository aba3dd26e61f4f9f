"""The `perfect` agent."""

import numpy as np

from planets_agents.seeded import CompiledAgent
from planets_agents.solver.solution import Solution
from planets_agents.solver.solving import SolutionSource, solution_for
from planets_agents.solver.values import TIE
from planets_env import Ruleset, View, Views
from planets_env.kit import Array
from planets_env.utils.checks import integers


class Perfect(CompiledAgent):
    """Plays a two-player game without secrets by its solution, and picks among ties at random.

    Args:
        solution: A `Solution` or its file. Without one, it solves the game first.
    """

    name = "perfect"
    batch_rows = 256
    reads_events = False
    preferences_only_rank = True

    def __init__(self, solution: SolutionSource | None = None) -> None:
        self._source = solution
        self._ruleset: Ruleset | None = None

    def bind(self, ruleset: Ruleset) -> None:
        """Solve the game, or check that the given solution is of it."""
        self._solution, self._ruleset = solution_for(ruleset, self._source, progress=True), ruleset

    def act_views(self, views: Views, seeds: Array) -> Array:
        values = self._solved(views.ruleset).values_in(views.states)
        best = values >= np.nanmax(values, axis=1, keepdims=True) - TIE
        picks = integers("seeds", seeds, len(views)) % best.sum(axis=1)
        return np.asarray((best.cumsum(axis=1) > picks[:, None]).argmax(axis=1))

    def preferences(self, view: View) -> dict[int, float]:
        """Its share of the win after each legal action."""
        return self._solved(view.ruleset).action_values(view)

    def win_chance(self, view: View) -> float | None:
        """Its share of the win against best play, or None if the decision is not its own."""
        return max(self.preferences(view).values(), default=None)

    def _solved(self, ruleset: Ruleset) -> Solution:
        if ruleset is not self._ruleset:
            self.bind(ruleset)
        return self._solution
