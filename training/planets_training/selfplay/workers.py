"""The processes that share one run, through `torch.distributed`."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, TypeVar

import torch
import torch.distributed as dist
from torch import Tensor

from planets_agents.jobs import WorkerLost
from planets_env import InvalidInput

Value = TypeVar("Value")
PATIENCE = timedelta(days=1)
"""The others wait while the leader plays its matches. One that dies is noticed at once."""
_PEER_IS_GONE = re.compile(
    "closed by peer|reset by peer|broken pipe|socket .*closed", re.IGNORECASE
)
"""gloo raises a plain `RuntimeError`, whatever the cause."""


@dataclass(frozen=True)
class Workers:
    """This process among those of a run. All must make the same calls in the same order.

    Alone, every method leaves its input as it is. Together they use gloo, also for tensors on
    GPUs: the networks are small, and gloo notices a process that dies.
    """

    rank: int = 0
    count: int = 1
    group: Any = None
    local_rank: int | None = None
    """Its number on its machine, unless the caller has chosen its GPU."""

    @classmethod
    def of(cls, distributed: "bool | Workers") -> "Workers":
        """The given ones, or if true those of the default process group, whatever its backend."""
        if isinstance(distributed, Workers):
            return distributed
        if not distributed:
            return cls()
        if not dist.is_initialized():
            raise InvalidInput("Call torch.distributed.init_process_group first.")
        is_gloo = dist.get_backend() == "gloo"
        with starting_gloo():
            group = None if is_gloo else dist.new_group(backend="gloo", timeout=PATIENCE)
        return cls(dist.get_rank(), dist.get_world_size(), group)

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
        on_host = tensor.cpu()
        with _noticing_losses():
            if self.count == 2:  # One message each way, where gloo's ring sends several in turn.
                theirs, other = torch.empty_like(on_host), 1 - self.rank
                arrival: Any = dist.irecv(theirs, other, self.group)
                dist.send(on_host, other, self.group)
                arrival.wait()
                on_host += theirs
            else:
                dist.all_reduce(on_host, group=self.group)
        tensor.copy_(on_host)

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
                dist.broadcast_object_list(box, 0, self.group, device=torch.device("cpu"))
        return box[0]

    def gather(self, value: Value) -> list[Value]:
        """Every worker's value, for the leader. The others get none."""
        values: list[Any] = [value] * self.count
        if self.count > 1:
            with _noticing_losses():
                dist.gather_object(value, values if self.leads else None, 0, self.group)
        return values if self.leads else []


@contextmanager
def starting_gloo() -> Iterator[None]:
    """Threads that start in this block wait their turn when they wake, on Linux.

    Where workers fill all cores, gloo's would otherwise displace them and slow each sum.
    """
    with ExitStack() as undo:
        with suppress(AttributeError, OSError):
            if os.sched_getscheduler(0) == os.SCHED_OTHER:
                os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
                undo.callback(os.sched_setscheduler, 0, os.SCHED_OTHER, os.sched_param(0))
        yield


@contextmanager
def _noticing_losses() -> Iterator[None]:
    try:
        yield
    except RuntimeError as error:
        if not _PEER_IS_GONE.search(str(error)):
            raise
        raise WorkerLost(
            "Another process of this run has stopped. Go on from the last checkpoint with --resume."
        ) from error
