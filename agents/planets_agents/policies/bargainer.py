"""An afterstate policy that has learned to bargain, and remembers how each partner answers."""

from collections.abc import Callable, Mapping
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np

from planets_agents.knowledge import knowledge_of
from planets_agents.knowledge.seat_network import Appraiser, Weights
from planets_agents.knowledge.trader import (
    INPUTS,
    UNITS,
    Desk,
    Mlp,
    Notes,
    TraderWeights,
    learned_stances,
)
from planets_agents.policies.action_values import ActionValues
from planets_agents.policies.afterstate import LARGEST_WEIGHT, AfterstatePolicy, read_only
from planets_env import InvalidInput, Ruleset, Timesteps, View
from planets_env.kit import (
    MAX_SEATS,
    NO_ACTION,
    Array,
    Engine,
    SharedRows,
    claim_row,
    copy,
    hide_from,
    kernel,
    share_rows,
)

_PREFIX = "trader."
_SHAPES = Mlp((INPUTS, UNITS), (UNITS,), (UNITS, UNITS), (UNITS,), (UNITS, 1), (1,))  # type: ignore[arg-type]


class _Seats(NamedTuple):
    """A row for each decision, which is in one of the `rows` of some states."""

    rows: Array
    memories: Array
    stances: Array
    actions: Array


class Bargainer(AfterstatePolicy):
    """`act` and `act_recurrent` remember a game's answers, and `preferences` reads that memory.

    All else takes each view afresh. In a game for which it has learned no trade, it is an
    `AfterstatePolicy`.

    Attributes:
        memory: By slot and seat. `act` uses the first slot.
    """

    takes_views = True
    reads_events = False
    history_rows = 0
    memory = np.zeros((0, MAX_SEATS, 0), np.int8)

    def _build(self, tensors: Mapping[str, Array]) -> None:
        super()._build({name: x for name, x in tensors.items() if not name.startswith(_PREFIX)})
        own = {name: x for name, x in tensors.items() if name.startswith(_PREFIX)}
        self._trader = _trader_weights(own) if self.header.trader else None

    def trades_in(self, ruleset: Ruleset) -> bool:
        """Whether its learned trade applies."""
        if ruleset is not self._ruleset:
            self.bind(ruleset)
        return self._trader is not None and knowledge_of(ruleset.engine).trader is not None

    def _trade_kernel(self, ruleset: Ruleset) -> Callable[..., None] | None:
        if self.trades_in(ruleset):
            return haggle_kernel(ruleset.engine)
        return super()._trade_kernel(ruleset)

    def haggle(
        self, ruleset: Ruleset, states: Array, rows: Array, memories: Array, stances: Array
    ) -> tuple[Array, Notes]:
        """The step of a trade, or `NO_ACTION`, in some rows of states. It updates the memories."""
        if not self.trades_in(ruleset) or self._trader is None:
            raise InvalidInput(f"{self.name} has not learned to bargain in {ruleset.id}.")
        trader, trade, states = self._trader, haggle_kernel(ruleset.engine), read_only(states)
        actions, notes = np.empty(len(rows), np.int64), Notes.blank(len(rows))
        seats = _Seats(np.array(rows, np.int64), memories, stances, actions)

        def work(weights: Weights, shared: SharedRows) -> None:
            desk = Desk.of(Appraiser.of(weights, self._homes), trader)
            trade(shared, desk, np.zeros(ruleset.state_size, np.int8), states, seats, notes)

        for weights, numbers in self._networks_for(ruleset, states, seats.rows):
            share_rows(partial(work, weights), numbers)
        return actions, notes

    def bargain(
        self, ruleset: Ruleset, states: Array, rows: Array, valued: ActionValues, offers: bool
    ) -> None:
        """Put the steps of trades into what `assess` gave, as at the start of a game."""
        if not self.trades_in(ruleset):
            super().bargain(ruleset, states, rows, valued, offers)
            return
        memories, stances = blank_memories(ruleset, len(rows)), learned_stances(len(rows), offers)
        steps, _ = self.haggle(ruleset, states, rows, memories, stances)
        _put_steps(steps, valued)

    def _decide_in(self, view: View) -> ActionValues:
        if not self.trades_in(view.ruleset) or not len(self.memory):
            return super()._decide_in(view)
        decision = view.ruleset, view.state_bytes[None], np.arange(1)
        steps, _ = self.haggle(*decision, self.memory[:1, view.seat].copy(), learned_stances(1))
        valued = self.assess(*decision)
        _put_steps(steps, valued)
        return valued

    def reset(self, seat: int, seed: int | None) -> None:
        """Begin a game."""
        super().reset(seat, seed)
        self.memory[:1, seat] = 0

    def act(self, view: View) -> int:
        """Choose in one view."""
        self.next_seeds(view)
        places = np.array([0]), np.array([view.seat])
        return int(self._remembering(view.ruleset, view.state_bytes[None], *places)[0])

    def act_recurrent(self, timesteps: Timesteps) -> Array:
        """Choose for many seats at once."""
        views, slots, seats = timesteps.views, timesteps.slots, timesteps.seats
        assert views is not None
        forgets = timesteps.starts & (slots < len(self.memory))
        self.memory[slots[forgets], seats[forgets]] = 0
        return self._remembering(views.ruleset, views.states, slots, seats)

    def _remembering(self, ruleset: Ruleset, states: Array, slots: Array, seats: Array) -> Array:
        rows = np.arange(len(states))
        if not self.trades_in(ruleset):
            return self._decide(ruleset, states, rows).actions
        if slots.max() >= len(self.memory):
            earlier, self.memory = self.memory, blank_memories(ruleset, slots.max() + 1, MAX_SEATS)
            self.memory[: len(earlier), :, : earlier.shape[2]] = earlier
        memories = self.memory[slots, seats]
        actions, _ = self.haggle(ruleset, states, rows, memories, learned_stances(len(rows)))
        self.memory[slots, seats] = memories
        if len(moving := np.flatnonzero(actions == NO_ACTION)):
            actions[moving] = self.assess(ruleset, states, moving).actions
        return actions


