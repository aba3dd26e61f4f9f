"""The compiled search: greedy rollouts in sampled worlds, with sequential halving at the root.

Every candidate action is tried in the same worlds with the same dice, so luck mostly cancels when
they are compared. After each round of worlds the worse half of the candidates is dropped.
"""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

from planets_agents.bots import greedy
from planets_agents.bots.greedy.skills import ALL_SKILLS
from planets_env import Ruleset
from planets_env.core.engine.compiler import digest, kernel, rule
from planets_env.core.engine.legal import list_actions
from planets_env.core.engine.native import copy, count, fill
from planets_env.core.engine.play import NO_ACTION, move, refresh_legal
from planets_env.core.engine.sets import has
from planets_env.core.engine.state import BaseState
from planets_env.core.engine.streams import derive
from planets_env.core.engine.structs import Array
from planets_env.core.spec import Engine

SOURCES = digest([Path(__file__)], greedy.SOURCES)

PER_POINT_OF_LEAD = 0.1
"""The margin tells more than the bare result, so it steadies the estimates."""
BENEFIT_OF_THE_DOUBT = 0.5
"""How far ahead of greedy's own choice another must be, in units of noise."""


class Workspace(NamedTuple):
    """Two rows for states, and three with a cell for each action id."""

    world: Array
    trial: Array
    candidates: Array
    totals: Array
    trials: Array

    @classmethod
    def of(cls, ruleset: Ruleset) -> Self:
        world, trial = np.zeros((2, ruleset.state_size), np.int8)
        candidates, trials = np.zeros((2, ruleset.action_count), np.int64)
        return cls(world, trial, candidates, np.zeros(ruleset.action_count), trials)


@rule
def outcome(state: BaseState, seat: int, score: Callable[[Any, int], int]) -> float:
    """A seat's share of the win, plus a little for each point of its lead over the best rival."""
    rival = 0
    for other in range(state.players):
        if other != seat:
            rival = max(rival, score(state, other))
    share = 1.0 / count(state.winners) if has(state.winners, seat) else 0.0
    return share + PER_POINT_OF_LEAD * (score(state, seat) - rival)


@rule
def _rank(candidates: Array, alive: int, totals: Array, favorite: int, bonus: float) -> None:
    """Sort the living candidates, the best first, with a bonus for one of them."""
    totals[favorite] += bonus
    for sorted_so_far in range(1, alive):
        for at in range(sorted_so_far, 0, -1):
            if totals[candidates[at]] > totals[candidates[at - 1]]:
                candidates[at], candidates[at - 1] = candidates[at - 1], candidates[at]
    totals[favorite] -= bonus


@cache
def search_kernel(engine: Engine) -> Callable[[Array, int, int, Workspace], int]:
    """The search for one game's engine. It compiles on its first call."""
    state_type, choose = engine.state, greedy.greedy_rule(engine)
    _, apply, allow_actions, _, score, _, _, _, imagine = engine.rules

    def search(known: Array, seed: int, simulations: int, work: Workspace) -> int:
        """Choose from a concealed state, and leave each action's results in the workspace."""
        root, world, trial = state_type(known), state_type(work.world), state_type(work.trial)
        seat, favorite = root.to_act, choose(root, ALL_SKILLS)
        fill(work.totals, 0)
        fill(work.trials, 0)
        alive = list_actions(root.legal, work.candidates)
        rounds = 0
        while 1 << rounds < alive:
            rounds += 1

        worlds = 0
        for rounds_left in range(rounds, 0, -1):
            for _ in range(simulations // (rounds_left * alive)):
                copy(work.world, known)
                world.seed, world.narrating = derive(seed, worlds), 0
                imagine(world, seat)
                refresh_legal(world, allow_actions)
                for candidate in work.candidates[:alive]:
                    copy(work.trial, work.world)
                    action = candidate
                    while not trial.done:
                        if action == NO_ACTION:
                            action = choose(trial, ALL_SKILLS)
                        action = move(trial, action, apply, allow_actions)
                    work.totals[candidate] += outcome(trial, seat, score)
                    work.trials[candidate] += 1
                worlds += 1
                simulations -= alive
            doubt = BENEFIT_OF_THE_DOUBT * (worlds + 1) ** 0.5  # A sum's noise grows as the root.
            _rank(work.candidates, alive, work.totals, favorite, doubt)
            alive = (alive + 1) // 2
        return int(work.candidates[0])

    return kernel(search, engine.name, engine.sources + SOURCES)
