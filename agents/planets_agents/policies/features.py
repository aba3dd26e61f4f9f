"""Turns an observation into one row about the situation and one row about each legal action.

The rows restate the observation and the printed components from the point of view of each
action's target, so that one small network can score any place, tile or card. Saved policies
depend on every cell: change them under a new version only.
"""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from planets_agents.knowledge import knowledge_of
from planets_env import InvalidInput, Ruleset
from planets_env.kit import Array, Engine, fill, kernel

_MOST_FEATURES = 1024


def legal_pairs(masks: Array) -> tuple[Array, Array]:
    """The row and the id of every legal action, row by row."""
    cells = np.flatnonzero(masks.astype(bool, copy=False))
    rows = cells // masks.shape[1]  # Several times quicker than `divmod`.
    return rows, cells - rows * masks.shape[1]


class Featurizer:
    """Makes the feature rows for one ruleset.

    Attributes:
        situation_size: The length of a row about the situation.
        choice_size: The length of a row about an action.
    """

    def __init__(self, ruleset: Ruleset) -> None:
        if (game := knowledge_of(ruleset.engine).features) is None:
            raise InvalidInput(f'{ruleset.id} has no features for a scorer. Use the network "mlp".')
        self._ruleset = ruleset
        self._components = game.components(ruleset)
        blank, first = np.zeros((1, ruleset.observation.size), np.int8), np.zeros(1, np.int64)
        workspace = np.zeros((1, _MOST_FEATURES), np.float32)
        self.situation_size, self.choice_size = _kernel(ruleset.engine)(
            blank, self._components, first, first, workspace, workspace
        )

    def __call__(self, observations: Array, rows: Array, actions: Array) -> tuple[Array, Array]:
        """Describe `int8` observations, and the actions that `legal_pairs` lists for them."""
        situations = np.empty((len(observations), self.situation_size), np.float32)
        return situations, self._describe(observations, rows, actions, situations)

    def situations(self, observations: Array, out: Array | None = None) -> Array:
        """Describe `int8` observations alone, in `out` if that is given."""
        shape, no_actions = (len(observations), self.situation_size), np.zeros(0, np.int64)
        if out is None:
            out = np.empty(shape, np.float32)
        elif out.shape != shape:
            raise InvalidInput(f"out must have the shape {shape}, not {out.shape}.")
        self._describe(observations, no_actions, no_actions, out)
        return out

    def _describe(self, seen: Array, rows: Array, actions: Array, situations: Array) -> Array:
        choices = np.empty((len(rows), self.choice_size), np.float32)
        _kernel(self._ruleset.engine)(seen, self._components, rows, actions, situations, choices)
        return choices


@cache
def _kernel(engine: Engine) -> Callable[..., tuple[int, int]]:
    game: Any = knowledge_of(engine).features
    describe_situation, describe_choice = game.describe_situation, game.describe_choice

    def describe(
        observations: Array,
        components: Array,
        rows: Array,
        actions: Array,
        situations: Array,
        choices: Array,
    ) -> tuple[int, int]:
        situation_size = choice_size = 0
        for row in range(len(observations)):
            fill(situations[row], 0)  # Here, where the row is about to be in the cache anyway.
            situation_size = describe_situation(observations[row], components, situations[row])
        for pair in range(len(rows)):
            fill(choices[pair], 0)
            observation = observations[rows[pair]]
            choice_size = describe_choice(observation, components, actions[pair], choices[pair])
        return situation_size, choice_size

    return kernel(describe, engine.name)
