"""`solve`: what it refuses, and its two steps."""

import os
from collections import deque
from itertools import accumulate
from math import log10
from typing import Any
from weakref import WeakValueDictionary

import numpy as np

from planets_agents.knowledge import knowledge_of
from planets_agents.solver.graph import Count, Graph, Status, explorer, spare_cells
from planets_agents.solver.keys import MAX_SUCCESSORS, Keying, is_timed, position_key
from planets_agents.solver.solution import Solution, load_solution, played_alike
from planets_agents.solver.values import TOLERANCE, iterate_values
from planets_env import InvalidInput, Ruleset
from planets_env.core.ruleset import make_ruleset
from planets_env.kit import Array, TooManySuccessors, hide_from
from planets_env.utils.progress import progress_bar

MAX_POSITIONS = 50_000_000
_DEALS_TRIED = 8

SolutionSource = Solution | str | os.PathLike[str]

_in_use = WeakValueDictionary[Ruleset, Solution]()
_latest = deque[Solution](maxlen=1)
"""This one stays in use, so that one match after another need not solve the game again."""


def solve(name: str, *, progress: bool = False, **rules: Any) -> Solution:
    """Solve a two-player game without secrets, by value iteration over all its positions.

    A `max_rounds` of 500 or more, as by default, is taken for no cap. A lower one is kept, and
    multiplies the positions by up to the number of rounds.

    Args:
        name: The game.
        progress: Whether to show a progress bar.
        **rules: The game's options, such as `board="small_plain"`.

    Raises:
        InvalidInput: If the game has secrets, more players, or more than 50 million positions.
    """
    return _solve(make_ruleset(name, rules), progress)


def solution_for(
    ruleset: Ruleset, source: SolutionSource | None = None, progress: bool = False
) -> Solution:
    """A given solution or its file, if it fits the ruleset. Without one, the game is solved."""
    if source is None:
        return _in_use.get(played_alike(ruleset)) or _solve(ruleset, progress)
    if not isinstance(source, Solution | str | os.PathLike):
        raise InvalidInput(f"A solution is a `Solution` or the path of one, not {source!r:.60}.")
    solution = source if isinstance(source, Solution) else load_solution(source)
    solution.check(ruleset)
    return solution


def _solve(ruleset: Ruleset, progress: bool) -> Solution:
    if ruleset.players != 2:
        raise InvalidInput(f"Only games of two players can be solved, not of {ruleset.players}.")
    if _deals_secrets(ruleset):
        raise _has_secrets(ruleset)
    estimates = accumulate(knowledge_of(ruleset.engine).count_positions(ruleset))
    if not is_timed(ruleset) and any(count > MAX_POSITIONS for count in estimates):
        raise _too_large(ruleset)
    graph = _explore(ruleset, progress)
    values = _evaluate(graph, progress)
    shares = (0.5 + values / (2 * ruleset.engine.max_payoff)).clip(0, 1)
    first, keys = float(shares[graph.deals].mean()), graph.afterstate_keys[: len(values)]
    order, positions = keys.argsort(), int(graph.counts[Count.POSITIONS])
    solution = Solution(ruleset, positions, (first, 1 - first), keys[order], shares[order])
    _in_use[played_alike(ruleset)] = solution
    _latest.append(solution)
    return solution


def _deals_secrets(ruleset: Ruleset) -> bool:
    """A look at a few deals, which compiles nothing. Exploring checks every decision."""
    rules, keying = ruleset.engine.rules, Keying.of(ruleset)
    for seed in range(_DEALS_TRIED):
        cells = ruleset.templates[seed % len(ruleset.worlds)].copy()
        state = ruleset.engine.state(cells)
        state.seed = seed
        rules.deal(state)
        dealt = position_key(keying, cells)
        hide_from(state, state.to_act, rules.conceal)
        state.seed = seed + 1
        rules.sample_hidden(state, state.to_act)
        if position_key(keying, cells) != dealt:
            return True
    return False


def _has_secrets(ruleset: Ruleset) -> InvalidInput:
    return InvalidInput(
        f"{ruleset.id} has secrets under these options, so it cannot be solved. "
        "Space Pirates has none on a board with one kind of treasure, such as board=small_plain."
    )


def _too_large(ruleset: Ruleset) -> InvalidInput:
    return InvalidInput(
        f"{ruleset.id} is too large to solve under these options: "
        f"it has more than {MAX_POSITIONS:,} positions."
    )


def _explore(ruleset: Ruleset, progress: bool) -> Graph:
    graph, explore, status = Graph.empty(ruleset), explorer(ruleset), int(Status.UNFINISHED)
    explored = 0
    with progress_bar("positions found", 0, progress) as bar:
        while status == Status.UNFINISHED:
            graph = graph.with_room(spare_cells(ruleset.engine))
            status = explore(graph)
            found, waiting = graph.counts[[Count.POSITIONS, Count.WAITING]].tolist()
            if found > MAX_POSITIONS:
                raise _too_large(ruleset)
            bar.resize(found)
            bar.advance(found - waiting - explored)
            explored = found - waiting
    if status == Status.SECRETS:
        raise _has_secrets(ruleset)
    if status == Status.TOO_MANY_SUCCESSORS:
        raise TooManySuccessors(f"A move or the deal of {ruleset.id}", MAX_SUCCESSORS)
    return graph


def _evaluate(graph: Graph, progress: bool) -> Array:
    values, settled = np.zeros(graph.counts[Count.AFTERSTATES]), 0
    with progress_bar("digits settled", round(-log10(TOLERANCE)), progress) as bar:
        for change in iterate_values(graph, values):
            digits = int(-log10(max(change, TOLERANCE)))
            bar.advance(digits - settled)
            settled = digits
    return values
