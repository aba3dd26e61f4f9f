"""What agents know of version 1. It has no shipped policies."""

from planets_agents._games.knowledge import Knowledge
from planets_agents._games.mission_planets import KNOWLEDGE as VERSION_0
from planets_agents._games.mission_planets.v1 import features, greedy

KNOWLEDGE = Knowledge(
    greedy=greedy.choose,
    features=features,
    playouts=VERSION_0.playouts,
    count_trades=VERSION_0.count_trades,
)
