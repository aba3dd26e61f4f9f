"""Plays a step of a batch for each line of its input, and prints the seconds and the actions.

A line that is not `null` starts new games. `afterstates.py` also runs this in earlier releases, so
it uses only what they have too.
"""

import json
import sys
import time

import numpy as np

import planets_env as pe
from planets_agents.policies import BaselineV1
from planets_agents.search.expert import Expert

_OPENING = 30
"""Decisions of `baseline-v1` that come before the timed ones."""
_COMPILING = 3
"""The agent is asked at the first of those too, so that it has compiled."""


def main() -> None:
    for step, line in enumerate(sys.stdin):
        if start := json.loads(line):
            opener = BaselineV1()
            agent = Expert() if start.pop("agent") == "expert" else opener
            games = pe.Batch(start.pop("name"), start.pop("size"), seed=1, **start)
            for early in range(_OPENING):
                if early < _COMPILING:
                    agent.act_views(games.views(), np.arange(games.size))
                games.step(opener.act_views(games.views(), np.zeros(games.size, int)))
        views, seeds = games.views(), step * games.size + np.arange(games.size)
        began = time.perf_counter()
        actions = agent.act_views(views, seeds)
        print(json.dumps([time.perf_counter() - began, actions.tolist()]), flush=True)
        games.step(actions)


if __name__ == "__main__":
    main()
