"""Where a board's places and links go on the picture, whatever coordinates it came with."""

import math
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from planets_env.drawing.sheet import BOARD
from planets_env.drawing.svg import Point, number

Places = tuple[tuple[str, Point], ...]

_AREA = BOARD.inset(54, 54)
_LEAST_GAP = 88
"""Between the centers of two places, so that their ships and names have room."""
_CLEARANCE = 40
"""Between a link and the center of a place that it does not lead to."""
_LANE = 17
_GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))


@lru_cache(maxsize=32)
def arrange(places: Places) -> dict[str, Point]:
    """Fit the places to the picture with y upward, and part those that lie too close."""
    points = np.array([point for _, point in places]) * (1, -1)
    points /= np.abs(points).max() or 1  # First, so that huge coordinates cannot overflow.
    points -= (points.min(axis=0) + points.max(axis=0)) / 2
    reach = _AREA.width / 2
    points = _parted(points / (np.abs(points).max() or 1) * reach, reach) + _AREA.center
    return {name: (x, y) for (name, _), (x, y) in zip(places, points.tolist(), strict=True)}


def _parted(points: NDArray[np.float64], reach: float) -> NDArray[np.float64]:
    # Places on one spot or on one line need a nudge to find a way apart.
    turns = np.arange(len(points)) * _GOLDEN_ANGLE
    nudge = np.stack([np.cos(turns), np.sin(turns)], axis=1)
    for attempt in range(500):
        apart = points[:, None] - points[None]
        distances = np.linalg.norm(apart, axis=2) + np.eye(len(points)) * _LEAST_GAP
        if distances.min() > _LEAST_GAP - 1:
            break
        push = np.maximum(_LEAST_GAP - distances, 0) / np.maximum(distances, 1e-6)
        stuck = (attempt < 3) | (distances.min(axis=1, keepdims=True) < 1)
        points = points + 0.3 * (apart * push[..., None]).sum(axis=1) + nudge * stuck
        # Folded back, since clipping could put two places in one corner for good.
        points = (2 * points.clip(-reach, reach) - points).clip(-reach, reach)
    return points


class Curve(NamedTuple):
    """A link whose middle lies `bow` to one side of the straight line."""

    start: Point
    end: Point
    bow: float

    def at(self, share: float) -> Point:
        (x, y), across, down = self.start, self.end[0] - self.start[0], self.end[1] - self.start[1]
        aside = 4 * share * (1 - share) * self.bow / (math.hypot(across, down) or 1)
        return x + share * across - aside * down, y + share * down + aside * across

    @property
    def outline(self) -> str:
        control = self._replace(bow=2 * self.bow).at(0.5)
        return "M{} {}Q{} {} {} {}".format(*map(number, (*self.start, *control, *self.end)))


def lanes(start: Point, end: Point, count: int, places: dict[str, Point]) -> Iterator[Curve]:
    """Curves side by side between two places, bent as little as keeps them off the others."""
    others = np.array([at for at in places.values() if at not in (start, end)]).reshape(-1, 2)
    lane = min(_LANE, 4 * _LANE / count)

    def clearance(bow: float) -> float:
        along = np.array([Curve(start, end, bow).at(step / 16) for step in range(17)])
        if np.abs(along - BOARD.center).max() + lane * count / 2 > BOARD.width / 2 - 4:
            return 0
        return float(np.linalg.norm(along[:, None] - others, axis=2).min(initial=_CLEARANCE))

    bow = max((0, 24, -24, 48, -48, 72, -72), key=clearance)
    return (Curve(start, end, bow + lane * (index - (count - 1) / 2)) for index in range(count))
