"""Checks a batch's actions, on the host or on a GPU."""

from collections.abc import Callable
from typing import Any, NoReturn

import numpy as np
from numpy.typing import ArrayLike

from planets_env.core.engine.batch_kernels import find_refused
from planets_env.core.engine.gpu.arrays import DeviceArray, borrow
from planets_env.core.engine.gpu.batch_kernels import admit
from planets_env.core.engine.gpu.device import Device
from planets_env.core.engine.slots import NOT_FOUND, Slots
from planets_env.core.game import Game
from planets_env.utils.arrays import Array
from planets_env.utils.checks import as_array, integers
from planets_env.utils.errors import IllegalAction, InvalidInput


def check_active(active: ArrayLike, size: int) -> Array:
    moving = as_array("active", active)
    if moving.shape != (size,) or moving.dtype != bool:
        raise InvalidInput(
            f"active must be {size} booleans, not {moving.dtype} of shape {moving.shape}."
        )
    return moving


def refuse(slot: int, game: Game, action: int) -> NoReturn:
    """Raise the error that a copy of a slot's game has for an action."""
    try:
        game.step(action)
    except IllegalAction as error:
        raise IllegalAction(f"Game {slot} of the batch: {error}") from None
    raise AssertionError(f"Game {slot} of the batch refused the legal action {action}.")


def admit_on_device(
    device: Device, slots: Slots, actions: ArrayLike, active: ArrayLike | None, masked_too: bool
) -> int:
    """Put a step's actions into the slots, and return the first slot that refuses its own, if any.

    This waits for the GPU. An error that came later would leave a loop reading stale rewards.
    """
    size = len(slots.states)

    def row(values: ArrayLike, kinds: str, check_on_host: Callable[[], Array]) -> Any:
        borrowed = borrow(device, values)
        fits = borrowed is not None and borrowed.shape == (size,) and borrowed.dtype.kind in kinds
        return borrowed if fits else check_on_host()

    chosen = row(actions, "iu", lambda: integers("actions", actions, size, IllegalAction))
    marks = slots.active if active is None else row(active, "b", lambda: check_active(active, size))
    refused = DeviceArray.zeros(device, 1, bool)
    admit(device, size, slots, chosen, active is None, marks, masked_too, refused)
    if not refused[0]:
        return NOT_FOUND
    choices, given, moving = map(np.asarray, (slots.choices, slots.actions, slots.active))
    return find_refused(choices, given, moving, slots.masks.shape[1], masked_too)
