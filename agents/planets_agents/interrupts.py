"""Makes Ctrl-C end a command soon and quietly, whatever it is doing.

It imports nothing slow, so that it can be in force while the rest is imported.
"""

import os
import signal
import socket
import sys
import threading
import time
from typing import NoReturn

INTERRUPTED = 130
_SECONDS_TO_TIDY_UP = 1.5


def end_on_interrupt() -> None:
    """For the rest of this process. Ctrl-C still raises `KeyboardInterrupt` first."""
    ignored = signal.getsignal(signal.SIGINT) is not signal.default_int_handler
    if ignored or threading.current_thread() is not threading.main_thread():
        return
    # Python's handlers wait until native code returns, but this socket hears of a signal at once.
    heard, told = socket.socketpair()
    told.setblocking(False)
    signal.set_wakeup_fd(told.detach(), warn_on_full_buffer=False)
    signal.signal(signal.SIGINT, _interrupt)
    threading.Thread(target=_watch, args=(heard,), daemon=True).start()


def _interrupt(*_: object) -> NoReturn:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # A second one would break off the tidying up.
    # A compiler's callbacks swallow the interrupt, or turn it into errors of their own.
    sys.unraisablehook, threading.excepthook = lambda _: None, lambda _: None
    sys.excepthook = _leave
    raise KeyboardInterrupt


def _watch(heard: socket.socket) -> None:
    while signal.SIGINT not in heard.recv(64):
        pass
    time.sleep(_SECONDS_TO_TIDY_UP)
    _leave()


def _leave(*_: object) -> NoReturn:
    try:
        os.write(2, b"Interrupted.\n")
    finally:
        os._exit(INTERRUPTED)
