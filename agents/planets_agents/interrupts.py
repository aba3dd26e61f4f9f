"""Ctrl-C: it ends a command quietly, and finished work is kept.

This imports nothing slow, so that it can be in force while the rest is imported.
"""

import os
import signal
import sys
import time
from typing import Any, NoReturn

INTERRUPTED = 130
SECONDS_OF_ONE_PRESS = 2
"""Launchers pass the signal on, and people press twice. Neither is to break off a save."""


class Unfinished(KeyboardInterrupt):
    """Ctrl-C after some work was done.

    Attributes:
        partial: What the call would have returned for that part alone.
    """

    def __init__(self, partial: Any) -> None:
        super().__init__()
        self.partial = partial


def end_on_interrupt() -> None:
    """From now on Ctrl-C raises `KeyboardInterrupt` once, and a later one ends the process."""
    first: float | None = None

    def interrupt(*_: object) -> None:
        nonlocal first
        if first is None:
            first = time.monotonic()
            sys.excepthook = _leave  # A compiler may turn the interrupt into an error of its own.
            raise KeyboardInterrupt
        if time.monotonic() > first + SECONDS_OF_ONE_PRESS:
            _leave()

    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, interrupt)


def _leave(*_: object) -> NoReturn:
    os.write(2, b"Interrupted.\n")
    os._exit(INTERRUPTED)
