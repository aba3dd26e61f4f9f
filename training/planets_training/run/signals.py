"""Ctrl-C and SIGTERM wait for the end of a rollout, where a checkpoint resumes exactly."""

import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

SECONDS_OF_ONE_PRESS = 2
"""Launchers such as torchrun pass a signal on, so that it comes twice."""


@contextmanager
def deferred_signals(on_signal: Callable[[], object]) -> Iterator[None]:
    """Call a function at the first signal, which takes its usual course when the block is left.

    Another one, some seconds later, takes it at once.
    """
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    usual = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}
    usual = {number: each for number, each in usual.items() if each not in (signal.SIG_IGN, None)}
    held: list[tuple[int, float]] = []

    def restore() -> None:
        while usual:
            signal.signal(*usual.popitem())

    def hold(number: int, _: object) -> None:
        if not held:
            held.append((number, time.monotonic()))
            on_signal()
        elif time.monotonic() > held[0][1] + SECONDS_OF_ONE_PRESS:
            restore()
            signal.raise_signal(number)

    for number in list(usual):
        signal.signal(number, hold)
    try:
        yield
    finally:
        restore()
    if held:
        signal.raise_signal(held[0][0])
