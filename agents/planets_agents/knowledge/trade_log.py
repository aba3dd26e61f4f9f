"""What a game tells `planets match --trades` about its offers and deals."""

from collections.abc import Callable
from typing import NamedTuple, Protocol

from planets_env import Batch
from planets_env.kit import Array

Values = Callable[[Batch, Array], Array]
"""Each seat's chance to win in some slots of a batch."""


class Trade(NamedTuple):
    """An offer, a counter-offer or a deal, from the side of `seat`, who named its terms."""

    slot: int
    turn: int
    kind: str
    seat: int
    partner: int | None
    """None for an offer to several seats."""
    give: str
    want: str
    answers: dict[int, str]
    chance: float
    """The seat's chance to win if nobody trades."""
    gain: float | None
    """What a deal on these terms adds to that. None if nobody who was asked has the cards."""
    partner_chance: float | None
    partner_gain: float | None


class TradeLog(Protocol):
    """Follows the games of a batch that skips no forced move."""

    def step(self, games: Batch, actions: Array, moving: Array) -> None:
        """Play one move in the games that are `moving`, and note what it says about trade."""
        ...

    def trades(self) -> list[Trade]:
        """All that was noted, game by game and in the order of play."""
        ...
