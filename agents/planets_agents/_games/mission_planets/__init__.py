"""What agents know of Mission Planets."""

from pathlib import Path

from planets_agents._games.mission_planets import components, features, offers, trading
from planets_agents._games.mission_planets.afterstates import AFTERSTATES, bargaining, cases
from planets_agents._games.mission_planets.greedy import choice
from planets_agents._games.mission_planets.trade_log import MissionTradeLog
from planets_agents.knowledge import Knowledge, ScorerFeatures

KNOWLEDGE = Knowledge(
    greedy=choice.choose,
    features=ScorerFeatures(
        features.components, features.describe_situation, features.describe_choice
    ),
    afterstates=AFTERSTATES,
    bargain=bargaining.bargain,
    is_trading=cases.is_trading,
    withdraw_offer=cases.withdraw_offer,
    world_file=components.WORLD_FILE,
    playouts={"mission_planets": 600},
    trade_actions=trading.trade_actions,
    count_trades=trading.count_trades,
    trade_log=MissionTradeLog,
    list_offers=offers.list_offers,
    folder=Path(__file__).parent,
)
