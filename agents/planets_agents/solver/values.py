"""Value iteration over a graph's afterstates. A value is seat 0's expected payoff.

Play that never ends pays 0, as a truncated game does.
"""

from collections.abc import Iterator

import numpy as np

from planets_agents.solver.graph import Count, Graph
from planets_env import PlanetsError
from planets_env.kit import Array, kernel, rule

TOLERANCE = 1e-12
"""The iteration ends with the first sweep that changes no value by more."""
TIE = 1e-9
"""Values that are no further apart count as equal."""
_MAX_SWEEPS = 100_000
_MAX_RESTARTS = 100


def iterate_values(graph: Graph, values: Array) -> Iterator[float]:
    """Turn zeros into each afterstate's value, pausing with each sweep's greatest change."""
    for _ in range(_MAX_RESTARTS):
        for _ in range(_MAX_SWEEPS):
            yield (change := _sweep(graph, values))
            if change <= TOLERANCE:
                break
        else:
            break
        # A loop that the players can stay in keeps any value that it once had, even a wrong one.
        earned = np.abs(values) <= TIE
        while _mark_earned(graph, values, earned):
            pass
        if earned.all():
            return
        values[~earned] = 0
    raise PlanetsError("The values of this game do not settle, since its play can go on for ever.")


@rule
def _value_of(graph: Graph, values: Array, number: int) -> float:
    """A position's value, where seat 0 picks the highest afterstate and seat 1 the lowest."""
    position = graph.positions[number]
    best = values[graph.choices[position["first"]]]
    for choice in range(position["first"] + 1, position["first"] + position["choices"]):
        value = values[graph.choices[choice]]
        best = min(best, value) if position["seat"] else max(best, value)
    return float(best)


def sweep(graph: Graph, values: Array) -> float:
    """Later afterstates tend to lie nearer the end, so they go first."""
    change = 0.0
    for number in range(graph.counts[Count.AFTERSTATES] - 1, -1, -1):
        value = graph.payoffs[number]
        for at in range(graph.bounds[number], graph.bounds[number + 1]):
            value += graph.probabilities[at] * _value_of(graph, values, graph.outcomes[at])
        change, values[number] = max(change, abs(value - values[number])), value
    return change


@rule
def _leads_on(graph: Graph, values: Array, earned: Array, number: int) -> bool:
    """Whether the seat that a position favors can reach an earned value by best play."""
    position, value = graph.positions[number], _value_of(graph, values, number)
    favored = (value > 0) == (position["seat"] == 0)
    for choice in range(position["first"], position["first"] + position["choices"]):
        after = graph.choices[choice]
        if abs(values[after] - value) <= TIE and earned[after] == favored:
            return bool(favored)
    return not favored


def mark_earned(graph: Graph, values: Array, earned: Array) -> bool:
    """Mark the values that rest on an end of the game, and return whether there are new ones."""
    found = False
    for number in range(graph.counts[Count.AFTERSTATES] - 1, -1, -1):
        if earned[number]:
            continue
        running = 0.0
        for at in range(graph.bounds[number], graph.bounds[number + 1]):
            running += graph.probabilities[at]
            earned[number] |= _leads_on(graph, values, earned, graph.outcomes[at])
        earned[number] |= running < 1 - TIE
        found |= earned[number]
    return found


_sweep = kernel(sweep, "the solver")
_mark_earned = kernel(mark_earned, "the solver")
