"""A solved game, and its file."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, cached_property, lru_cache
from typing import Any, Literal

import numpy as np
from pydantic import FiniteFloat

from planets_agents.policies.files import read_tensors, write_tensors
from planets_agents.solver.keys import (
    UNCAPPED_ROUNDS,
    Afterstate,
    Keying,
    afterstate_key,
    gathering_rule,
    is_timed,
    revealing_rule,
    stop_clock,
)
from planets_env import InvalidInput, Ruleset, View
from planets_env.core.ruleset import make_ruleset
from planets_env.kit import MAX_ACTIONS, Array, Engine, Successors, copy, kernel, list_actions
from planets_env.utils.checks import Model, Whole, validated

FORMAT = "planets-solution"
_ILLEGAL = -1
_UNKNOWN = -2


class _Header(Model):
    version: Literal[1] = 1
    game: str
    rules: dict[str, Any]
    positions: Whole
    start_values: tuple[FiniteFloat, FiniteFloat]


@dataclass(frozen=True, eq=False)
class Solution:
    """What best play by both seats is worth, as a share of the win. A draw is a half.

    In a game with a payoff of its own, 0 stands for the lowest payoff and 1 for the highest.

    Attributes:
        positions: How many the game has, forced decisions included.
        start_values: Each seat's share before the deal.
    """

    ruleset: Ruleset
    positions: int
    start_values: tuple[float, float]
    keys: Array = field(repr=False)
    """Of every afterstate, in rising order."""
    shares: Array = field(repr=False)
    """Seat 0's, in the same order."""

    def action_values(self, view: View) -> dict[int, float]:
        """For each legal action, the seat's share of the win with best play after it."""
        self.check(view.ruleset)
        if not (legal := view.legal_actions()):
            return {}
        values = self.values_in(view.state_bytes[None])[0]
        return {action: float(values[action]) for action in legal}

    def values_in(self, states: Array) -> Array:
        """The same in the states of running games, as (states, actions). Illegal ones get NaN."""
        engine, states = self.ruleset.engine, np.array(states, order="C")
        keys = np.full((len(states), self.ruleset.action_count), _ILLEGAL)
        workspace = (
            Afterstate.of(engine),
            Successors.of(engine.state, 1),
            np.empty(MAX_ACTIONS, int),
        )
        _keys_kernel(engine)(self._keying, *workspace, states, keys)
        legal = keys != _ILLEGAL
        found = np.searchsorted(self.keys, keys[legal]).clip(max=len(self.keys) - 1)
        if (self.keys[found] != keys[legal]).any():
            raise InvalidInput("The solution lacks this position, as no play from the deal has it.")
        values = np.full(keys.shape, np.nan)
        values[legal] = self.shares[found]
        seats = states.view(engine.state.dtype)["to_act"]
        return np.where(seats == 0, values, 1 - values)

    def check(self, ruleset: Ruleset) -> None:
        """Refuse a ruleset that plays otherwise than the solved one."""
        if played_alike(ruleset) is not played_alike(self.ruleset):
            theirs, own = played_alike(ruleset).rules, played_alike(self.ruleset).rules
            others = ", ".join(name for name in own if str(own[name]) != str(theirs.get(name)))
            cause = (
                f"with another {others}" if ruleset.id == self.ruleset.id else f"not {ruleset.id}"
            )
            raise InvalidInput(f"The solution is for {self.ruleset.id}, {cause}.")

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a safetensors file, which `load_solution` reads."""
        header = _Header(
            game=self.ruleset.id,
            rules=self.ruleset.rules,
            positions=self.positions,
            start_values=self.start_values,
        )
        tensors = {"keys": self.keys, "shares": self.shares}
        write_tensors(path, FORMAT, header.model_dump(mode="json"), tensors)

    @cached_property
    def _keying(self) -> Keying:
        return Keying.of(self.ruleset)


def load_solution(path: str | os.PathLike[str]) -> Solution:
    """Read what `Solution.save` or `planets solve --out` wrote."""
    data, tensors = read_tensors(path, FORMAT)
    header = validated(_Header, data, str(path))
    if any(isinstance(value, str) for value in header.rules.values()):
        raise InvalidInput(f"{path}: its rules must be given in full, and name no file.")
    keys, shares = (tensors.get(name, np.empty(0)) for name in ("keys", "shares"))
    if not (
        (keys.dtype, shares.dtype, keys.ndim) == (np.dtype(np.int64), np.dtype(float), 1)
        and shares.shape == keys.shape != (0,)
        and (keys[1:] > keys[:-1]).all()
        and ((shares >= 0) & (shares <= 1)).all()
    ):
        raise InvalidInput(f"{path}: must hold rising `keys`, and as many `shares` from 0 to 1.")
    ruleset = make_ruleset(header.game, header.rules)
    return Solution(ruleset, header.positions, header.start_values, keys, shares)


@lru_cache(maxsize=64)
def played_alike(ruleset: Ruleset) -> Ruleset:
    """One ruleset for all that differ only in what seats are shown and asked, or in a far cap."""
    rules = {
        name: value
        for name, value in ruleset.options
        if name not in ("skip_forced", "max_events") and not name.startswith("observe_")
    }
    return make_ruleset(ruleset.id, rules | ({} if is_timed(ruleset) else _NO_CAP))


_NO_CAP = {"max_rounds": UNCAPPED_ROUNDS}


@cache
def _keys_kernel(engine: Engine) -> Callable[..., None]:
    state_type, list_successors = engine.state, engine.list_successors
    gather, reveal = gathering_rule(engine), revealing_rule(engine)

    def find_keys(
        keying: Keying,
        after: Afterstate,
        samples: Successors,
        actions: Array,
        states: Array,
        keys: Array,
    ) -> None:
        """Write the key of each legal action's afterstate, as the seat to act can work it out."""
        for row in range(len(states)):
            state, known = state_type(states[row]), reveal(samples, states[row])
            if known:
                copy(states[row], samples.states[0])
            stop_clock(keying, state)
            for choice in range(list_actions(state.legal, actions)):
                action = actions[choice]
                listed = list_successors(after.successors, states[row], action)
                count, payoff = gather(keying, after, listed)
                keys[row, action] = afterstate_key(after, count, payoff) if known else _UNKNOWN

    return kernel(find_keys, engine.name)
