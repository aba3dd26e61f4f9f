"""A policy whose network scores the legal actions from an observation."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

from planets_agents.policies.base import BasePolicy
from planets_agents.policies.features import legal_pairs
from planets_agents.policies.files import cells_read
from planets_agents.policies.kernels import pick_best
from planets_agents.policies.networks import Network, ValueHead, build_network
from planets_env import Batch, InvalidInput, Ruleset, View
from planets_env.kit import Array
from planets_env.utils.checks import indices, integers


class Policy(BasePolicy):
    """Samples from the softmax of its scores, or takes the best if it is `deterministic`."""

    _network: Network
    _value: ValueHead | None = None

    def _build(self, tensors: Mapping[str, Array]) -> None:
        self._game, self._layout = self.header.game, self.header.layout
        self._network, self._value = build_network(self.header, tensors)

    def bind(self, ruleset: Ruleset) -> None:
        """Get ready for a game, or refuse one that the policy was not made for."""
        cells = cells_read(self.name, self._game, self._layout, ruleset)
        try:
            self._network.bind(ruleset, cells)
        except InvalidInput as error:
            raise InvalidInput(f"{self.name} cannot play: {error}") from None
        self._ruleset = ruleset

    def act(self, view: View) -> int:
        """Choose in one view."""
        if view.ruleset is not self._ruleset:
            self.bind(view.ruleset)
        seeds = self.next_seeds(view)
        return int(self.act_batch(view.observation[None], view.action_mask[None], seeds)[0])

    def preferences(self, view: View) -> dict[int, float]:
        """How likely each legal action is to be sampled."""
        if view.ruleset is not self._ruleset:
            self.bind(view.ruleset)
        shares = self.probabilities(view.observation[None], view.action_mask[None])[0]
        return {action: float(shares[action]) for action in view.legal_actions()}

    def win_chance(self, view: View) -> float | None:
        """The seat's chance to win by its own estimate, against the seats that it trained with.

        None if the policy has no value head, or if the decision is not that seat's.
        """
        if view.ruleset is not self._ruleset:
            self.bind(view.ruleset)
        if not self.has_critic or not view.action_mask.any():
            return None
        return float(self._own_chances(np.array(view.observation[None]), view.players)[0])

    def _own_chances(self, observations: Array, players: Array | int) -> Array:
        assert self._value
        chances: Array = np.clip((self._value(observations) * (players - 1) + 1) / players, 0, 1)
        return chances

    @property
    def has_critic(self) -> bool:
        """Whether it can tell chances to win."""
        return self._value is not None

    def _running_win_chances(self, games: Batch, slots: Array) -> Array:
        """A value head speaks for the seat to act, and the others share what is left."""
        players, seats = games.players[slots, None], np.arange(games.rewards.shape[1])
        own = self._own_chances(games.observations[slots], players[:, 0])[:, None]
        others = np.where(seats < players, (1 - own) / (players - 1), 0)
        return np.where(seats == games.to_act[slots, None], own, others)

    def odds(self, games: Batch, slots: ArrayLike | None = None) -> Array:
        """How much the seat to act in each running game favors each action, as probabilities."""
        rows = indices("slots", slots, games.size)
        return self.probabilities(games.observations[rows], games.masks[rows])

    def choose(self, games: Batch, slots: ArrayLike | None, seeds: ArrayLike) -> Array:
        """An action for the seat to act in each running game, as for a search's playouts."""
        rows = indices("slots", slots, games.size)
        return self.act_batch(games.observations[rows], games.masks[rows], seeds)

    def act_batch(self, observations: Array, masks: Array, seeds: ArrayLike) -> Array:
        """Choose in many `int8` observations, with one seed for each. Call `bind` first."""
        scores, rows, actions = self._score(observations, masks)
        chosen = np.empty(len(masks), np.int64)
        row_seeds = integers("seeds", seeds, len(masks))
        pick_best(scores, rows, actions, row_seeds, not self.deterministic, chosen)
        return chosen

    def probabilities(self, observations: Array, masks: Array) -> Array:
        """How likely each action is to be sampled, with one row an observation."""
        scores, rows, actions = self._score(observations, masks)
        table = np.full(masks.shape, -np.inf)
        table[rows, actions] = scores
        weights = np.exp(table - table.max(axis=1, keepdims=True))
        shares: Array = weights / weights.sum(axis=1, keepdims=True)
        return shares

    def _score(self, observations: Array, masks: Array) -> tuple[Array, Array, Array]:
        if self._ruleset is None:
            raise InvalidInput(f"Call bind(ruleset) before {self.name} acts in batches.")
        cells, count = self._ruleset.observation.size, self._ruleset.action_count
        shapes = (len(masks), cells), (len(masks), count)
        if observations.dtype != np.int8 or (observations.shape, masks.shape) != shapes:
            raise InvalidInput(
                f"{self.name} takes int8 observations of shape (n, {cells}) and masks of shape "
                f"(n, {count}), not {observations.dtype} {observations.shape} and {masks.shape}."
            )
        if not masks.any(axis=1).all():
            raise InvalidInput(f"{self.name} was given a mask with no legal action.")
        rows, actions = legal_pairs(masks)
        observations = np.require(observations, requirements=["C", "W"])
        scores = self._network(observations, rows, actions)
        return np.require(scores, requirements=["C", "W"]), rows, actions
