"""The scripted bots. They are compiled, and see only what their seat may know."""

from planets_agents.bots.greedy import GreedyBot, GreedyV1
from planets_agents.bots.ladder import Ladder
from planets_agents.bots.uniform import RandomBot

__all__ = ["GreedyBot", "GreedyV1", "Ladder", "RandomBot"]
