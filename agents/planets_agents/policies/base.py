"""What all trained policies share, whatever their networks read."""

import os
from abc import ABC, abstractmethod
from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

from planets_agents.policies.files import Header, write_policy
from planets_agents.seeded import SeededAgent
from planets_env import Batch, InvalidInput, Ruleset, View
from planets_env.kit import Array
from planets_env.utils.checks import flag, indices


class TrainedWeights(ABC):
    """Plays a network's weights, with NumPy alone. Get one from `load_policy`.

    Args:
        header: The game and the kind of network.
        tensors: The weights, which are copied.
        name: What tables and errors call it.
        deterministic: Take the likeliest action, where the default is to sample.
    """

    file_digest: str | None = None
    """A hash of the file that `load_policy` read it from."""

    def __init__(
        self,
        header: Header,
        tensors: Mapping[str, Array],
        name: str = "policy",
        deterministic: bool = False,
    ) -> None:
        self.header, self.name = header, name
        self.deterministic = flag(f"{name}: deterministic", deterministic)
        self.tensors = {key: np.array(tensor) for key, tensor in tensors.items()}
        self._ruleset: Ruleset | None = None
        try:
            for key, tensor in self.tensors.items():
                if tensor.dtype != np.float32 or not np.isfinite(tensor).all():
                    raise InvalidInput(f"{key!r:.60} must hold finite float32 numbers.")
            self._build(self.tensors)
        except InvalidInput as error:
            raise InvalidInput(f"{name} is damaged: {error}") from None

    @abstractmethod
    def _build(self, tensors: Mapping[str, Array]) -> None:
        """Make the network, or refuse weights that do not fit."""

    @abstractmethod
    def bind(self, ruleset: Ruleset) -> None:
        """Get ready for a game, or refuse one that the policy was not made for."""

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a policy file."""
        write_policy(path, self.header, self.tensors)


class BasePolicy(TrainedWeights, SeededAgent):
    """One without memory, which can therefore advise on any position."""

    @abstractmethod
    def act(self, view: View) -> int:
        """Choose in one view."""

    @abstractmethod
    def preferences(self, view: View) -> dict[int, float]:
        """`odds` for the legal actions of one view."""

    @abstractmethod
    def odds(self, games: Batch, slots: ArrayLike | None = None) -> Array:
        """How much the seat to act in each running game favors each action, as probabilities."""

    @abstractmethod
    def choose(self, games: Batch, slots: ArrayLike | None, seeds: ArrayLike) -> Array:
        """An action for the seat to act in each running game, as for a search's playouts."""

    @property
    @abstractmethod
    def has_critic(self) -> bool:
        """Whether it can tell chances to win."""

    @abstractmethod
    def win_chance(self, view: View) -> float | None:
        """The seat's chance to win by its own estimate, if it has one for that view."""

    def win_chances(self, games: Batch, slots: ArrayLike | None = None) -> Array:
        """Each seat's expected share of the win, as `(slots, players)`. It may read secrets.

        A finished game gives its result, and a truncated one equal shares.
        """
        if not self.has_critic:
            raise InvalidInput(f"{self.name} has no critic, so it cannot tell chances to win.")
        rows = indices("slots", slots, games.size)
        chances, players = games.win_shares[rows], games.players[rows, None]
        even = np.where(np.arange(chances.shape[1]) < players, 1 / players, 0)
        chances = np.where(chances.any(axis=1, keepdims=True), chances, even)
        running = games.to_act[rows] >= 0
        if running.any():
            chances[running] = self._running_win_chances(games, rows[running])
        return chances

    @abstractmethod
    def _running_win_chances(self, games: Batch, slots: Array) -> Array: ...
