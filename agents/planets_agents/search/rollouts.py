"""The compiled search: greedy rollouts in sampled games, with sequential halving at the root.

Every candidate action is tried in the same samples with the same dice, so luck mostly cancels when
they are compared. After each round of samples the worse half of the candidates is dropped.
"""

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple, Self

import numpy as np

from planets_agents.knowledge import knowledge_of
from planets_env import Ruleset
from planets_env.kit import (
    NO_ACTION,
    Array,
    BaseState,
    Engine,
    Struct,
    chance,
    copy,
    count,
    derive,
    fill,
    flags,
    has,
    ints,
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
MOVES_A_CALL = 200_000
"""Python notices Ctrl-C only between calls."""


class Progress(Struct):
    """How far a search has come, so that it can pause. It is all zeros before the first call."""

    alive = ints(high=2**62)
    """How many candidates are left."""
    favorite = ints(high=2**62)
    samples = ints(high=2**62)
    spent = ints(high=2**62)
    """The playouts of the finished rounds."""
    played = ints(high=2**62)
    """Those of this round."""
    in_playout = flags()


class Workspace(NamedTuple):
    """Two rows for states, three with a cell for each action id, and the `Progress`."""

    sample: Array
    trial: Array
    candidates: Array
    totals: Array
    trials: Array
    progress: Array

    @classmethod
    def of(cls, ruleset: Ruleset) -> Self:
        sample, trial = np.zeros((2, ruleset.state_size), np.int8)
        candidates, trials = np.zeros((2, ruleset.action_count), np.int64)
        totals, progress = np.zeros(ruleset.action_count), np.zeros(Progress.size, np.int8)
        return cls(sample, trial, candidates, totals, trials, progress)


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
def _rounds_for(alive: int) -> int:
    """How often the candidates must be halved until one is left."""
    rounds = 0
    while 1 << rounds < alive:
        rounds += 1
    return rounds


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
def search_kernel(engine: Engine) -> Callable[[Array, int, int, int, Workspace], int]:
    """The search for one game's engine. It compiles on its first call."""
    state_type, greedy = engine.state, knowledge_of(engine).greedy
    choose, trust = (greedy, BENEFIT_OF_THE_DOUBT) if greedy else (_choose_at_random, 0.0)
    apply, allow_actions, score = engine.rules.apply, engine.rules.allow_actions, engine.rules.score
    sample_hidden, payoff = engine.rules.sample_hidden, engine.rules.payoff
    plays_to_win = payoff is win_reward

    def search(known: Array, seed: int, simulations: int, skills: int, work: Workspace) -> int:
        """Choose from a concealed state, and leave each action's results in the workspace.

        It returns `NO_ACTION` if it has only paused, and goes on when it is called again.
        """
        root, sample, trial = state_type(known), state_type(work.sample), state_type(work.trial)
        seat, at, moves = root.to_act, Progress(work.progress), 0
        if not at.alive:
            copy(work.trial, known)
            at.favorite = choose(trial, skills)
            fill(work.totals, 0)
            fill(work.trials, 0)
            at.alive = list_actions(root.legal, work.candidates)

        while at.alive > 1:
            samples = (simulations - at.spent) // (_rounds_for(at.alive) * at.alive)
            while at.played < samples * at.alive:
                candidate, action = work.candidates[at.played % at.alive], NO_ACTION
                if not at.in_playout:
                    if at.played % at.alive == 0:
                        copy(work.sample, known)
                        sample.seed, sample.narrating = derive(seed, at.samples), 0
                        sample_hidden(sample, seat)
                        refresh_legal(sample, allow_actions)
                        at.samples += 1
                    copy(work.trial, work.sample)
                    action, at.in_playout = candidate, 1
                while not trial.done:
                    if action == NO_ACTION:
                        if moves >= MOVES_A_CALL:
                            return NO_ACTION
                        action = choose(trial, skills)
                    action = move(trial, action, apply, allow_actions)
                    moves += 1
                value = outcome(trial, seat, score) if plays_to_win else payoff(trial, seat)
                work.totals[candidate] += value
                work.trials[candidate] += 1
                at.played, at.in_playout = at.played + 1, 0
                if moves >= MOVES_A_CALL:
                    return NO_ACTION
            doubt = trust * (at.samples + 1) ** 0.5  # A sum's noise grows as the root.
            _rank(work.candidates, at.alive, work.totals, at.favorite, doubt)
            at.alive, at.spent, at.played = (at.alive + 1) // 2, at.spent + at.played, 0
        fill(work.progress, 0)
        return int(work.candidates[0])

    return kernel(search, engine.name)
