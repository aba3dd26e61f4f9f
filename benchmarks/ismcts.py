"""Single-observer information-set tree search, which `search` is measured against.

It has the same sampler, rollouts and value as `search`. Its tree is keyed by the actions played.
"""

from collections.abc import Callable
from functools import cache
from math import log, sqrt

import numpy as np

from planets_agents.bots.greedy import greedy_rule
from planets_agents.knowledge.skills import ALL_SKILLS
from planets_agents.search.rollouts import outcome
from planets_agents.seeded import CompiledAgent
from planets_env import Views
from planets_env.kit import (
    MAX_ACTIONS,
    NO_ACTION,
    Array,
    Engine,
    copy,
    derive,
    fill,
    kernel,
    move,
    next_legal,
    refresh_legal,
)


class TreeSearch(CompiledAgent):
    """Picks the root's most visited action after UCB descents with availability counts."""

    reads_events = False

    def __init__(self, simulations: int = 300, exploration: float = 0.7) -> None:
        self.simulations, self.exploration = simulations, float(exploration)

    def act_views(self, views: Views, seeds: Array) -> Array:
        ruleset, nodes = views.ruleset, self.simulations + 1
        world = np.empty(ruleset.state_size, np.int8)
        children = np.empty((nodes, ruleset.action_count), np.int32)
        stats, path = np.empty((3, nodes)), np.empty((2, nodes), np.int64)
        actions = []
        for known, seed in zip(views.states, seeds.tolist(), strict=True):
            _kernel(ruleset.engine)(known, seed, self.exploration, world, children, stats, path)
            actions.append(np.argmax(stats[0, children[0]] * (children[0] > 0)))
        return np.array(actions)


@cache
def _kernel(engine: Engine) -> Callable[..., None]:
    state_type, choose = engine.state, greedy_rule(engine)
    _, apply, allow_actions, _, score, _, _, _, sample_hidden, *_ = engine.rules

    def grow_tree(
        known: Array,
        seed: int,
        bonus: float,
        world: Array,
        children: Array,
        stats: Array,
        path: Array,
    ) -> None:
        fill(children, 0)
        fill(stats, 0)
        visits, totals, chances, state = stats[0], stats[1], stats[2], state_type(world)
        for new_node in range(1, len(children)):
            copy(world, known)
            state.seed, state.narrating = derive(seed, new_node), 0
            sample_hidden(state, state.to_act)
            refresh_legal(state, allow_actions)
            node = depth = 0
            while not state.done:
                chosen = choose(state, ALL_SKILLS)
                if node != new_node:
                    best = -np.inf if children[node, chosen] else np.inf
                    action = next_legal(state.legal, 0)
                    while action < MAX_ACTIONS:
                        child, value = children[node, action], np.inf
                        if child:
                            chances[child] += 1
                            doubt = sqrt(log(chances[child]) / visits[child])
                            value = totals[child] / visits[child] + bonus * doubt
                        if value > best:
                            chosen, best = action, value
                        action = next_legal(state.legal, action + 1)
                    if not children[node, chosen]:
                        children[node, chosen] = new_node
                    node = children[node, chosen]
                    path[0, depth], path[1, depth] = node, state.to_act
                    depth += 1
                while chosen != NO_ACTION:
                    chosen = move(state, chosen, apply, allow_actions)
            for step in range(depth):
                visits[path[0, step]] += 1
                totals[path[0, step]] += outcome(state, path[1, step], score)

    return kernel(grow_tree, engine.name)
