"""Copies of a network's weights, and the check that they are still numbers."""

from collections.abc import Iterable
from copy import deepcopy
from typing import Any

import torch
from torch import Tensor

from planets_env import PlanetsError


class Diverged(PlanetsError):
    """The weights, or what they compute, are no longer finite."""

    def __str__(self) -> str:
        return "The training has diverged: its numbers are not finite. Try a lower learning rate."


def check_finite(tensors: Iterable[Tensor]) -> None:
    if not all(tensor.isfinite().all() for tensor in tensors):
        raise Diverged


def copy_policy(policy: Any) -> Any:
    """A copy without the optimizer, and without the last distribution, which holds a graph."""
    distribution = getattr(getattr(policy, "action_dist", None), "distribution", None)
    return deepcopy(policy, {id(distribution): None, id(getattr(policy, "optimizer", None)): None})


def update_average(average: torch.nn.Module, present: torch.nn.Module, rate: float) -> None:
    """Move a copy's weights a share of the way to the original's."""
    pairs = zip(average.state_dict().values(), present.state_dict().values(), strict=True)
    for own, goal in pairs:
        if own.is_floating_point():
            own.lerp_(goal, rate)
        else:
            own.copy_(goal)
