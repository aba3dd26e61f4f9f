"""Mission Planets in words."""

from planets_env.games.mission_planets.text.decisions import explain, question
from planets_env.games.mission_planets.text.events import narrate
from planets_env.games.mission_planets.text.position import situation, split_situation
from planets_env.games.mission_planets.text.rulebook import describe_rules, offering

__all__ = [
    "describe_rules",
    "explain",
    "narrate",
    "offering",
    "question",
    "situation",
    "split_situation",
]
