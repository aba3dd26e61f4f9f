"""Finds every position that play can reach, and the afterstates between them."""

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple, Self

import numpy as np

from planets_agents.solver.keys import (
    MAX_SUCCESSORS,
    Afterstate,
    Keying,
    afterstate_key,
    gathering_rule,
    position_key,
    revealing_rule,
    stop_clock,
)
from planets_env import Ruleset
from planets_env.kit import (
    MAX_ACTIONS,
    TOO_MANY,
    Array,
    Code,
    Engine,
    Successors,
    copy,
    kernel,
    list_actions,
    refresh_legal,
    rule,
    successor_rule,
)

_VACANT = -1
_POSITIONS_A_CALL = 2**18


class Count(Code):
    """The cells of `Graph.counts`."""

    POSITIONS = 0
    AFTERSTATES = 1
    CHOICES = 2
    OUTCOMES = 3
    WAITING = 4
    DEALT = 5


class Status(Code):
    UNFINISHED = 0
    FINISHED = 1
    SECRETS = 2
    TOO_MANY_SUCCESSORS = 3


POSITION = np.dtype([("first", np.int32), ("choices", np.int16), ("seat", np.int8)], align=True)
"""Its afterstates are so many cells of `Graph.choices`, from `first` on."""


class Graph(NamedTuple):
    """Positions and afterstates are numbered as they are found. Arrays have room to spare."""

    counts: Array
    position_keys: Array
    position_slots: Array
    """A hash table of their numbers."""
    positions: Array
    choices: Array
    afterstate_keys: Array
    afterstate_slots: Array
    payoffs: Array
    """What the ends of the game that follow an afterstate at once add to seat 0's payoff."""
    bounds: Array
    """Its other outcomes run from its own cell of this to the next one's."""
    outcomes: Array
    probabilities: Array
    waiting: Array
    """The states of the positions that are found and not yet explored, as a stack."""
    waiting_numbers: Array
    deals: Array
    """Each world's first afterstate."""

    @classmethod
    def empty(cls, ruleset: Ruleset) -> Self:
        keys, numbers, floats = (np.zeros(1, kind) for kind in (np.int64, np.int32, float))
        return cls(
            counts=np.zeros(len(Count), np.int64),
            position_keys=keys,
            position_slots=numbers,
            positions=np.zeros(1, POSITION),
            choices=numbers,
            afterstate_keys=keys,
            afterstate_slots=numbers,
            payoffs=floats,
            bounds=numbers,
            outcomes=numbers,
            probabilities=floats,
            waiting=np.zeros((1, ruleset.engine.state.changing_size), np.int8),
            waiting_numbers=numbers,
            deals=np.zeros(len(ruleset.worlds), np.int32),
        )

    def with_room(self, spare: int) -> Self:
        """Grow whatever has less than twice `spare` cells free."""
        grown: dict[str, Array] = {}
        for count, names in _COUNTED.items():
            if len(getattr(self, names[0])) < (needed := self.counts[count] + 2 * spare):
                grown |= {name: _longer(getattr(self, name), 2 * needed) for name in names}
        graph = self._replace(**grown)
        for kind, count in (("position", Count.POSITIONS), ("afterstate", Count.AFTERSTATES)):
            used = self.counts[count]
            if len(getattr(self, f"{kind}_slots")) < 2 * (needed := int(used + 2 * spare)):
                slots = np.full(2 << needed.bit_length(), _VACANT, np.int32)
                _fill_table(slots, getattr(graph, f"{kind}_keys")[:used])
                graph = graph._replace(**{f"{kind}_slots": slots})
        return graph


_COUNTED = {
    Count.POSITIONS: ("position_keys", "positions"),
    Count.AFTERSTATES: ("afterstate_keys", "payoffs", "bounds"),
    Count.CHOICES: ("choices",),
    Count.OUTCOMES: ("outcomes", "probabilities"),
    Count.WAITING: ("waiting_numbers", "waiting"),
}


def spare_cells(engine: Engine) -> int:
    """More than one position can add to any array."""
    return engine.action_count * MAX_SUCCESSORS + 1


def _longer(array: Array, length: int) -> Array:
    """The new part takes no memory until it is written."""
    longer = np.empty((length, *array.shape[1:]), array.dtype)
    longer[: len(array)] = array
    return longer


@rule
def _slot_of(slots: Array, keys: Array, key: int) -> int:
    """Where a key is, or else where it belongs."""
    slot = (key >> 24) & (len(slots) - 1)
    while slots[slot] != _VACANT and keys[slots[slot]] != key:
        slot = (slot + 1) & (len(slots) - 1)
    return slot


def fill_table(slots: Array, keys: Array) -> None:
    for number in range(len(keys)):
        slots[_slot_of(slots, keys, keys[number])] = number


_fill_table = kernel(fill_table, "the solver")


