"""What agents know of Mission Planets."""

from pathlib import Path

from planets_agents._games.knowledge import Knowledge
from planets_agents._games.mission_planets import components, features, offers, trading
from planets_agents._games.mission_planets.afterstates import AFTERSTATES, bargaining
from planets_agents._games.mission_planets.greedy import choice

KNOWLEDGE = Knowledge(
    greedy=choice.choose,
    features=features,
    afterstates=AFTERSTATES,
    bargain=bargaining.bargain,
    components=components,
    playouts={"mission_planets": 600},
    count_trades=trading.count_trades,
    list_offers=offers.list_offers,
    folder=Path(__file__).parent,
)
