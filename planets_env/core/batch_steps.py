"""Checks a batch's actions, and on a GPU steps it without waiting for the result of that check."""

from collections.abc import Callable
from typing import Any, NoReturn

import numpy as np
from numpy.typing import ArrayLike

from planets_env.core.engine.batch_kernels import find_refused
from planets_env.core.engine.gpu.arrays import DeviceArray, borrow
from planets_env.core.engine.gpu.batch_kernels import admit
from planets_env.core.engine.gpu.device import Device
from planets_env.core.engine.slots import Slots
from planets_env.core.game import Game
from planets_env.core.ruleset import Ruleset
from planets_env.utils.arrays import Array
from planets_env.utils.checks import as_array, integers
from planets_env.utils.errors import IllegalAction, InvalidInput
from planets_env.utils.threads import Guard, exclusive

MAX_UNCHECKED_STEPS = 64
"""So that even a loop that never reads from the GPU hears of an illegal action."""


def check_active(active: ArrayLike, size: int) -> Array:
    moving = as_array("active", active)
    if moving.shape != (size,) or moving.dtype != bool:
        raise InvalidInput(
            f"active must be {size} booleans, not {moving.dtype} of shape {moving.shape}."
        )
    return moving


def refuse(slot: int, game: Game, action: int, remark: str = "") -> NoReturn:
    """Raise the error that a copy of a slot's game has for an action."""
    try:
        game.step(action)
    except IllegalAction as error:
        raise IllegalAction(f"Game {slot} of the batch: {error}{remark}") from None
    raise AssertionError(f"Game {slot} of the batch refused the legal action {action}.")


class DeviceSteps:
    """A step with an illegal action moves no game, nor do later steps until `check` has raised."""

    def __init__(
        self, device: Device, rulesets: tuple[Ruleset, ...], slots: Slots, guard: Guard
    ) -> None:
        self._device, self._rulesets, self._slots, self._guard = device, rulesets, slots, guard
        self._refused = DeviceArray.zeros(device, 1, np.int64)
        self._all_slots = DeviceArray.empty(device, 0, bool)
        self._unchecked, self._masked_too = 0, True

    def step(
        self,
        actions: ArrayLike,
        active: ArrayLike | None,
        pay_points: bool,
        may_forfeit: bool,
        auto_reset: bool,
    ) -> None:
        device, slots, size = self._device, self._slots, len(self._slots.states)
        chosen = self._row(actions, "iu", lambda: integers("actions", actions, size, IllegalAction))
        moving: Any = self._all_slots
        if active is not None:
            moving = self._row(active, "b", lambda: check_active(active, size))
        self._unchecked, self._masked_too = self._unchecked + 1, not may_forfeit
        admit(device, size, slots, chosen, moving, self._masked_too, self._refused, self._unchecked)
        step = self._rulesets[0].compiled.device_kernels.step
        step(device, size, slots, pay_points, auto_reset, self._refused)
        if isinstance(chosen, np.ndarray) or self._unchecked >= MAX_UNCHECKED_STEPS:
            self.check()

    def _row(self, values: ArrayLike, kinds: str, on_host: Callable[[], Array]) -> Any:
        """Values that are on the device and fit stay there. The host checks all others."""
        row = borrow(self._device, values)
        fits = row is not None and row.shape == self._slots.to_act.shape and row.dtype.kind in kinds
        return row if fits else on_host()

    @exclusive
    def check(self) -> None:
        """Wait for the steps so far, and raise the error of the first illegal action in them."""
        if not self._unchecked:
            return
        first, steps, self._unchecked = int(self._refused[0]), self._unchecked, 0
        if not first:
            return
        self._refused.fill(0)
        slots, later = self._slots, steps - first
        choices, actions, active = map(np.asarray, (slots.choices, slots.actions, slots.active))
        slot = find_refused(choices, actions, active, slots.masks.shape[1], self._masked_too)
        ruleset = self._rulesets[slots.rulesets[slot]]
        game = Game.from_buffer(ruleset, ruleset.game_buffer(slots.states[slot]))
        remark = f" No game has moved in that step or the {later} after it." if later else ""
        refuse(slot, game, int(actions[slot]), remark)
