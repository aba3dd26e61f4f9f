"""The ways in which an agent can be asked to act. It needs only to have a protocol's methods."""

from functools import cache
from typing import Any, Protocol

from numpy.typing import ArrayLike

from planets_env.core.batch import Batch
from planets_env.core.view import CompoundAction, View
from planets_env.core.views import Views
from planets_env.players.timesteps import Timesteps
from planets_env.utils.arrays import Array


class Agent(Protocol):
    """Plays one seat. Only `act` is required. These are used where they exist:

    - `bind(ruleset)`: before anything else, for each player count that it is to play. Raise
      `InvalidInput` to refuse the game.
    - `reset(seat, seed)`: before its first decision in each game. The seed is the agent's own.
    """

    def act(self, view: View) -> int | str | CompoundAction:
        """Choose one of `view.legal_actions()`, or anything else that `Game.step` takes."""
        ...


class BatchAgent(Protocol):
    """An `Agent` that can also make many decisions at once, from their observations.

    It serves many games and seats, so it must keep nothing from one call to the next, and must
    draw each row's randomness from that row's seed. Those are uniform 63-bit numbers. With
    `batch_rows = n` it asks matches for about n rows a call. With `takes_game_seeds = True` it
    also gets, last, the seed of `reset` for each row.
    """

    def act_batch(self, observations: Array, masks: Array, seeds: Array) -> ArrayLike:
        """Choose a legal action's id for each `int8` row."""
        ...


class ViewsAgent(Protocol):
    """The same as `BatchAgent`, from the views that `act` would get.

    One that reads only their states is served sooner if its class sets `reads_events = False`.
    """

    def act_views(self, views: Views, seeds: Array) -> ArrayLike:
        """Choose a legal action's id for each view."""
        ...


class DeviceAgent(Protocol):
    """A `BatchAgent` or `ViewsAgent` that can also choose on the GPU where a batch is."""

    def act_on_device(self, batch: Batch, slots: Array, seeds: Array) -> ArrayLike:
        """Choose a legal action's id for each slot."""
        ...


class RecurrentAgent(Protocol):
    """Plays many seats of many games at once, and keeps a memory for each.

    It may have `bind`, and `history_rows`: the most events that it gets with a decision.
    With `takes_views = True` it also gets the views that `act_views` would.
    """

    def act_recurrent(self, timesteps: Timesteps) -> ArrayLike:
        """Choose a legal action's id for each row."""
        ...


class RemoteAgent(Protocol):
    """An `Agent` that waits for a provider, such as a language model's.

    A match plays `concurrency` of its games at once, with a copy of it in a thread for each, and
    saves each as it ends. A `ProviderError` that it raises stops the match, and forfeits nothing.
    """

    concurrency: int

    def reply_counts(self) -> dict[str, int]:
        """What a match sums up and shows, counted since `reset`. The keys never change."""
        ...


def offers(agent: Any, *protocols: type) -> bool:
    """Whether an agent has the methods of any of some protocols.

    Unlike `isinstance`, it also finds those that a wrapper passes on through `__getattr__`.
    """
    return any(
        all(callable(getattr(agent, method, None)) for method in _methods(protocol))
        for protocol in protocols
    )


@cache
def _methods(protocol: type) -> list[str]:
    return [name for name in dir(protocol) if not name.startswith("_")]


def latest_choosing(agent: Any, *shortcuts: str) -> set[str]:
    """The ways to act, and any of some `shortcuts`, that an agent's class has defined last.

    What a base class offers beside them would bypass the changes that its subclass has made.
    """
    names = {"act", "act_batch", "act_views", "act_recurrent", *shortcuts}
    for owner in (agent, *type(agent).__mro__):
        if defined := names & getattr(owner, "__dict__", {}).keys():
            return defined
    return set()
