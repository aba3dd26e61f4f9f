"""What every way of running jobs has in common."""

import pickle
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import redirect_stdout
from functools import lru_cache
from typing import Any, Self, TypeVar

from planets_agents.jobs.sending import pack, unpack
from planets_env import InvalidInput, PlanetsError, __version__

Job = TypeVar("Job")
Result = TypeVar("Result")

_QUEUED_JOBS_A_WORKER = 16


class WorkerLost(PlanetsError):
    """A worker died, or cannot be reached."""


class Runner:
    """Runs jobs one after another in this process. Use any runner in a `with` block."""

    def map(self, task: Callable[[Job], Result], jobs: Iterable[Job]) -> Iterator[Result]:
        """Yield `task(job)` for each job, in the order of the jobs. So do errors come.

        A worker keeps its copy of the task from job to job, so the task may hold what is slow to
        set up. A cluster repeats a job whose node died. What workers print goes to standard error.
        """
        return (task(job) for job in jobs)

    def close(self) -> None:
        """Stop all work."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


class RemoteRunner(Runner):
    """Keeps other processes supplied with jobs."""

    workers: int

    def map(self, task: Callable[[Job], Result], jobs: Iterable[Job]) -> Iterator[Result]:
        shared = self._share(task)
        waiting: deque[Any] = deque()
        for job in jobs:
            waiting.append(self._submit(shared, job))
            if len(waiting) >= _QUEUED_JOBS_A_WORKER * self.workers:
                yield _unwrap(self._collect(waiting.popleft()))
        while waiting:
            yield _unwrap(self._collect(waiting.popleft()))

    def _share(self, task: Callable[[Any], Any]) -> Any:
        """Make a task ready to be sent."""
        return pack(task)

    def _submit(self, shared: Any, job: Any) -> Any:
        """Have a worker call `perform`, and return a ticket."""
        raise NotImplementedError

    def _collect(self, ticket: Any) -> Any:
        """Wait for what `perform` returned."""
        raise NotImplementedError


def perform(version: str, task: bytes, job: Any) -> Any:
    """Run one job in a worker. A `PlanetsError` is returned, lest the transport wrap it."""
    if version != __version__:
        return InvalidInput(f"A worker has planets-env {__version__}, but {version} is needed.")
    try:
        with redirect_stdout(sys.stderr):
            return _unpack(task)(job)
    except PlanetsError as error:
        try:
            return pickle.loads(pickle.dumps(error))
        except TypeError:  # It holds what cannot be sent, such as a provider's client.
            return PlanetsError(str(error))


_unpack = lru_cache(maxsize=1)(unpack)


def _unwrap(result: Any) -> Any:
    if isinstance(result, PlanetsError):
        raise result
    return result
