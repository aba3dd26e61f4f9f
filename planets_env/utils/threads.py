"""The threads that share a kernel's work, and the guard that keeps callers' threads apart."""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache, lru_cache, wraps
from threading import RLock, local
from typing import Any, TypeVar, cast

Method = TypeVar("Method", bound=Callable[..., Any])

_MOST_UNASKED = 8
"""The usual batches have too little work for more."""
_WORKSPACES_KEPT = 8
_asked = ContextVar("threads", default=0)


class Guard(type(RLock())):  # type: ignore[misc]
    """A reentrant lock. A copy of its owner gets a new one."""

    def __reduce__(self) -> tuple[Any, ...]:
        return Guard, ()


def exclusive(method: Method) -> Method:
    """Make threads take turns at a method, by its object's `_guard`."""

    @wraps(method)
    def guarded(self: Any, *args: Any, **kwargs: Any) -> Any:
        with self._guard:
            return method(self, *args, **kwargs)

    return cast(Method, guarded)


def cache_per_thread(make: Method) -> Method:
    """`functools.cache` with results of its own for each thread, such as a kernel's workspace."""
    own = local()

    @wraps(make)
    def cached(*arguments: Any) -> Any:
        if not hasattr(own, "make"):
            own.make = lru_cache(_WORKSPACES_KEPT)(make)
        return own.make(*arguments)

    return cast(Method, cached)


class StepThreads:
    """Runs a kernel on the caller's thread, while helpers run it beside that.

    A helper stays in the kernel for a moment after a step, to take part in the next. Waking it
    costs as much as a thousand games do, and the system often wakes it on the caller's own core.

    Numba's own pools can abort after a fork or when two threads enter them. These are ordinary
    threads, and are started anew in a forked or unpickled copy.
    """

    def __init__(self, threads: int, looks: int) -> None:
        self._threads, self._looks = threads, looks
        self._process = -1
        self._pool: ThreadPoolExecutor
        self._helpers: dict[int, Future[bool]] = {}

    def run(self, step: Callable[[int, int], bool]) -> None:
        """Complete one `step(thread, patience)`. Call `dismiss` before passing another."""
        self._start()
        patience = self._looks // self._threads
        for thread in range(1, self._threads):
            if thread not in self._helpers or self._helpers[thread].done():
                self._helpers[thread] = self._pool.submit(step, thread, patience)
        if not step(0, patience):
            self.dismiss()

    def share(self, work: Callable[[], None]) -> None:
        """Complete work that its threads divide among themselves, once `run`'s helpers leave."""
        self._start()
        helpers = [self._pool.submit(work) for _ in range(1, self._threads)]
        try:
            work()
        finally:
            for helper in helpers:
                if not helper.cancel():
                    helper.result()

    def _start(self) -> None:
        if self._threads > 1 and self._process != os.getpid():
            self._pool = ThreadPoolExecutor(self._threads - 1, thread_name_prefix="planets-batch")
            self._process, self._helpers = os.getpid(), {}

    def dismiss(self) -> None:
        """Wait until every helper has left the kernel."""
        helpers, self._helpers = self._helpers.values(), {}
        for helper in wait(helpers).done:
            helper.result()

    def __reduce__(self) -> tuple[Any, ...]:
        return StepThreads, (self._threads, self._looks)


@cache
def _cores() -> int:
    """Those that the process may use, also in a container."""
    import loky  # Slow to import, and of no use to most programs.

    return int(loky.cpu_count())


def usual_threads() -> int:
    """One a core. Our worker processes, torchrun and Ray ask for fewer with `OMP_NUM_THREADS`."""
    limit = os.environ.get("OMP_NUM_THREADS", "")
    return min(max(int(limit), 1) if limit.isdecimal() else _MOST_UNASKED, _MOST_UNASKED, _cores())


@contextmanager
def using_threads(threads: int) -> Iterator[None]:
    """Let `on_threads` use so many threads, the caller's among them, and not `usual_threads`."""
    token = _asked.set(threads)
    try:
        yield
    finally:
        _asked.reset(token)


def thread_count() -> int:
    return _asked.get() or usual_threads()


def on_threads(work: Callable[[], None]) -> None:
    """Complete work that the threads divide among themselves."""
    _pool(thread_count()).share(work)


@cache
def _pool(threads: int) -> StepThreads:
    return StepThreads(threads, looks=0)
