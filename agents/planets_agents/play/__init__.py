"""A person against agents, on a local page or in the terminal."""

from planets_agents.play.table import HUMAN, Table

__all__ = ["HUMAN", "Table"]
