"""A move that is under way: its draws so far, and the chance node that comes next."""

from functools import cache
from threading import Lock
from typing import NamedTuple, Self

import numpy as np

from planets_env.core.definition.spec import Engine
from planets_env.core.engine.chance_kernels import UNFINISHED
from planets_env.core.engine.script import MAX_SCRIPT, MAX_WEIGHTS, Script, scripted
from planets_env.core.ruleset import Ruleset
from planets_env.utils.errors import InvalidInput

MAX_CHANCE_OUTCOMES = MAX_WEIGHTS


class Draw(NamedTuple):
    """One of the numbers from `first` to `stop - 1`. Without `weights`, all are equally likely.

    A draw among more than `MAX_CHANCE_OUTCOMES` takes several chance nodes, which narrow it down.
    """

    first: int
    stop: int
    weights: tuple[int, ...] = ()

    def outcomes(self) -> list[tuple[int, float]]:
        weights = self.weights or [
            min(self._step, self.stop - start) for start in range(self.first, self.stop, self._step)
        ]
        whole = sum(weights)
        return [(outcome, weight / whole) for outcome, weight in enumerate(weights) if weight]

    def narrowed(self, outcome: int) -> Self:
        first = self.first + outcome * self._step
        return type(self)(first, min(first + self._step, self.stop))

    @property
    def _step(self) -> int:
        return -(-(self.stop - self.first) // MAX_CHANCE_OUTCOMES)

    def __deepcopy__(self, memo: object) -> Self:
        return self


class _Trial:
    """The workspace in which an engine plays by a script."""

    def __init__(self, engine: Engine) -> None:
        self.lock = Lock()
        self.cells = np.zeros(scripted(engine.state).size, np.int8)
        self.script = Script(self.cells, engine.state.size)
        self.outcomes, self.weights = map(np.asarray, (self.script.outcomes, self.script.weights))


_trial_of = cache(_Trial)


def follow(
    ruleset: Ruleset, buffer: bytearray, action: int, outcomes: list[int], chosen: bool
) -> Draw | int:
    """Play a move with these outcomes in a game's buffer, and return the forced action after it.

    If the move needs a further draw, return that, and leave the game as it was.
    """
    if len(outcomes) > MAX_SCRIPT:
        raise InvalidInput(f"A move of {ruleset.id} takes more than {MAX_SCRIPT:,} draws.")
    trial = _trial_of(ruleset.engine)
    with trial.lock:
        script = trial.script
        script.length, trial.outcomes[: len(outcomes)] = len(outcomes), outcomes
        forced = ruleset.engine.chance_kernels.follow(buffer, trial.cells, action, chosen)
        if forced != UNFINISHED:
            return forced
        choices = script.wanted
        return Draw(0, choices, tuple(trial.weights[:choices].tolist()) if script.weighted else ())
