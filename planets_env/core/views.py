"""The views of many games at once."""

from collections.abc import Iterator, Sequence
from typing import Self

import numpy as np

from planets_env._util.arrays import Array
from planets_env.core.ruleset import Ruleset
from planets_env.core.view import View


class Views:
    """What the seats to act in some games of a batch may know. Iterating gives each `View`.

    Attributes:
        ruleset: That of the first game. The others may differ from it in their player count.
        states: One engine state a row, with the hidden parts erased, for compiled agents.
    """

    def __init__(self, rulesets: Sequence[Ruleset], states: Array) -> None:
        self._rulesets = {ruleset.players: ruleset for ruleset in rulesets}
        self.ruleset = rulesets[0]
        self.states = states

    @classmethod
    def of(cls, view: View) -> Self:
        """A single view, for an agent that is written for many."""
        return cls([view.ruleset], view.state_bytes[None].copy())

    def __len__(self) -> int:
        return len(self.states)

    def __iter__(self) -> Iterator[View]:
        for row in self.states:
            state = self.ruleset.engine.state(row)
            ruleset, seat = self._rulesets[state.players], state.to_act
            data = np.empty(ruleset.view_size, np.int8)
            choices = ruleset.kernels.look(ruleset.game_buffer(row), seat, data)
            yield (ruleset.spec.view or View)(ruleset, seat, data, choices)