@rule
def _has_room(graph: Graph, spare: int) -> bool:
    counts = graph.counts
    positions, afterstates = counts[Count.POSITIONS] + spare, counts[Count.AFTERSTATES] + spare
    return bool(
        positions <= min(len(graph.positions), len(graph.position_slots) // 2)
        and afterstates <= min(len(graph.payoffs), len(graph.afterstate_slots) // 2)
        and counts[Count.CHOICES] + spare <= len(graph.choices)
        and counts[Count.OUTCOMES] + spare <= len(graph.outcomes)
        and counts[Count.WAITING] + spare <= len(graph.waiting)
    )


@rule
def _take(graph: Graph, count: int) -> int:
    """The next number of a kind."""
    graph.counts[count] += 1
    return int(graph.counts[count] - 1)


@rule
def _add_position(graph: Graph, key: int, cells: Array) -> int:
    slot = _slot_of(graph.position_slots, graph.position_keys, key)
    if graph.position_slots[slot] == _VACANT:
        number, top = _take(graph, Count.POSITIONS), _take(graph, Count.WAITING)
        graph.position_slots[slot], graph.position_keys[number] = number, key
        graph.waiting_numbers[top] = number
        copy(graph.waiting[top], cells)
    return int(graph.position_slots[slot])


@rule
def _add_afterstate(graph: Graph, after: Afterstate, count: int, payoff: float) -> int:
    key = afterstate_key(after, count, payoff)
    slot = _slot_of(graph.afterstate_slots, graph.afterstate_keys, key)
    if graph.afterstate_slots[slot] == _VACANT:
        number = _take(graph, Count.AFTERSTATES)
        graph.afterstate_slots[slot], graph.afterstate_keys[number] = number, key
        for index in range(count):
            at, cells = _take(graph, Count.OUTCOMES), after.successors.states[after.rows[index]]
            graph.outcomes[at] = _add_position(graph, after.keys[index], cells)
            graph.probabilities[at] = after.probabilities[index]
        graph.payoffs[number], graph.bounds[number + 1] = payoff, graph.counts[Count.OUTCOMES]
    return int(graph.afterstate_slots[slot])


class _Workspace(NamedTuple):
    templates: Array
    current: Array
    actions: Array
    after: Afterstate
    samples: Successors


def explorer(ruleset: Ruleset) -> Callable[[Graph], int]:
    """A function that explores some more of a graph, and returns a `Status`."""
    engine, keying = ruleset.engine, Keying.of(ruleset)
    workspace = _Workspace(
        ruleset.templates.copy(),
        np.empty(ruleset.state_size, np.int8),
        np.empty(MAX_ACTIONS, np.int64),
        Afterstate.of(engine),
        Successors.of(engine.state, 1),
    )
    return lambda graph: _explore_kernel(engine)(graph, keying, workspace)


@cache
def _explore_kernel(engine: Engine) -> Callable[[Graph, Keying, _Workspace], int]:
    state_type, spare = engine.state, spare_cells(engine)
    deal, allow_actions = engine.rules.deal, engine.rules.allow_actions
    list_successors, has_secrets = engine.list_successors, engine.rules.has_secrets
    gather, reveal = gathering_rule(engine), revealing_rule(engine)

    @rule
    def begin(state: Any, _: int) -> None:
        deal(state)
        refresh_legal(state, allow_actions)

    list_deals = successor_rule(state_type, begin)

    @rule
    def is_known(keying: Keying, workspace: _Workspace) -> bool:
        """Whether the seat to act can tell the whole position."""
        if not reveal(workspace.samples, workspace.current):
            return False
        sample = workspace.samples.states[0]
        return position_key(keying, sample) == position_key(keying, workspace.current)

    @rule
    def take_next(graph: Graph, workspace: _Workspace) -> int:
        """Make the top of the stack the current state, and return its position's number."""
        graph.counts[Count.WAITING] -= 1
        top, current = graph.counts[Count.WAITING], workspace.current
        copy(current[: graph.waiting.shape[1]], graph.waiting[top])
        if len(workspace.templates) > 1:
            template = workspace.templates[state_type(current).world]
            copy(current[graph.waiting.shape[1] :], template[graph.waiting.shape[1] :])
        return int(graph.waiting_numbers[top])

    def explore(graph: Graph, keying: Keying, workspace: _Workspace) -> int:
        after, state = workspace.after, state_type(workspace.current)
        copy(workspace.current, workspace.templates[0])
        for _ in range(_POSITIONS_A_CALL):
            if not _has_room(graph, spare):
                break
            if not graph.counts[Count.WAITING]:
                if graph.counts[Count.DEALT] == len(graph.deals):
                    return Status.FINISHED
                world = _take(graph, Count.DEALT)
                listed = list_deals(after.successors, workspace.templates[world], 0)
                if listed == TOO_MANY:
                    return Status.TOO_MANY_SUCCESSORS
                count, payoff = gather(keying, after, listed)
                graph.deals[world] = _add_afterstate(graph, after, count, payoff)
                continue
            position = graph.positions[take_next(graph, workspace)]
            choices = list_actions(state.legal, workspace.actions)
            if has_secrets and not is_known(keying, workspace):
                return Status.SECRETS
            stop_clock(keying, state)
            position["first"], position["choices"] = graph.counts[Count.CHOICES], choices
            position["seat"] = state.to_act
            for choice in range(choices):
                action = workspace.actions[choice]
                listed = list_successors(after.successors, workspace.current, action)
                if listed == TOO_MANY:
                    return Status.TOO_MANY_SUCCESSORS
                count, payoff = gather(keying, after, listed)
                number = _add_afterstate(graph, after, count, payoff)
                graph.choices[_take(graph, Count.CHOICES)] = number
        return Status.UNFINISHED

    return kernel(explore, engine.name)
