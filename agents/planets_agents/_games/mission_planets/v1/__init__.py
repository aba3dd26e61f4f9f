"""What agents know of version 1."""

from planets_agents._games.mission_planets import KNOWLEDGE as VERSION_0
from planets_agents._games.mission_planets.v1 import bargaining, features, greedy
from planets_agents._games.mission_planets.v1.trader import choice, memory
from planets_agents.knowledge import Knowledge, ScorerFeatures, Trader
from planets_env.games.mission_planets.actions import Action

KNOWLEDGE = Knowledge(
    greedy=greedy.choose,
    features=ScorerFeatures(
        features.components, features.describe_situation, features.describe_choice
    ),
    afterstates=VERSION_0.afterstates,
    bargain=bargaining.bargain,
    trader=Trader(
        memory=memory.Memory,
        choose=choice.choose,
        first_closing=Action.PARTNER,
        is_on=lambda ruleset: ruleset.rules["max_offers"] > 0,
    ),
    withdraw_offer=VERSION_0.withdraw_offer,
    playouts=VERSION_0.playouts,
    trade_actions=VERSION_0.trade_actions,
    count_trades=VERSION_0.count_trades,
    trade_log=VERSION_0.trade_log,
    list_offers=VERSION_0.list_offers,
    folder=VERSION_0.folder,
)
