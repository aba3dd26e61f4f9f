"""The scripted bots. They are compiled, and see only what their seat may know."""

from planets_agents.bots.greedy import GreedyBot
from planets_agents.bots.uniform import RandomBot

__all__ = ["GreedyBot", "RandomBot"]
