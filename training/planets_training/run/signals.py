"""Ctrl-C and SIGTERM wait for the end of a rollout, where a checkpoint resumes exactly."""

import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from planets_agents.interrupts import SECONDS_OF_ONE_PRESS


@contextmanager
def deferred_signals(on_signal: Callable[[], object]) -> Iterator[None]:
    """Call a function at the first signal, which takes its usual course when the block is left.

    Another one, some seconds later, takes it at once.
    """
    is_main = threading.current_thread() is threading.main_thread()
    usual = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}
    usual = {n: each for n, each in usual.items() if is_main and each not in (signal.SIG_IGN, None)}
    held: list[tuple[int, float]] = []

    def release() -> None:
        while usual:
            signal.signal(*usual.popitem())
        if held:
            signal.raise_signal(held.pop()[0])

    def hold(number: int, _: object) -> None:
        if not held:
            held.append((number, time.monotonic()))
            on_signal()
        elif time.monotonic() > (first := held[0][1]) + SECONDS_OF_ONE_PRESS:
            held[0] = number, first
            release()

    for number in list(usual):
        signal.signal(number, hold)
    try:
        yield
    finally:
        release()
