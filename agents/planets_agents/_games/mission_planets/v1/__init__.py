"""What agents know of version 1."""

from dataclasses import replace

from planets_agents._games.mission_planets import KNOWLEDGE as VERSION_0
from planets_agents._games.mission_planets.v1 import bargaining, features, greedy
from planets_agents._games.mission_planets.v1.trader import choice, memory
from planets_agents.knowledge import ScorerFeatures, Trader
from planets_env.games.mission_planets.actions import Action

KNOWLEDGE = replace(
    VERSION_0,
    greedy=greedy.choose,
    features=ScorerFeatures(
        features.components, features.describe_situation, features.describe_choice
    ),
    bargain=bargaining.bargain,
    trader=Trader(
        memory=memory.Memory,
        choose=choice.choose,
        first_closing=Action.PARTNER,
        is_on=lambda ruleset: ruleset.rules["max_offers"] > 0,
    ),
    world_file=None,  # Version 0 reads the same universes.
)
