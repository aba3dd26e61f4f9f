"""The base of agents that choose the same one at a time and in batches."""

import numpy as np

from planets_env import IllegalAction, View, Views
from planets_env.kit import Array, derive, resolve_seed


class SeededAgent:
    """Gives its n-th decision in a game the seed `derive(seed, n)`, as batches do."""

    _seed = 0
    _decisions = 0

    def reset(self, seat: int, seed: int | None) -> None:
        """Begin a game."""
        self._seed, self._decisions = resolve_seed(seed), 0

    def peek_seed(self, view: View) -> int:
        """The seed that the decision in a view would get."""
        if not view.legal_actions():
            raise IllegalAction(f"Seat {view.seat} is not to act, so it has nothing to choose.")
        return derive(self._seed, self._decisions)

    def next_seeds(self, view: View) -> Array:
        """Take the seed for the decision in a view, as a batch of one."""
        seeds = np.array([self.peek_seed(view)])
        self._decisions += 1
        return seeds


class CompiledAgent(SeededAgent):
    """An agent whose choice is a kernel over concealed states."""

    def act(self, view: View) -> int:
        """Choose in one view."""
        views = Views.of(view, rulesets=[view.ruleset])
        return int(self.act_views(views, self.next_seeds(view))[0])

    def act_views(self, views: Views, seeds: Array) -> Array:
        """Choose in many views, with one seed for each."""
        raise NotImplementedError
