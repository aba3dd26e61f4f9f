"""What an agent may offer beside its moves. It needs only to have a protocol's methods."""

from collections.abc import Mapping
from typing import Any, Protocol

from numpy.typing import ArrayLike

from planets_env import Batch, View
from planets_env.kit import Array
from planets_env.players.abilities import offers

__all__ = ["Adviser", "Critic", "Guide", "WinEstimator"]


class Adviser(Protocol):
    """Tells a replay what it thinks of each action."""

    def preferences(self, view: View) -> Mapping[int, float]:
        """A number from 0 to 1 for each legal action.

        They are taken for probabilities, unless the agent sets `preferences_only_rank`.
        """
        ...


class WinEstimator(Protocol):
    """Tells a replay how its seat stands."""

    def win_chance(self, view: View) -> float | None:
        """Asked while the seat is to act, and also in between under `win_chance_while_waiting`."""
        ...


class Critic(Protocol):
    """Values whole games, for a search or for taking the luck out of a match."""

    def win_chances(self, games: Batch, slots: ArrayLike | None = None) -> Array:
        """Each seat's expected share of the win, as `(slots, players)`. It may read secrets.

        An agent whose `has_critic` is false is not asked.
        """
        ...


class Guide(Protocol):
    """Proposes the actions of a search, and plays its playouts."""

    def odds(self, games: Batch, slots: ArrayLike | None = None) -> Array:
        """How much the seat to act in each running game favors each action, as probabilities."""
        ...

    def choose(self, games: Batch, slots: ArrayLike | None, seeds: ArrayLike) -> Array:
        """An action for the seat to act in each running game."""
        ...


def is_critic(agent: Any) -> bool:
    return offers(agent, Critic) and bool(getattr(agent, "has_critic", True))


def only_ranks(agent: Any) -> bool:
    return bool(getattr(agent, "preferences_only_rank", False))


def estimates_while_waiting(agent: Any) -> bool:
    return offers(agent, WinEstimator) and bool(getattr(agent, "win_chance_while_waiting", False))
