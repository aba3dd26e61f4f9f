"""Interleaved timing, so that a slow spell of the machine hits every contender alike."""

import statistics
import time
from collections.abc import Callable, Hashable, Mapping
from typing import NamedTuple, TypeVar

from rich.progress import track

Work = Callable[[], int]
"""Does a few milliseconds of work, and returns how many steps that was."""
WARM_UP = 0.015
"""Untimed seconds in which to compile, wake threads and refill the caches that others emptied."""
Key = TypeVar("Key", bound=Hashable)


class Rate(NamedTuple):
    """Steps a second, in each round."""

    rounds: list[float]

    @property
    def median(self) -> float:
        return statistics.median(self.rounds)

    def against(self, other: "Rate") -> str:
        """The ratio within each round, which the machine's drift between rounds leaves alone."""
        ratios = [own / theirs for own, theirs in zip(self.rounds, other.rounds, strict=True)]
        low, median, high = _quartiles(ratios)
        return f"{median:.2f} ({low:.2f}-{high:.2f})"

    def __str__(self) -> str:
        unit, scale = ("M", 1e6) if self.median >= 1e6 else ("k", 1e3)
        low, median, high = (float(f"{rate / scale:.3g}") for rate in _quartiles(self.rounds))
        return f"{median:g}{unit} ({low:g}-{high:g})"


def _quartiles(values: list[float]) -> list[float]:
    return statistics.quantiles(values, method="inclusive")


def steps_within(seconds: float, work: Work) -> int:
    """Repeat some work until the time is up."""
    steps, deadline = 0, time.perf_counter() + seconds
    while time.perf_counter() < deadline:
        steps += work()
    return steps


def interleave(
    works: Mapping[Key, Work], rounds: int, seconds: float, title: str
) -> dict[Key, Rate]:
    """Give each contender `seconds` in each round."""
    rates: dict[Key, list[float]] = {key: [] for key in works}
    for _ in track(range(rounds), title, auto_refresh=False, transient=True):
        for key, work in works.items():
            steps_within(WARM_UP, work)
            start = time.perf_counter()
            steps = steps_within(seconds, work)
            rates[key].append(steps / (time.perf_counter() - start))
    return {key: Rate(each) for key, each in rates.items()}
