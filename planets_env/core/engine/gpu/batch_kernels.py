"""A batch's kernels on a GPU. One thread runs for one slot what the CPU's loops run for each."""

from typing import Any

from planets_env.core.engine._numba.native import copy, i64
from planets_env.core.engine.batch_kernels import draw_action, is_refused
from planets_env.core.engine.gpu.launching import DeviceKernel
from planets_env.core.engine.play import hide_from
from planets_env.core.engine.readers import build_readers
from planets_env.core.engine.rules import Rules
from planets_env.core.engine.sharing import Tally
from planets_env.core.engine.slots import Slots, build_slot_rules, clear_results
from planets_env.core.engine.state import NOBODY, BaseState
from planets_env.utils.arrays import Array


def _admit(
    slot: int,
    slots: Slots,
    actions: Array,
    all_active: bool,
    active: Array,
    masked_too: bool,
    refused: Array,
) -> None:
    """Take a slot's action for a step, and set `refused` if it cannot be played."""
    action = slots.actions[slot] = i64(actions[slot])
    moves = slots.active[slot] = slots.to_act[slot] != NOBODY and (all_active or active[slot])
    if moves and is_refused(slots.choices, slot, action, slots.masks.shape[1], masked_too):
        refused[0] = True
    if slot == 0:
        slots.board[0, Tally.ENDED] = 0


def _draw(slot: int, choices: Array, seed: int, actions: Array) -> None:
    actions[slot] = draw_action(choices, slot, seed)


def _mark_done(slot: int, to_act: Array, done: Array) -> None:
    done[slot] = to_act[slot] == NOBODY


admit = DeviceKernel(_admit, "batch")
draw = DeviceKernel(_draw, "batch")
mark_done = DeviceKernel(_mark_done, "batch")


class DeviceKernels:
    """One game's kernels. The methods stand in for those of `BatchKernels`, with no `cursor`."""

    def __init__(
        self, name: str, state_type: type[BaseState], rules: Rules, action_count: int
    ) -> None:
        restart, step, copy_game, sample, reroll = build_slot_rules(state_type, rules, action_count)
        conceal = rules.conceal

        def restart_slot(slot: int, slots: Slots, game_seeds: Array) -> None:
            restart(slots, slot, game_seeds[slot])

        def step_slot(slot: int, slots: Slots, reward: int, auto_reset: bool) -> None:
            clear_results(slots, slot)
            if slots.active[slot]:
                step(slots, slot, reward, auto_reset)

        def copy_slot(index: int, slots: Slots, to: Array, source: Slots, rows: Array) -> None:
            copy_game(slots, to[index], source, rows[index])

        def sample_slot(
            slot: int, slots: Slots, states: Array, journals: Array, rows: Array, seeds: Array
        ) -> None:
            sample(slots, slot, states[rows[slot]], journals[rows[slot]], seeds[slot])

        def reroll_slot(slot: int, slots: Slots, seeds: Array) -> None:
            reroll(slots, slot, seeds[slot])

        def conceal_row(index: int, states: Array, rows: Array, known: Array) -> None:
            copy(known[index], states[rows[index]])
            state = state_type(known[index])
            hide_from(state, state.to_act, conceal)

        def read_world(slot: int, states: Array, worlds: Array) -> None:
            worlds[slot] = state_type(states[slot]).world

        self.worlds = DeviceKernel(read_world, name)
        self.step, self.conceal = DeviceKernel(step_slot, name), DeviceKernel(conceal_row, name)
        self._restart, self._copy, self._sample, self._reroll = (
            DeviceKernel(each, name) for each in (restart_slot, copy_slot, sample_slot, reroll_slot)
        )
        self._observe, self._expose, self._score = (
            DeviceKernel(each, name) for each in build_readers(state_type, rules)
        )

    def restart(self, slots: Any, game_seeds: Array) -> None:
        self._restart(slots.states.device, len(game_seeds), slots, game_seeds)

    def copy(self, slots: Any, to: Array, source: Slots, rows: Array) -> None:
        self._copy(slots.states.device, len(rows), slots, to, source, rows)

    def sample(self, slots: Any, states: Array, journals: Array, rows: Array, seeds: Array) -> None:
        self._sample(slots.states.device, len(rows), slots, states, journals, rows, seeds)

    def reroll(self, slots: Any, seeds: Array) -> None:
        self._reroll(slots.states.device, len(seeds), slots, seeds)

    def observe(self, states: Any, rows: Array, seats: Array, width: int, out: Array) -> None:
        self._observe(states.device, len(out), states, rows, seats, width, out)

    def expose(self, states: Any, rows: Array, seats: Array, width: int, out: Array) -> None:
        self._expose(states.device, len(out), states, rows, seats, width, out)

    def score(self, states: Any, out: Array) -> None:
        self._score(states.device, len(out), states, out)
