"""What agents know of Space Pirates."""

from pathlib import Path

from planets_agents._games.knowledge import Knowledge
from planets_agents._games.space_pirates import components, features, greedy
from planets_agents._games.space_pirates.afterstates import AFTERSTATES

KNOWLEDGE = Knowledge(
    greedy=greedy.choose,
    features=features,
    afterstates=AFTERSTATES,
    components=components,
    playouts={"space_pirates": 6000, "space_pirates_advanced": 3000},
    guided_playouts=192,
    folder=Path(__file__).parent,
)
