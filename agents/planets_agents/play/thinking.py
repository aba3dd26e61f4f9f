"""Keeps the speed of an answer from telling whether a slow agent had a choice."""

import random
from collections import defaultdict, deque
from collections.abc import Iterator
from contextlib import contextmanager
from time import perf_counter, sleep

from planets_env import View

_REMEMBERED = 16
_WORLDS_TRIED = 64
_UNNOTICED_SECONDS = 0.005


class ThinkingTimes:
    """How long each seat's agent has lately taken to choose."""

    def __init__(self) -> None:
        self._seconds: dict[int, deque[float]] = defaultdict(lambda: deque(maxlen=_REMEMBERED))
        self._warm: set[int] = set()
        self._random = random.Random()

    @contextmanager
    def measure(self, seat: int) -> Iterator[None]:
        """Time a choice. A seat's first does not count, since it may compile or load the agent."""
        start = perf_counter()
        yield
        if seat in self._warm:
            self._seconds[seat].append(perf_counter() - start)
        self._warm.add(seat)

    def feign(self, view: View) -> None:
        """Pause over a forced move as over a choice, if it might be one for all the view knows."""
        seconds = self._random.choice(self._seconds[view.to_act] or [0.0])
        worlds = map(view.sample, range(_WORLDS_TRIED))
        if seconds > _UNNOTICED_SECONDS and any(len(w.legal_actions()) > 1 for w in worlds):
            sleep(seconds)
