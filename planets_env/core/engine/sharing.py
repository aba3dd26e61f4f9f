"""How threads share the slots of one step, or any rows, without a lock and without Python.

A board has a row of counters for the whole step, then one for each thread's lane of slots. A thread
empties its own lane first, since those games are in its cache, and then helps with the others.
"""

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from planets_env.core.engine._numba.compiler import Code, rule
from planets_env.core.engine._numba.native import fetch_add, peek, post
from planets_env.utils.arrays import Array
from planets_env.utils.threads import on_threads, thread_count

CHUNK = 32
_WORTH_SHARING = 48
"""Fewer rows do not repay waking a thread."""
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
    for thread, lane in enumerate(board[1:]):
        lane[_Lane.FIRST] = thread * size // threads
        lane[_Lane.NEXT] = lane[_Lane.STOP] = (thread + 1) * size // threads
    return board


@rule
def open_lanes(board: Array) -> None:
    """Offer every slot. Whatever was written before this is seen by the thread that claims one."""
    post(board[0], Tally.STEPPED, 0)
    for lane in range(1, len(board)):
        post(board[lane], _Lane.NEXT, board[lane, _Lane.FIRST])


@rule
def claim(board: Array, thread: int, most: int = CHUNK) -> tuple[int, int]:
    """The first and the stop of some slots that are now this thread's, or an empty range."""
    threads = len(board) - 1
    for onward in range(thread, thread + threads):
        lane = board[1 + (onward if onward < threads else onward - threads)]
        if peek(lane, _Lane.NEXT) < lane[_Lane.STOP]:
            first = fetch_add(lane, _Lane.NEXT, most)
            if first < lane[_Lane.STOP]:
                return first, min(first + most, lane[_Lane.STOP])
    return 0, 0


class SharedRows(NamedTuple):
    """The numbers of some rows, as one thread has them. Its kernel takes them with `claim_row`."""

    numbers: Array
    board: Array
    thread: int


@lru_cache(maxsize=256)
def _open_board(size: int, threads: int) -> Array:
    """A search asks for thousands of small ones a second."""
    board = new_board(size, threads)
    board[:, _Lane.NEXT] = board[:, _Lane.FIRST]
    return board


def share_rows(
    work: Callable[[SharedRows], None], numbers: Array, least: int = _WORTH_SHARING
) -> None:
    """Call `work` once on each thread, where it makes its own workspace."""
    threads = 1 if len(numbers) < least else thread_count()
    board, lanes = _open_board(len(numbers), threads).copy(), iter(range(threads))
    if threads == 1:
        work(SharedRows(numbers, board, 0))
    else:
        on_threads(lambda: work(SharedRows(numbers, board, next(lanes))))


@rule
def claim_row(shared: SharedRows) -> int:
    """The number of a row that is now this thread's, or -1 if none is left."""
    first, stop = claim(shared.board, shared.thread, 1)
    return shared.numbers[first] if first < stop else -1
