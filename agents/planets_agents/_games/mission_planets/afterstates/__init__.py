"""Mission Planets for an afterstate network. Saved policies depend on every feature."""

from planets_agents._games.mission_planets.afterstates import cases, features
from planets_agents.knowledge import Afterstates, Cases

AFTERSTATES = Afterstates(
    cases=Cases(cases.count_cases, cases.weigh_case, cases.play_case, cases.changes_rivals),
    describe=features.describe,
    home_fields=("roulette_card", "roulette_draws", "planets_of", "points_of", "set_bonus_of"),
)
