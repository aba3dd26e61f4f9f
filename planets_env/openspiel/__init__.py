"""Every game as an OpenSpiel game, and OpenSpiel's bots as agents. Importing registers the games.

A game's name gains `planets_`, as in `pyspiel.load_game("planets_mission_planets(players=3)")`.
"""

import logging

from planets_env.core.registry import game_ids
from planets_env.utils.errors import InvalidInput, MissingExtra

try:
    import pyspiel  # noqa: F401
except ImportError as error:
    raise MissingExtra("planets_env.openspiel", "openspiel") from error

from planets_env.openspiel._agents import ISMCTS, BotAgent
from planets_env.openspiel._exploitability import exploitability
from planets_env.openspiel._game import PlanetsGame, register
from planets_env.openspiel._state import PlanetsState

__all__ = ["ISMCTS", "BotAgent", "PlanetsGame", "PlanetsState", "exploitability", "register"]

for _game_id in game_ids():
    try:
        register(_game_id)
    except InvalidInput as _error:
        logging.getLogger(__name__).warning("OpenSpiel does not get %s: %s", _game_id, _error)
