"""Plays so many steps of a batch as each line of its input says, and prints seconds and actions.

A line that holds a table starts new games. `afterstates.py` also runs this in earlier releases, so
it uses only what they have too.
"""

import json
import sys
import time
from itertools import count, islice
from typing import Any

import numpy as np

import planets_env as pe
from planets_agents.policies import BaselineV1
from planets_agents.search.expert import Expert

_OPENING = 30
"""Decisions of `baseline-v1` that come before the timed ones."""
_COMPILING = 10
"""The agent is asked at the first of those too, so that it has compiled."""


def opened(agent: str, name: str, size: int, **rules: Any) -> tuple[Any, pe.Batch]:
    opener, games = BaselineV1(), pe.Batch(name, size, seed=1, **rules)
    timed = Expert() if agent == "expert" else opener
    for step in range(_OPENING):
        if step < _COMPILING:
            timed.act_views(games.views(), np.arange(size))
        games.step(opener.act_views(games.views(), np.zeros(size, int)))
    return timed, games


def main() -> None:
    steps = count()
    for request in map(json.loads, sys.stdin):
        seconds, played = 0.0, []
        if isinstance(request, dict):
            agent, games = opened(**request)
        else:
            for step in islice(steps, request):
                views, seeds = games.views(), step * games.size + np.arange(games.size)
                began = time.perf_counter()
                actions = agent.act_views(views, seeds)
                seconds += time.perf_counter() - began
                games.step(actions)
                played.append(actions.tolist())
        print(json.dumps([seconds, played]), flush=True)


if __name__ == "__main__":
    main()
