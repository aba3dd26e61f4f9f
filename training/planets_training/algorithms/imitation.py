"""The warm start: behavior cloning of an agent's choices, and of its games' results."""

from collections.abc import Callable, Iterator, Sequence
from itertools import count
from typing import Any

import numpy as np
import torch
from torch import Tensor

from planets_agents.dataset import Dataset, play_games
from planets_env import AgentSource, Ruleset
from planets_env.players.player import Player
from planets_training.algorithms.base import SelfPlayAlgorithm
from planets_training.algorithms.settings import WarmStart
from planets_training.networks.lean import assess

_BATCH_SIZE = 512
_MOST_GAMES_AT_ONCE = 1024
_DECISIONS_A_GAME = 100


def imitate(
    model: SelfPlayAlgorithm,
    agent: AgentSource,
    settings: WarmStart,
    rulesets: Sequence[Ruleset],
    seed: int,
    potentials: Callable[[Tensor], Tensor | float] = lambda _: 0.0,
) -> Iterator[int]:
    """Train on fresh games, seeing each decision once. Yields the size of each minibatch."""
    optimizer = torch.optim.Adam(model.policy.parameters())
    batches, seen = _batches(agent, settings.decisions, rulesets, seed), 0
    while seen < settings.decisions:
        observations, masks, actions, returns = map(model.tensor, next(batches))
        distribution, values = assess(model.policy, model.inputs(observations), masks)
        value_errors = values.flatten() - (returns - potentials(observations))
        loss = (
            model.settings.vf_coef * value_errors**2
            - distribution.log_prob(actions)
            - settings.ent_coef * distribution.entropy()
        ).mean()
        optimizer.param_groups[0]["lr"] = settings.learning_rate * (1 - seen / settings.decisions)
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        seen += len(actions)
        yield len(actions)
    model.workers.share_tensors(list(model.policy.parameters()))


def _batches(
    agent: AgentSource, decisions: int, rulesets: Sequence[Ruleset], seed: int
) -> Iterator[list[Any]]:
    """From rounds of games in which the agent has every seat, with all player counts mixed."""
    lineups = [(ruleset, [Player(agent, ruleset)] * ruleset.players) for ruleset in rulesets]
    at_once = min(decisions // _DECISIONS_A_GAME, _MOST_GAMES_AT_ONCE)
    each = max(at_once // len(lineups), 1)
    shuffler, firsts = np.random.default_rng(seed), count(0, each)
    while True:
        parts = [
            play_games(ruleset, players, seed, range(first, first + each))
            for (ruleset, players), first in zip(lineups, firsts, strict=False)
        ]
        games = Dataset(*map(np.concatenate, zip(*parts, strict=True)))
        columns = games.observations, games.masks, games.actions, games.returns
        order = shuffler.permutation(len(games.actions))
        for rows in np.array_split(order, max(len(order) // _BATCH_SIZE, 1)):
            yield [column[rows] for column in columns]
