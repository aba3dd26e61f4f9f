"""One step of some optimizers, with the gradients of all workers."""

from collections.abc import Sequence

import torch
from torch import Tensor

from planets_training.networks.weights import check_finite
from planets_training.selfplay.workers import Workers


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

    def descend(self, loss: Tensor | None, max_norm: float) -> None:
        """A worker whose minibatch is empty has no loss, and still takes the others' step."""
        self._all.zero_()
        if loss is not None:
            loss.backward()  # type: ignore[no-untyped-call]
        self._workers.average(self._all)
        length = torch.linalg.vector_norm(self._all).cpu()
        check_finite([length])
        if length > max_norm:
            self._all *= max_norm / length.item()
        for optimizer in self._optimizers:
            optimizer.step()

    def share_weights(self) -> None:
        """Give all workers the first one's weights, since processors may round differently."""
        self._workers.share_tensors(self._weights)
        check_finite([torch.cat([weights.detach().flatten() for weights in self._weights])])
