"""Reinforcement-learning environments for Space Pirates and Mission Planets."""

import logging
from typing import Any

from planets_env.core.batch import Batch
from planets_env.core.definition.events import Event
from planets_env.core.definition.spec import GameSpec
from planets_env.core.engine.gpu.arrays import DeviceArray
from planets_env.core.game import Game
from planets_env.core.records import Move, Record
from planets_env.core.registry import add_game, game_ids, installed_games
from planets_env.core.ruleset import Ruleset, ruleset
from planets_env.core.view import View
from planets_env.core.views import Views
from planets_env.envs.aec import PlanetsAEC
from planets_env.envs.menu import OfferMenu
from planets_env.envs.parallel import PlanetsParallel
from planets_env.envs.registration import register_envs
from planets_env.envs.seating import Opponents
from planets_env.envs.single_seat import SingleSeatEnv
from planets_env.envs.vector import SingleSeatVectorEnv
from planets_env.games import GAMES
from planets_env.players.abilities import Agent
from planets_env.players.finding import DEFAULT_AGENT, AgentSource
from planets_env.players.timesteps import Timesteps
from planets_env.utils.errors import (
    GameOver,
    IllegalAction,
    InvalidInput,
    MissingExtra,
    NotStarted,
    PlanetsError,
)
from planets_env.utils.exact import restore_json

__version__ = "0.2.0"
__all__ = [
    "Agent",
    "AgentSource",
    "Batch",
    "DeviceArray",
    "Event",
    "Game",
    "GameOver",
    "IllegalAction",
    "InvalidInput",
    "MissingExtra",
    "Move",
    "NotStarted",
    "OfferMenu",
    "Opponents",
    "PlanetsError",
    "Record",
    "Ruleset",
    "Timesteps",
    "View",
    "Views",
    "env",
    "game_ids",
    "gym_env",
    "parallel_env",
    "register_game",
    "restore_json",
    "ruleset",
    "vector_env",
]


def env(name: str, render_mode: str | None = None, **rules: Any) -> PlanetsAEC:
    """A game as a PettingZoo AEC environment.

    Beside the game's options it takes `dtype`, `history`, `reward`, `on_illegal`, `record_to` and
    `whole_offers`.
    """
    return PlanetsAEC(name, render_mode, **rules)


def parallel_env(name: str, render_mode: str | None = None, **rules: Any) -> PlanetsParallel:
    """The same as `env` in PettingZoo's Parallel form. Each step plays one agent's decision."""
    return PlanetsParallel(name, render_mode, **rules)


def gym_env(name: str, opponents: Opponents = DEFAULT_AGENT, **rules: Any) -> SingleSeatEnv:
    """One seat of a game as a Gymnasium environment, with agents in the other seats."""
    return SingleSeatEnv(name, opponents, **rules)


def vector_env(
    name: str, num_envs: int, opponents: Opponents = DEFAULT_AGENT, **rules: Any
) -> SingleSeatVectorEnv:
    """The same as `gym_env` for many games at once. `players` may be a list."""
    return SingleSeatVectorEnv(name, num_envs, opponents, **rules)


def register_game(game_id: str, spec: GameSpec | str) -> None:
    """Add a game under an id such as `my_game-v0`. A `module:name` is imported on first use.

    This reaches the calling process and the workers of its matches and training runs. A package
    offers a game to every process through the entry-point group `planets_env.games`.
    """
    is_new = game_id not in game_ids()
    add_game(game_id, spec)
    if is_new:
        register_envs(game_id)


for _game in GAMES.items():
    register_game(*_game)
for _game in installed_games():
    try:
        register_game(*_game)
    except InvalidInput as _error:
        logging.getLogger(__name__).warning("planets-env leaves out %s: %s", _game[1], _error)
