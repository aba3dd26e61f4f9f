"""What a batch is made of, on the host or on a GPU."""

from functools import lru_cache, partial
from typing import Any, NamedTuple

import numpy as np

from planets_env.core.engine.gpu.arrays import DeviceArray
from planets_env.core.engine.gpu.device import Device
from planets_env.core.engine.sharing import new_board
from planets_env.core.engine.slots import NOT_FOUND, Choices, Slots
from planets_env.core.engine.state import EVENT_WIDTH, NOBODY
from planets_env.core.journals import journal_size
from planets_env.core.ruleset import Ruleset
from planets_env.utils.arrays import Array
from planets_env.utils.memory import check_memory

_BOOKKEEPING_BYTES = 128


class Settings(NamedTuple):
    """What a batch hands on to those that are made from it."""

    threads: int = 1
    reward: int = 0
    """The number of a `Reward`."""
    may_forfeit: bool = False
    auto_reset: bool = False
    history: int = 0
    device: Device | None = None


@lru_cache(maxsize=4)
def _templates(rulesets: tuple[Ruleset, ...], device: Device | None) -> Any:
    templates = np.stack([each.templates for each in rulesets])
    return DeviceArray.of(device, templates) if device else templates


def new_slots(
    rulesets: tuple[Ruleset, ...], choice: Array, settings: Settings, threads: int
) -> Slots:
    """Arrays that hold no games yet. `choice` says which ruleset each slot plays by."""
    ruleset, size, device = rulesets[0], len(choice), settings.device
    makers: Any = np.empty, np.zeros, np.asarray
    if device:
        on_gpu = DeviceArray.empty, DeviceArray.zeros, DeviceArray.of
        makers = (partial(each, device) for each in on_gpu)
    empty, zeros, place = makers
    notes = journal_size(settings.history) if settings.history else 0
    slots = Slots(
        templates=_templates(rulesets, device),
        board=place(new_board(size, threads)),
        # Few games end in one step, so this starts small and grows. A GPU cannot stop for that.
        finals=empty((size if device else 16, ruleset.state_size), np.int8),
        rulesets=place(choice),
        actions=zeros(size, np.int64),
        active=zeros(size, bool),
        states=empty((size, ruleset.state_size), np.int8),
        journals=zeros((size, notes), np.int8),
        episodes=zeros(size, np.int64),
        choices=zeros((size, Choices.size), np.int8),
        final_rows=empty(size, np.int32),
        observations=empty((size, ruleset.observation.size), np.int8),
        masks=empty((size, ruleset.action_count), np.int8),
        to_act=empty(size, np.int64),
        history=zeros((size, settings.history, EVENT_WIDTH), np.int8),
        history_lengths=zeros(size, np.int64),
        history_overflow=zeros(size, bool),
        rewards=zeros((size, max(each.players for each in rulesets)), np.float32),
        terminated=zeros(size, bool),
        truncated=zeros(size, bool),
        forfeited=zeros(size, bool),
    )
    slots.final_rows.fill(NOT_FOUND)
    slots.to_act.fill(NOBODY)
    return slots


def check_room(ruleset: Ruleset, size: int, settings: Settings) -> None:
    """Refuse a batch that cannot fit in memory. A GPU says so by itself, when it is asked."""
    game = ruleset.state_size + ruleset.observation.size + ruleset.action_count
    events = 2 * journal_size(settings.history) if settings.history else 0
    on_host = 0 if settings.device else game + events
    check_memory(size * (on_host + _BOOKKEEPING_BYTES), f"A batch of {size:,} games")
