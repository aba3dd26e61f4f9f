"""A person against agents, on a local page or in the terminal."""

from planets_agents._story import HUMAN
from planets_agents.play.human_game import HumanGame

__all__ = ["HUMAN", "HumanGame"]
