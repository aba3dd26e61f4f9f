"""What a game's folder here tells the agents."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from types import ModuleType
from typing import Any

from planets_env import Event


@dataclass(frozen=True)
class Knowledge:
    """Everything is optional. An agent that needs a missing part refuses the game."""

    greedy: Callable[[Any, int], int] | None = None
    """A compiled rule of a state and a set of skills. It reads only what the seat to act knows."""
    features: ModuleType | None = None
    """Has `components`, `describe_situation` and `describe_choice`, for the scorer network."""
    components: ModuleType | None = None
    """Has `GAME`, `OPTION`, `KEYS` and `describe`, for `planets check`."""
    playouts: Mapping[str, int] = field(default_factory=dict)
    """By the game's name: what `search` can play out in 20 ms, times the player count."""
    count_trades: Callable[[Iterable[Sequence[Event]], int], Mapping[str, list[int]]] | None = None
    """Named counts for each seat, given the events of each move of a game and its player count."""
    folder: Path | None = None
    """Holds the shipped policies, as `<agent>/<game id>.safetensors`."""
