"""Brings the processes of one run together: those that it starts here, or those of torchrun."""

import os
import socket
import sys
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import wait
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import torch.distributed as dist

from planets_agents.jobs import MAX_WORKERS, WorkerLost
from planets_agents.jobs.processes import ProcessRunner
from planets_env import InvalidInput
from planets_env.utils.checks import integer
from planets_training.selfplay.workers import PATIENCE, Workers, starting_gloo

_INTERFACE = "GLOO_SOCKET_IFNAME"


def launched_by_torchrun() -> bool:
    return "TORCHELASTIC_RUN_ID" in os.environ and int(os.environ.get("WORLD_SIZE", 1)) > 1


def is_leader() -> bool:
    """Under torchrun, only the first process needs the folder, and speaks."""
    return not launched_by_torchrun() or os.environ["RANK"] == "0"


@contextmanager
def assembled(count: int, follow: Callable[[Workers], Any]) -> Iterator[Workers]:
    """This process among `count` local ones, whose others call `follow`, or among torchrun's."""
    count = integer("workers", count, 1, MAX_WORKERS)
    if launched_by_torchrun():
        if count > 1:
            raise InvalidInput("Under torchrun, leave out workers: it starts the processes.")
        with _group(int(os.environ["LOCAL_RANK"])) as workers:
            yield workers
    elif count == 1:
        yield Workers()
    elif dist.is_initialized():
        raise InvalidInput(
            "This process is in a process group already, so it cannot start workers."
        )
    else:
        with tempfile.TemporaryDirectory() as scratch, _Followers(count - 1) as followers:
            meet = partial(_meet, Path(scratch), count)
            followers.start(Path(scratch), partial(_join, meet, follow))
            with meet(0) as workers, followers.blamed():
                yield workers


class _Followers(ProcessRunner):
    def start(self, scratch: Path, task: Callable[[int], Any]) -> None:
        """Wait until all have begun, since a meeting would wait a day for one that never does."""
        shared, ranks = self._share(task), range(1, self.workers + 1)
        self._tickets = [self._submit(shared, rank) for rank in ranks]
        while not all((scratch / str(rank)).exists() for rank in ranks):
            self._raise_failures(0.02)

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Where a follower has stopped for a reason, give that."""
        try:
            yield
        except WorkerLost:
            self._raise_failures(1)
            raise

    def _raise_failures(self, seconds: float) -> None:
        for ticket in wait(self._tickets, seconds, "FIRST_COMPLETED").done:
            if isinstance(failure := self._collect(ticket), Exception):
                raise failure


def _join(meet: Callable[[int], Any], follow: Callable[[Workers], Any], rank: int) -> None:
    with meet(rank) as workers:
        follow(workers)


@contextmanager
def _meet(scratch: Path, count: int, rank: int) -> Iterator[Workers]:
    """Local processes find each other through a file, and listen on the loopback alone."""
    (scratch / str(rank)).touch()
    loopback = next(name for _, name in socket.if_nameindex() if name.startswith("lo"))
    before, os.environ[_INTERFACE] = os.environ.get(_INTERFACE), loopback
    try:
        store = dist.FileStore(str(scratch / "store"), count)  # type: ignore[attr-defined]
        with _group(rank, store=store, rank=rank, world_size=count) as workers:
            yield workers
    finally:
        del os.environ[_INTERFACE]
        os.environ.update({} if before is None else {_INTERFACE: before})


@contextmanager
def _group(local_rank: int, **meeting: Any) -> Iterator[Workers]:
    if dist.is_initialized():
        yield Workers.of(True)
        return
    hook = sys.excepthook  # A process group replaces it, for good.
    with starting_gloo():
        dist.init_process_group("gloo", timeout=PATIENCE, **meeting)
    try:
        yield replace(Workers.of(True), local_rank=local_rank)
    finally:
        dist.destroy_process_group()
        sys.excepthook = hook
