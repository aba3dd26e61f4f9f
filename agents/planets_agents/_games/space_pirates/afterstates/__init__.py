"""Space Pirates for an afterstate network. Saved policies depend on every feature."""

from planets_agents._games.space_pirates.afterstates import cases, features
from planets_agents.knowledge import Afterstates

AFTERSTATES = Afterstates(
    count_cases=cases.count_cases,
    weigh_case=cases.weigh_case,
    play_case=cases.play_case,
    changes_rivals=cases.changes_rivals,
    describe=features.describe,
    home_fields=("paths", "bridges", "faces_of"),
)
