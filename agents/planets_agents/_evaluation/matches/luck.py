"""How much each seat owes to chance in a game, as in AIVAT.

The luck of a step is the critic's value of what came of it, less its mean value of what might have
come. The real outcome and the rerolled ones are drawn alike, so luck has a mean of zero whatever
the critic and the agents are. The luck of the deal needs no measuring: each agent gets each seat's.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from planets_agents._evaluation.matches.critic import Critic
from planets_agents._evaluation.matches.lineup import Lineup
from planets_agents._evaluation.matches.rerolls import Step
from planets_agents._evaluation.matches.schedule import Schedule
from planets_agents.bots import RandomBot
from planets_agents.policies import Baseline, Policy
from planets_env import Batch
from planets_env.kit import FORFEIT, MAX_SEED, Array, derive_each


def measure_luck(
    critic: Critic, lineup: Lineup, schedule: Schedule, histories: Sequence[Sequence[int]]
) -> Array:
    """Replay a schedule's games from their actions, and give their luck as (games, seats)."""
    games, luck = schedule.deal(lineup.ruleset, auto_reset=False), np.zeros(schedule.seated.shape)
    # The rotations of a deal share their rerolls, so that equal games cancel as their results do.
    streams = derive_each(schedule.game_seeds, MAX_SEED - 1)
    agents = [player.agent for player in lineup.players]
    for number, actions in enumerate(by_step(histories)):
        moving = actions != FORFEIT
        slots = np.flatnonzero(moving)
        probabilities = _action_probabilities(games, slots, actions, agents, schedule.seated)
        seeds = derive_each(streams[slots], number)
        luck[slots] += Step(games, slots, actions[slots], probabilities, seeds).luck(critic)
        games.step(actions, moving)
    return luck


def by_step(histories: Sequence[Sequence[int]]) -> Array:
    """The actions as (steps, games). A game that is over stands still, as one that is forfeited."""
    actions = np.full((max(map(len, histories)), len(histories)), FORFEIT)
    for row, history in enumerate(histories):
        actions[: len(history), row] = history
    return actions


def _action_probabilities(
    games: Batch, slots: Array, actions: Array, agents: Sequence[Any], seated: Array
) -> Array:
    """How likely each action was. Where that is not known for sure, the real one counts as certain.

    A subclass may choose otherwise than by its `odds`, so only these very classes are believed.
    """
    probabilities = np.zeros((len(slots), games.ruleset.action_count))
    probabilities[np.arange(len(slots)), actions[slots]] = 1
    movers = seated[slots, games.to_act[slots]]
    for index in np.unique(movers):
        agent, own = agents[index], movers == index
        if type(agent) is RandomBot:
            probabilities[own] = games.masks[slots[own]]
        elif type(agent) in (Policy, Baseline) and not agent.deterministic:
            probabilities[own] = agent.odds(games, slots[own])
    return probabilities