def allows_bargaining(ruleset: Ruleset) -> bool:
    """Whether a trader can be learned for the game, and its rule options allow trade."""
    trader = knowledge_of(ruleset.engine).trader
    return trader is not None and trader.is_on(ruleset)


def blank_memories(ruleset: Ruleset, *shape: int) -> Array:
    trader: Any = knowledge_of(ruleset.engine).trader
    return np.zeros((*shape, trader.memory.size), np.int8)


def _put_steps(steps: Array, valued: ActionValues) -> None:
    trading = np.flatnonzero(steps != NO_ACTION)
    valued.actions[trading] = steps[trading]
    valued.values[trading] = -1
    valued.values[trading, steps[trading]] = 1


def _trader_weights(tensors: Mapping[str, Array]) -> TraderWeights:
    shapes = {
        f"{_PREFIX}{network}.{name}": shape
        for network in TraderWeights._fields
        for name, shape in _SHAPES._asdict().items()
    }
    if {name: tensor.shape for name, tensor in tensors.items()} != shapes:
        raise InvalidInput("its trader's layers are not those of its version.")
    if any(np.abs(tensor).max() > LARGEST_WEIGHT for tensor in tensors.values()):
        raise InvalidInput("its weights are too large.")
    networks = (
        Mlp(*(np.ascontiguousarray(tensors[f"{_PREFIX}{network}.{name}"]) for name in Mlp._fields))
        for network in TraderWeights._fields
    )
    return TraderWeights(*networks)


@cache
def haggle_kernel(engine: Engine) -> Callable[..., None]:
    trader: Any = knowledge_of(engine).trader
    choose, memory_type = trader.choose, trader.memory
    state_type, conceal = engine.state, engine.rules.conceal

    def haggle(
        shared: SharedRows, desk: Desk, known: Array, states: Array, seats: _Seats, notes: Notes
    ) -> None:
        state = state_type(known)
        index = claim_row(shared)
        while index >= 0:
            copy(known, states[seats.rows[index]])
            hide_from(state, state.to_act, conceal)
            copy(desk.stance, seats.stances[index])
            memory = memory_type(seats.memories[index])
            seats.actions[index] = choose(desk, state, memory, notes, index)
            index = claim_row(shared)

    return kernel(haggle, engine.name)
