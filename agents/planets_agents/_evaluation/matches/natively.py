"""Playing whole games of `random`, `greedy` and `ladder` in native code."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np

from planets_agents._evaluation.matches.lineup import Lineup
from planets_agents._evaluation.matches.outcomes import Outcomes
from planets_agents._evaluation.matches.schedule import Schedule
from planets_agents.bots import GreedyBot, GreedyV1, Ladder, RandomBot
from planets_agents.bots.greedy import ALWAYS, does_slip, greedy_rule, slip_threshold
from planets_agents.knowledge import knowledge_of
from planets_env import Ruleset
from planets_env.kit import (
    NO_ACTION,
    Array,
    Engine,
    copy,
    derive,
    hide_from,
    kernel,
    move,
    random_legal,
    refresh_legal,
    world_for,
)

_DECISIONS_A_CALL = 200_000
"""Python notices Ctrl-C only between calls."""


def is_native(agent: Any, ruleset: Ruleset) -> bool:
    """Whether the native loop can play this agent. A subclass may choose differently."""
    has_greedy = knowledge_of(ruleset.engine).greedy is not None
    return has_greedy and type(agent) in (RandomBot, GreedyBot, GreedyV1, Ladder)


def play_natively(lineup: Lineup, schedule: Schedule) -> tuple[Outcomes, Array]:
    """Play the very games that a batch would, and give their outcomes and rewards."""
    ruleset, outcomes = lineup.ruleset, Outcomes.blank(schedule.seated)
    skills = np.array([getattr(each.agent, "skills", 0) for each in lineup.players])
    rewards = np.zeros(schedule.seated.shape, np.float32)
    scratch = np.zeros((2, ruleset.state_size), np.int8)
    ruleset.engine.state(scratch[0]).done = 1
    play_from = partial(
        _kernel(ruleset.engine),
        ruleset.templates,
        schedule.game_seeds,
        skills[schedule.seated],
        slip_threshold(_slips(lineup, schedule)),
        np.ascontiguousarray(schedule.agent_seeds),
        np.zeros(schedule.seated.shape, np.int64),
        scratch,
        outcomes,
        rewards,
    )
    row = 0
    while row < outcomes.games:
        row = play_from(row)
    return outcomes, rewards


def _slips(lineup: Lineup, schedule: Schedule) -> Array:
    """Each seat's share of random moves in each game."""
    slips = np.ones(schedule.seated.shape)
    for index, player in enumerate(lineup.players):
        seats = schedule.seated == index
        if isinstance(player.agent, Ladder):
            slips[seats] = player.agent.slips_in(schedule.agent_seeds[seats])
        elif isinstance(player.agent, GreedyBot):
            slips[seats] = player.agent.slips
    return slips


@cache
def _kernel(engine: Engine) -> Callable[..., int]:
    state_type, choose = engine.state, greedy_rule(engine)
    deal, apply, allow_actions = engine.rules.deal, engine.rules.apply, engine.rules.allow_actions
    score, conceal, payoff = engine.rules.score, engine.rules.conceal, engine.rules.payoff

    def play_games(
        templates: Array,
        game_seeds: Array,
        skills: Array,
        thresholds: Array,
        agent_seeds: Array,
        decisions: Array,
        scratch: Array,
        outcomes: Outcomes,
        rewards: Array,
        first_row: int,
    ) -> int:
        """Play for a while, and return the row to go on with. Its game may be under way."""
        state, seen, made = state_type(scratch[0]), state_type(scratch[1]), 0
        for row in range(first_row, len(game_seeds)):
            if state.done:
                copy(scratch[0], templates[world_for(game_seeds[row], len(templates))])
                state.seed = game_seeds[row]
                deal(state)
                refresh_legal(state, allow_actions)
            while not state.done:
                if made == _DECISIONS_A_CALL:
                    return row
                made += 1
                seat = state.to_act
                seed = derive(agent_seeds[row, seat], decisions[row, seat])
                if thresholds[row, seat] == ALWAYS or does_slip(thresholds[row, seat], seed):
                    action = random_legal(state.legal, seed)
                else:
                    copy(scratch[1], scratch[0])
                    hide_from(seen, seat, conceal)
                    action = choose(seen, skills[row, seat])
                decisions[row, seat] += 1
                while action != NO_ACTION:
                    action = move(state, action, apply, allow_actions)
            for seat in range(state.players):
                outcomes.scores[row, seat] = score(state, seat)
                rewards[row, seat] = payoff(state, seat)
            outcomes.winners[row], outcomes.starter[row] = state.winners, state.starter
            outcomes.turns[row], outcomes.forfeiter[row] = state.turns, state.forfeiter
            outcomes.world[row] = state.world
        return len(game_seeds)

    return kernel(play_games, engine.name)
