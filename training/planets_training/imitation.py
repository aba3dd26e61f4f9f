"""The warm start: learning an agent's choices, and its games' results, before any self-play."""

from collections.abc import Iterator
from itertools import count

import numpy as np
import torch

from planets_agents.dataset import Dataset, play_games
from planets_env.players.player import Player
from planets_training.config import Config
from planets_training.ppo import SelfPlayPPO

_BATCH_SIZE = 512
_MOST_GAMES_AT_ONCE = 1024
_DECISIONS_A_GAME = 100


def imitate(model: SelfPlayPPO, config: Config, agent: str) -> Iterator[int]:
    """Train on fresh games, seeing each decision once. Yields the size of each minibatch."""
    settings, policy = config.warm_start, model.policy
    optimizer = torch.optim.Adam(policy.parameters())
    shuffler, seen = np.random.default_rng(config.seed), 0
    for games in _games(config, agent):
        order = shuffler.permutation(len(games.actions))
        for rows in np.array_split(order, max(len(order) // _BATCH_SIZE, 1)):
            observations, actions, returns = (
                torch.as_tensor(column[rows], device=model.device)
                for column in (games.observations, games.actions, games.returns)
            )
            distribution, values = model.assess(observations, games.masks[rows])
            targets = returns - model.potential(observations)
            loss = (
                config.ppo.vf_coef * (values.flatten() - targets) ** 2
                - distribution.log_prob(actions)
                - settings.ent_coef * distribution.entropy()
            ).mean()
            optimizer.param_groups[0]["lr"] = settings.learning_rate * (
                1 - seen / settings.decisions
            )
            optimizer.zero_grad()
            loss.backward()  # type: ignore[no-untyped-call]
            optimizer.step()
            seen += len(rows)
            yield len(rows)
            if seen >= settings.decisions:
                return


def _games(config: Config, agent: str) -> Iterator[Dataset]:
    """Rounds of games in which the agent has every seat, with all player counts mixed."""
    lineups = [(r, [Player(agent, r)] * r.players) for r in config.rulesets]
    at_once = min(config.warm_start.decisions // _DECISIONS_A_GAME, _MOST_GAMES_AT_ONCE)
    each = max(at_once // len(lineups), 1)
    firsts = count(0, each)
    while True:
        parts = [
            play_games(ruleset, players, config.seed, range(first, first + each))
            for (ruleset, players), first in zip(lineups, firsts, strict=False)
        ]
        yield Dataset(*map(np.concatenate, zip(*parts, strict=True)))
