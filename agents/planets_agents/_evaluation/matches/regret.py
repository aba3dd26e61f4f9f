"""What each seat's choices gave away, by the values of a solved game."""

from collections.abc import Sequence

import numpy as np

from planets_agents._evaluation.matches.luck import by_step
from planets_agents._evaluation.matches.schedule import Schedule
from planets_agents.solver import Solution
from planets_agents.solver.solving import SolutionSource, solution_for
from planets_agents.solver.values import TIE
from planets_env import Ruleset
from planets_env.kit import FORFEIT, Array


def find_solution(
    regret: SolutionSource | bool | None, ruleset: Ruleset, progress: bool = False
) -> Solution | None:
    """The solution that a `regret` argument asks for."""
    if regret is None or regret is False:
        return None
    return solution_for(ruleset, None if regret is True else regret, progress)


def measure_regret(
    solution: Solution, ruleset: Ruleset, schedule: Schedule, histories: Sequence[Sequence[int]]
) -> Array:
    """Replay a schedule's games, and sum each choice's loss to the best one, as (games, seats).

    A forfeit gives away the whole share that the seat had.
    """
    regret, lengths = np.zeros(schedule.seated.shape), np.array([len(h) for h in histories])
    games = schedule.deal(ruleset, auto_reset=False)
    for step, actions in enumerate(by_step(histories)):
        slots = np.flatnonzero(step < lengths)
        values, chosen = solution.values_in(games.state_bytes[slots]), actions[slots]
        kept = np.where(chosen == FORFEIT, 0, values[np.arange(len(slots)), chosen])
        lost = np.nanmax(values, axis=1) - kept
        regret[slots, games.to_act[slots]] += np.where(lost > TIE, lost, 0)
        games.step(actions, actions != FORFEIT)
    return regret
