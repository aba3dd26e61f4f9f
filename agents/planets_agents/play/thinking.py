"""Keeps the speed of an answer from telling whether a slow agent had a choice."""

import random
from collections import defaultdict, deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import perf_counter, sleep

from planets_env import Game, View

_REMEMBERED = 16
_SAMPLES_TRIED = 64


class ThinkingTimes:
    """How long each seat's agent has lately taken to choose.

    Args:
        rehearse: Has a stand-in for the agent to act make a decision in a game.
    """

    def __init__(self, rehearse: Callable[[Game], None]) -> None:
        self._rehearse = rehearse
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
        samples = map(view.sample, range(_SAMPLES_TRIED))
        sample = next((each for each in samples if len(each.legal_actions()) > 1), None)
        if sample is None:
            return
        if seconds := self._seconds[view.to_act]:
            sleep(self._random.choice(seconds))
        else:  # Until the agent has been timed, only a real decision takes the right time.
            with self.measure(view.to_act):
                self._rehearse(sample)
