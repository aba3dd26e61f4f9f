"""What agents know of version 1."""

from planets_agents._games.knowledge import Knowledge
from planets_agents._games.mission_planets import KNOWLEDGE as VERSION_0
from planets_agents._games.mission_planets.v1 import bargaining, features, greedy

KNOWLEDGE = Knowledge(
    greedy=greedy.choose,
    features=features,
    afterstates=VERSION_0.afterstates,
    bargain=bargaining.bargain,
    playouts=VERSION_0.playouts,
    count_trades=VERSION_0.count_trades,
    list_offers=VERSION_0.list_offers,
    folder=VERSION_0.folder,
)
