"""Sums among the processes of one machine, over plain sockets.

gloo hands each message to threads of its own. Where the workers fill all cores, those have to wait
for their turn, and two workers were hardly quicker than one.
"""

import os
import socket
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import numpy as np

from planets_env.kit import Array

_AWAKE_SECONDS = 0.02
"""A process waits this long without sleeping. One that sleeps is often woken on the core of the
sender, and the two then take turns on it."""
_give_way = getattr(os, "sched_yield", lambda: None)  # Windows has none.


class Links:
    """The leader's connections to the others in the order of their ranks, or another's to it."""

    def __init__(self, sockets: list[socket.socket], leads: bool) -> None:
        self._sockets, self._leads = sockets, leads
        for each in sockets:
            each.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)

    def add_up(self, numbers: Array) -> None:
        """Replace a flat array by its sum over the processes."""
        if not self._leads:
            self._sockets[0].sendall(numbers.data)
            _receive(self._sockets[0], numbers)
            return
        theirs = np.empty_like(numbers)
        for each in self._sockets:
            _receive(each, theirs)
            numbers += theirs
        for each in self._sockets:
            each.sendall(numbers.data)


def _receive(link: socket.socket, numbers: Array) -> None:
    missing, bedtime = numbers.data.cast("B"), time.monotonic() + _AWAKE_SECONDS
    while missing:
        link.setblocking(time.monotonic() > bedtime)
        try:
            if not (count := link.recv_into(missing)):
                raise ConnectionError("The other process has closed the connection.")
            missing = missing[count:]
        except BlockingIOError:
            _give_way()
    link.setblocking(True)


@contextmanager
def linked(
    leads: bool, share: Callable[[Any], Any], gather: Callable[[Any], list[Any]]
) -> Iterator[Links]:
    """Connect the processes, which tell each other their addresses through `share` and `gather`."""
    with ExitStack() as stack:
        if leads:
            with socket.create_server(("127.0.0.1", 0), backlog=socket.SOMAXCONN) as server:
                share(server.getsockname())
                addresses, callers = gather(None)[1:], dict[Any, socket.socket]()
                while not callers.keys() >= set(addresses):  # Any other caller is never read.
                    link, address = server.accept()
                    callers[address] = stack.enter_context(link)
            sockets = [callers[address] for address in addresses]
        else:
            sockets = [stack.enter_context(socket.create_connection(share(None)))]
            gather(sockets[0].getsockname())
        yield Links(sockets, leads)
