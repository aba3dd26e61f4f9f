"""The compiled search: greedy rollouts in sampled worlds, with sequential halving at the root.

Every candidate action is tried in the same worlds with the same dice, so luck mostly cancels when
they are compared. After each round of worlds the worse half of the candidates is dropped.
"""

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple, Self

import numpy as np

from planets_agents._games import knowledge_of
from planets_agents._games.skills import ALL_SKILLS
from planets_env import Ruleset
from planets_env.kit import (
    NO_ACTION,
    Array,
    BaseState,
    Engine,
    chance,
    copy,
    count,
    derive,
    fill,
    has,
    kernel,
    legal_count,
    list_actions,
    move,
    nth_legal,
    refresh_legal,
    rule,
    win_reward,
)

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
def _choose_at_random(state: BaseState, skills: int) -> int:
    return nth_legal(state.legal, chance(state, legal_count(state.legal)))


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
    state_type, greedy = engine.state, knowledge_of(engine).greedy
    choose, trust = (greedy, BENEFIT_OF_THE_DOUBT) if greedy else (_choose_at_random, 0.0)
    _, apply, allow_actions, _, score, _, _, _, sample_hidden, payoff = engine.rules
    plays_to_win = payoff is win_reward

    def search(known: Array, seed: int, simulations: int, work: Workspace) -> int:
        """Choose from a concealed state, and leave each action's results in the workspace."""
        root, world, trial = state_type(known), state_type(work.world), state_type(work.trial)
        copy(work.trial, known)
        seat, favorite = root.to_act, choose(trial, ALL_SKILLS)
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
                sample_hidden(world, seat)
                refresh_legal(world, allow_actions)
                for candidate in work.candidates[:alive]:
                    copy(work.trial, work.world)
                    action = candidate
                    while not trial.done:
                        if action == NO_ACTION:
                            action = choose(trial, ALL_SKILLS)
                        action = move(trial, action, apply, allow_actions)
                    value = outcome(trial, seat, score) if plays_to_win else payoff(trial, seat)
                    work.totals[candidate] += value
                    work.trials[candidate] += 1
                worlds += 1
                simulations -= alive
            doubt = trust * (worlds + 1) ** 0.5  # A sum's noise grows as the root.
            _rank(work.candidates, alive, work.totals, favorite, doubt)
            alive = (alive + 1) // 2
        return int(work.candidates[0])

    return kernel(search, engine.name)
