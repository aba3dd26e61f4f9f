"""Names positions and afterstates by 63-bit keys. Solution files depend on every detail here.

An *afterstate* is what an action leads to before chance has its say: some positions, each with its
probability. Many actions share one, so only afterstates are given values.
"""

import zlib
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple, Self

import numpy as np

from planets_env import Ruleset
from planets_env.kit import (
    MAX_SEED,
    Array,
    BaseState,
    Engine,
    Successors,
    derive,
    hide_from,
    refresh_legal,
    rule,
    successor_rule,
)

UNCAPPED_ROUNDS = 500
"""A cap of so many rounds or more is taken for no cap."""
MAX_SUCCESSORS = 4096
_PLAYED_WITH = {"world", "starter", "turn_seat", "to_act"}
"""The fields of `BaseState` that always count."""
_STEPS = 2.0**32
"""Probabilities and payoffs enter a key in steps of one over this."""


class Keying(NamedTuple):
    """A position's key is a weighted sum of some of its bytes.

    A weight follows from the name of the byte's field, so a new layout gives the same keys.
    """

    offsets: Array
    weights: Array
    timed: bool
    """Whether the round is part of a position."""

    @classmethod
    def of(cls, ruleset: Ruleset) -> Self:
        engine, timed = ruleset.engine, is_timed(ruleset)
        state = engine.state
        own = {name for name, field in state.fields.items() if field.saved} - set(BaseState.fields)
        names = (own - set(engine.memory_fields)) | _PLAYED_WITH
        names |= {"round", "turns"} if timed else set()
        offsets, weights = [], []
        for name in sorted(names):
            for byte in range(state.dtype[name].itemsize):
                offsets.append(state.offset(name) + byte)
                weights.append(derive(zlib.crc32(name.encode()), byte))
        return cls(np.array(offsets), np.array(weights), timed)


def is_timed(ruleset: Ruleset) -> bool:
    return ruleset.engine.counts_time or ruleset.options.max_rounds < UNCAPPED_ROUNDS


class Afterstate(NamedTuple):
    """One afterstate's running positions, each once. `rows` are those of `successors.states`."""

    successors: Successors
    keys: Array
    probabilities: Array
    rows: Array

    @classmethod
    def of(cls, engine: Engine) -> Self:
        keys, rows = np.empty((2, MAX_SUCCESSORS), np.int64)
        return cls(Successors.of(engine.state, MAX_SUCCESSORS), keys, np.empty(len(keys)), rows)


@rule
def position_key(keying: Keying, cells: Array) -> int:
    key = 0
    for index in range(len(keying.offsets)):
        key += int(cells[keying.offsets[index]]) * int(keying.weights[index])
    return key & MAX_SEED


@rule
def stop_clock(keying: Keying, state: BaseState) -> None:
    if not keying.timed:
        state.round = state.turns = 0


@rule
def afterstate_key(after: Afterstate, count: int, payoff: float) -> int:
    key = derive(0, round(payoff * _STEPS) & MAX_SEED)
    for index in range(count):
        key ^= derive(int(after.keys[index]), round(after.probabilities[index] * _STEPS))
    return key


@cache
def gathering_rule(engine: Engine) -> Callable[[Keying, Afterstate, int], tuple[int, float]]:
    """Make an afterstate of so many successors.

    The rule returns how many positions run on, and what the ended ones add to seat 0's payoff.
    """
    state_type, payoff = engine.state, engine.rules.payoff

    @rule
    def gather(keying: Keying, after: Afterstate, listed: int) -> tuple[int, float]:
        count, paid = 0, 0.0
        for row in range(listed):
            cells, probability = after.successors.states[row], after.successors.probabilities[row]
            if state_type(cells).done:
                paid += probability * payoff(state_type(cells), 0)
                continue
            key, index = position_key(keying, cells), 0
            while index < count and after.keys[index] != key:
                index += 1
            if index == count:
                after.keys[index], after.probabilities[index], after.rows[index] = key, 0.0, row
                count += 1
            after.probabilities[index] += probability
        return count, paid

    return gather


@cache
def revealing_rule(engine: Engine) -> Callable[[Successors, Array], bool]:
    """The rule lists the states that fit what the seat to act knows, and says if there is one."""
    rules = engine.rules
    conceal, sample_hidden, allow_actions = rules.conceal, rules.sample_hidden, rules.allow_actions

    @rule
    def resample(state: Any, _: int) -> None:
        hide_from(state, state.to_act, conceal)
        sample_hidden(state, state.to_act)
        refresh_legal(state, allow_actions)

    list_samples = successor_rule(engine.state, resample)

    @rule
    def reveal(found: Successors, cells: Array) -> bool:
        return list_samples(found, cells, 0) == 1

    return reveal
