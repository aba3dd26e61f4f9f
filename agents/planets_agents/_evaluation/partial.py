"""Keeping the result of the games that were finished when a run is cut short."""

from collections.abc import Callable, Iterator, Sized
from contextlib import contextmanager
from typing import Any

from planets_agents.interrupts import Unfinished
from planets_env import PlanetsError


@contextmanager
def keeping_partial(parts: Sized, result: Callable[[], Any]) -> Iterator[None]:
    """If there are `parts` by then, Ctrl-C or an error carries their result as its `partial`."""
    try:
        yield
    except KeyboardInterrupt:
        if parts:
            raise Unfinished(result()) from None
        raise
    except PlanetsError as error:
        if parts:
            error.partial = result()
        raise
