"""How threads share the slots of one step, without a lock and without Python.

A board has a row of counters for the whole step, then one for each thread's lane of slots. A thread
empties its own lane first, since those games are in its cache, and then helps with the others.
"""

import numpy as np

from planets_env.core.engine._numba.compiler import Code, rule
from planets_env.core.engine._numba.native import fetch_add, peek, post
from planets_env.utils.arrays import Array

CHUNK = 32
_ROW = 16
"""Two cache lines, so that no two rows share one."""


class Tally(Code):
    """The cells of row 0."""

    STEPPED = 0
    ENDED = 1
    SEED = 2
    DISMISSED = 3
    """Set to make idle threads leave at once."""


class _Lane(Code):
    NEXT = 0
    FIRST = 1
    STOP = 2


def new_board(size: int, threads: int) -> Array:
    """A board with nothing to claim."""
    board = np.zeros((threads + 1, _ROW), np.int64)
    edges = np.arange(threads + 1) * size // threads
    board[1:, _Lane.FIRST] = edges[:-1]
    board[1:, _Lane.NEXT] = board[1:, _Lane.STOP] = edges[1:]
    return board


@rule
def open_lanes(board: Array) -> None:
    """Offer every slot. Whatever was written before this is seen by the thread that claims one."""
    post(board[0], Tally.STEPPED, 0)
    for lane in range(1, len(board)):
        post(board[lane], _Lane.NEXT, board[lane, _Lane.FIRST])


@rule
def claim(board: Array, thread: int) -> tuple[int, int]:
    """The first and the stop of some slots that are now this thread's, or an empty range."""
    threads = len(board) - 1
    for onward in range(thread, thread + threads):
        lane = board[1 + (onward if onward < threads else onward - threads)]
        if peek(lane, _Lane.NEXT) < lane[_Lane.STOP]:
            first = fetch_add(lane, _Lane.NEXT, CHUNK)
            if first < lane[_Lane.STOP]:
                return first, min(first + CHUNK, lane[_Lane.STOP])
    return 0, 0
