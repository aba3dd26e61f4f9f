"""What a game's folder here tells the agents."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from planets_env import Event
from planets_env.kit import Array


class Afterstates(NamedTuple):
    """Compiled rules with which a network values the positions that actions lead to.

    An action has numbered cases. Each belongs to an outcome of chance, and among the cases of one
    outcome the seat may choose.
    """

    count_cases: Callable[[Any, int], int]
    """Of a state and an action. With 0, the action is left to `Knowledge.bargain`."""
    weigh_case: Callable[[Any, int, int], tuple[int, float]]
    """Of those and a case: its outcome's number and probability, which is 0 if it cannot be."""
    play_case: Callable[[Any, int, int], int]
    """Plays a case on a copy, and returns a code for the moment at which it has stopped."""
    changes_rivals: Callable[[int], bool]
    """Whether an action can change the features of other seats than the one to act."""
    describe: Callable[[Any, int, int, bool, Array], int]
    """Marks a seat's features at a moment, at home or away, and returns how many exist."""
    home_fields: tuple[str, ...]
    """The fields that set a world apart. Features of single places count only in the home world."""


@dataclass(frozen=True)
class Knowledge:
    """Everything is optional. An agent that needs a missing part refuses the game."""

    greedy: Callable[[Any, int], int] | None = None
    """A compiled rule of a state and a set of skills. It reads only what the seat to act knows."""
    features: ModuleType | None = None
    """Has `components`, `describe_situation` and `describe_choice`, for the scorer network."""
    afterstates: Afterstates | None = None
    bargain: Callable[[Any, Any, bool], int] | None = None
    """A rule of an `Appraiser`, a concealed state, and whether to begin offers. It gives the next
    step of a trade, or else `NO_ACTION`."""
    components: ModuleType | None = None
    """Has `GAME`, `OPTION`, `KEYS` and `describe`, for `planets check`."""
    playouts: Mapping[str, int] = field(default_factory=dict)
    """By the game's name: what `search` can play out in 20 ms, times the player count."""
    guided_playouts: int = 108
    """The same for `expert`, which is to take about 5 ms."""
    count_trades: Callable[[Iterable[Sequence[Event]], int], Mapping[str, list[int]]] | None = None
    """Named counts for each seat, given the events of each move of a game and its player count."""
    list_offers: Callable[[Any], Array] | None = None
    """The trades that a search may try in a view, as rows of actions padded with `NO_ACTION`."""
    folder: Path | None = None
    """Holds the shipped policies, as `<agent>/<game id>.safetensors`. Without the id's version, a
    file serves all versions."""
