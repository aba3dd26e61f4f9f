"""Playing one game at a time, for agents that have only `act`.

They may remember things, and their views tell of the events that a batch does not keep.
"""

from collections.abc import Callable
from itertools import count
from typing import Any

import numpy as np

from planets_agents._evaluation.matches.failures import AGENT_ERRORS
from planets_agents._evaluation.matches.in_batches import ask_batch, takes_batches
from planets_agents._evaluation.matches.lineup import Lineup
from planets_agents._evaluation.matches.outcomes import Outcomes
from planets_agents._evaluation.matches.schedule import Schedule
from planets_env import Game, View, Views
from planets_env.kit import derive_each


def play_singly(lineup: Lineup, schedule: Schedule) -> tuple[Outcomes, list[tuple[int, ...]]]:
    """Play a schedule, and return each game's outcome and its chosen actions."""
    outcomes, histories = Outcomes.blank(schedule.seated), []
    for row in range(outcomes.games):
        game = _play(lineup, schedule, row)
        outcomes.enter(row, game)
        histories.append(game.history)
    return outcomes, histories


def _play(lineup: Lineup, schedule: Schedule, row: int) -> Game:
    game = lineup.rebuild(schedule, row, ())
    seated: dict[int, Callable[[View], Any]] = {}
    while not game.done:
        seat = game.to_act
        try:
            if seat not in seated:  # Only now, so that a failing `reset` forfeits the right seat.
                agent = lineup.agents[schedule.seated[row, seat]]
                seated[seat] = _sit(agent, seat, int(schedule.agent_seeds[row, seat]))
            game.step(seated[seat](game.view(seat)))
        except AGENT_ERRORS as error:
            if not lineup.may_forfeit:
                raise lineup.failure(schedule, row, game, error) from error
            game.forfeit()
    return game


def _sit(agent: Any, seat: int, seed: int) -> Callable[[View], Any]:
    if not takes_batches(agent):
        if hasattr(agent, "reset"):
            agent.reset(seat, seed)
        return agent.act  # type: ignore[no-any-return]

    decisions = count()

    def act_as_in_a_batch(view: View) -> Any:
        seeds = derive_each(np.array([seed]), next(decisions))
        rows = view.observation[None].copy(), view.action_mask[None].copy()
        return ask_batch(agent, lambda: Views.of(view), lambda: rows, seeds)[0]

    return act_as_in_a_batch
