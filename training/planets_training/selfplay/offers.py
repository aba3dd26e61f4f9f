"""How lookahead treats offers to trade, which take several steps and mostly come to nothing.

A critic is a poor judge of an open offer, and a good one of the hands after it. So a copy plays on
until its offer is closed.
"""

import math
from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor

from planets_agents.knowledge import knowledge_of
from planets_env import Batch, Ruleset
from planets_env.kit import Array
from planets_training import devices
from planets_training.networks.lean import LegalDistribution

Answer = Callable[[Tensor, Tensor], LegalDistribution]
"""The policy, from `int8` observations and masks."""

_RARITY = 0.03
"""What the probability of adding a card to an offer is multiplied by. An offer costs its maker
nothing, so a policy that explores would otherwise spend most of its steps on them."""
_COST = 0.01
"""What the policy takes each such card to cost, so that it makes no offer without a gain."""


class Offers:
    """The trade of a game whose `Knowledge` has `trade_actions`. In any other, it does nothing.

    Attributes:
        costs: What to take off the value of each action.
    """

    def __init__(self, ruleset: Ruleset, answer: Answer, device: torch.device) -> None:
        self._trade = knowledge_of(ruleset.engine).trade_actions(ruleset)
        self._answer, self._device = answer, device
        drafting = torch.zeros(ruleset.action_count, device=device)
        if self._trade:
            drafting[self._trade.drafting] = 1
        self._bias, self.costs = drafting * math.log(_RARITY), drafting * _COST

    def rationed(self, choices: LegalDistribution) -> LegalDistribution:
        """The distribution to play by in training."""
        if not self._trade:
            return choices
        return choices.shifted(self._bias.index_select(0, choices.actions))

    def settle(self, copies: Batch, learners: Array) -> None:
        """Close the open offers, as a part of the step that the copies have just made.

        The policy answers them. One that waits for a seat which `learners` does not mark is left
        open, for the critic to judge.
        """
        if not self._trade:
            return
        closing = self._trade.closing
        outcome = copies.rewards, copies.terminated, copies.truncated
        sums, slots = [np.array(each) for each in outcome], np.arange(copies.size)
        for _ in range(copies.players.max() + 1):  # Propose, each answer, and the partner.
            legal = devices.as_numpy(self._tensor(copies.masks)[:, closing]) != 0
            actions = closing[legal.argmax(axis=1)]
            moving = legal.any(axis=1)
            asked = moving & np.isin(actions, self._trade.accepting)
            moving &= ~asked | learners[slots, np.asarray(copies.to_act)]
            if not moving.any():
                break
            if len(asked := np.flatnonzero(asked & moving)):
                actions[asked] = self._answers(copies, asked, closing)
            copies.step(actions, moving)
            for total, each in zip(sums, outcome, strict=True):
                total += np.asarray(each)
        for total, each in zip(sums, outcome, strict=True):
            each[:] = total

    def _answers(self, copies: Batch, slots: Array, closing: Array) -> Array:
        seen, masks = (self._tensor(each)[slots] for each in (copies.observations, copies.masks))
        closes = self._tensor(np.isin(np.arange(masks.shape[1]), closing))
        return devices.as_numpy(self._answer(seen, (masks != 0) & closes).get_actions())

    def _tensor(self, array: Array) -> Tensor:
        return devices.as_tensor(array, self._device)
