"""One step of some optimizers, with the gradients of all workers."""

import math
from collections.abc import Iterable, Sequence

import torch
from torch import Tensor

from planets_env import PlanetsError
from planets_training.workers import Workers


class Diverged(PlanetsError):
    """The weights, or what they compute, are no longer finite."""


_DIVERGED = "The training has diverged: its numbers are not finite. Try a lower learning rate."


def check_finite(tensors: Iterable[Tensor]) -> None:
    if not all(tensor.isfinite().all() for tensor in tensors):
        raise Diverged(_DIVERGED)


def follow(lagging: torch.nn.Module, present: torch.nn.Module, share: float) -> None:
    """Move a copy's weights a share of the way to the original's."""
    pairs = zip(lagging.state_dict().values(), present.state_dict().values(), strict=True)
    for own, goal in pairs:
        if own.is_floating_point():
            own.lerp_(goal, share)
        else:
            own.copy_(goal)


class Gradients:
    """Keeps all gradients in one tensor, so that to share or clip them is one operation."""

    def __init__(self, optimizers: Sequence[torch.optim.Optimizer], workers: Workers) -> None:
        self._optimizers, self._workers = optimizers, workers
        groups = (group for each in optimizers for group in each.param_groups)
        self._weights = [x for group in groups for x in group["params"] if x.requires_grad]
        sizes = [weights.numel() for weights in self._weights]
        self._all = self._weights[0].new_zeros(sum(sizes))
        for weights, part in zip(self._weights, self._all.split(sizes), strict=True):
            weights.grad = part.view_as(weights)

    def clear(self) -> None:
        self._all.zero_()

    def apply(self, max_norm: float) -> None:
        self._workers.average(self._all)
        norm = torch.linalg.vector_norm(self._all).item()
        if not math.isfinite(norm):
            raise Diverged(_DIVERGED)
        if norm > max_norm:
            self._all *= max_norm / norm
        for optimizer in self._optimizers:
            optimizer.step()

    def share_weights(self) -> None:
        """Give all workers the first one's weights, since processors may round differently."""
        self._workers.share_tensors(self._weights)
        check_finite([torch.cat([weights.detach().flatten() for weights in self._weights])])
