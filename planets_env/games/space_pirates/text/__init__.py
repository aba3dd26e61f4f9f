"""Space Pirates in words."""

from planets_env.games.space_pirates.text.decisions import explain, question
from planets_env.games.space_pirates.text.events import narrate
from planets_env.games.space_pirates.text.position import situation, split_situation
from planets_env.games.space_pirates.text.rulebook import describe_rules

__all__ = ["describe_rules", "explain", "narrate", "question", "situation", "split_situation"]
