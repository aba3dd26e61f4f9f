"""Mission Planets in words."""

from planets_env.games.mission_planets.text.decisions import explain, question
from planets_env.games.mission_planets.text.events import narrate
from planets_env.games.mission_planets.text.position import situation
from planets_env.games.mission_planets.text.rulebook import rules_text

__all__ = ["explain", "narrate", "question", "rules_text", "situation"]
