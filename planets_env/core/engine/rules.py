"""The compiled functions that a game must supply."""

from collections.abc import Callable
from typing import Any, NamedTuple

from planets_env.core.engine._numba.compiler import rule
from planets_env.core.engine.state import win_reward
from planets_env.utils.arrays import Array


@rule
def _nothing_face_down(state: Any) -> None:
    pass


@rule
def _nothing_hidden(state: Any, seat: int) -> None:
    pass


@rule
def _nothing_to_expose(state: Any, seat: int, out: Array) -> None:
    pass


class Rules(NamedTuple):
    """A game's compiled functions. Each takes the game's state first, and trusts its input."""

    deal: Callable[[Any], None]
    """Turn a template with a seed into the first decision."""
    apply: Callable[[Any, int], None]
    """Play a legal action, and go on to the next decision or to the end."""
    allow_actions: Callable[[Any], None]
    """Add the legal actions of a live game to its emptied `legal` set."""
    finish: Callable[[Any, int], None]
    """End the game with a set of winners."""
    score: Callable[[Any, int], int]
    """A seat's points, secret ones included."""
    observe: Callable[[Any, int, Array], None]
    """Write a seat's observation into a zeroed row, reading only what `conceal` keeps."""
    expose: Callable[[Any, int, Array], None] = _nothing_to_expose
    """Write what an observation hides into a zeroed row, relative to a seat."""
    conceal: Callable[[Any, int], None] = _nothing_hidden
    """Erase from a copy of the state all that a seat may not know."""
    sample_hidden: Callable[[Any, int], None] = _nothing_hidden
    """Refill a concealed state that has a new seed with hidden parts that fit the seat's view."""
    payoff: Callable[[Any, int], float] = win_reward
    """A seat's reward once the game is over, for a game in which more counts than who wins."""
    reshuffle: Callable[[Any], None] = _nothing_face_down
    """Put what no seat has seen, such as a deck, in a new order by `chance`. Hands stay."""
    preview: Callable[[Any, Array], None] | None = None
    """Write where the legal actions lead into a zeroed row, from what the seat to act knows."""

    @property
    def has_secrets(self) -> bool:
        """Whether there is a `conceal`. A game that hides nothing leaves it out."""
        return self.conceal is not _nothing_hidden
