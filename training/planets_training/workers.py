"""The processes that share one run, through `torch.distributed`."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import torch
import torch.distributed as dist
from torch import Tensor

from planets_agents.jobs import WorkerLost
from planets_env import InvalidInput
from planets_training.links import Links, linked

Value = TypeVar("Value")


@dataclass(frozen=True)
class Workers:
    """This process among those of a run. All must make the same calls in the same order.

    Alone, every method leaves its input as it is.
    """

    rank: int = 0
    count: int = 1
    links: Links | None = None

    @classmethod
    def joined(cls) -> "Workers":
        """Those of the default process group."""
        if not dist.is_initialized():
            raise InvalidInput("Call torch.distributed.init_process_group first.")
        return cls(dist.get_rank(), dist.get_world_size())

    @contextmanager
    def on_one_machine(self) -> Iterator["Workers"]:
        """The same workers, with a quicker way for their sums."""
        with linked(self.leads, self.share, self.gather) as links:
            yield replace(self, links=links)

    @property
    def leads(self) -> bool:
        """Whether this is the one that reads and writes the run's folder."""
        return self.rank == 0

    def total(self, *numbers: float) -> list[float]:
        """Each number, summed over the workers."""
        sums = torch.tensor(numbers, dtype=torch.float64)
        if self.count > 1:
            self._add_up(sums)
        return sums.tolist()

    def average(self, tensor: Tensor) -> None:
        """Replace a flat tensor by its mean over the workers."""
        if self.count > 1:
            self._add_up(tensor)
            tensor /= self.count

    def _add_up(self, tensor: Tensor) -> None:
        with _noticing_losses():
            if self.links and tensor.is_cpu:
                self.links.add_up(tensor.numpy())
            else:
                dist.all_reduce(tensor)

    @torch.no_grad()
    def share_tensors(self, tensors: Sequence[Tensor]) -> None:
        """Overwrite tensors with the leader's."""
        if self.count > 1:
            sizes = [tensor.numel() for tensor in tensors]
            flat = torch.cat([tensor.flatten() for tensor in tensors])
            self._add_up(flat if self.leads else flat.zero_())
            for tensor, part in zip(tensors, torch.split(flat, sizes), strict=True):
                tensor.copy_(part.view_as(tensor))

    def share(self, value: Value) -> Value:
        """The leader's value."""
        box = [value]
        if self.count > 1:
            with _noticing_losses():
                dist.broadcast_object_list(box, 0, device=torch.device("cpu"))
        return box[0]

    def gather(self, value: Value) -> list[Value]:
        """Every worker's value, for the leader. The others get none."""
        values: list[Any] = [value] * self.count
        if self.count > 1:
            with _noticing_losses():
                dist.gather_object(value, values if self.leads else None, 0)
        return values if self.leads else []


@contextmanager
def _noticing_losses() -> Iterator[None]:
    try:
        yield
    except (RuntimeError, ConnectionError) as error:
        raise WorkerLost(
            "Another process of this run has stopped. Go on from the last checkpoint with --resume."
        ) from error
