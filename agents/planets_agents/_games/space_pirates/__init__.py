"""What agents know of Space Pirates."""

from pathlib import Path

from planets_agents._games.space_pirates import components, features, greedy
from planets_agents._games.space_pirates.afterstates import AFTERSTATES
from planets_agents._games.space_pirates.positions import count_positions
from planets_agents.knowledge import Knowledge, ScorerFeatures

KNOWLEDGE = Knowledge(
    greedy=greedy.choose,
    features=ScorerFeatures(
        features.components, features.describe_situation, features.describe_choice
    ),
    afterstates=AFTERSTATES,
    world_file=components.WORLD_FILE,
    playouts={"space_pirates": 6000, "space_pirates_advanced": 3000},
    guided_playouts=192,
    count_positions=count_positions,
    folder=Path(__file__).parent,
)
