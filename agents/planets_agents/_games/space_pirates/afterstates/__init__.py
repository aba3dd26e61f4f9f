"""Space Pirates for an afterstate network. Saved policies depend on every feature."""

from planets_agents._games.space_pirates.afterstates import cases, features
from planets_agents.knowledge import Afterstates, Cases

AFTERSTATES = Afterstates(
    cases=Cases(cases.count_cases, cases.weigh_case, cases.play_case, cases.changes_rivals),
    describe=features.describe,
    home_fields=("paths", "bridges", "faces_of"),
)
