"""Interleaved timing, so that a slow spell of the machine hits every contender alike."""

import statistics
import time
from collections.abc import Callable, Hashable, Mapping
from typing import NamedTuple, TypeVar

from rich.progress import track

Work = Callable[[], int]
"""Does a few milliseconds of work, and returns how many steps that was."""
Key = TypeVar("Key", bound=Hashable)


class Rate(NamedTuple):
    """Steps a second: the median of the rounds, and their quartiles."""

    median: float
    low: float
    high: float

    def __str__(self) -> str:
        unit, scale = ("M", 1e6) if self.median >= 1e6 else ("k", 1e3)
        median, low, high = (f"{rate / scale:.3g}" for rate in self)
        return f"{median}{unit} ({low}-{high})"


def interleave(
    works: Mapping[Key, Work], rounds: int, seconds: float, title: str
) -> dict[Key, Rate]:
    """Give each contender `seconds` in each round."""
    rates: dict[Key, list[float]] = {key: [] for key in works}
    for _ in track(range(rounds), title, auto_refresh=False, transient=True):
        for key, work in works.items():
            work()  # Untimed: it compiles, or refills the caches that the others have emptied.
            steps, start = 0, time.perf_counter()
            while (elapsed := time.perf_counter() - start) < seconds:
                steps += work()
            rates[key].append(steps / elapsed)
    quartiles = {key: statistics.quantiles(each, method="inclusive") for key, each in rates.items()}
    return {key: Rate(median, low, high) for key, (low, median, high) in quartiles.items()}
