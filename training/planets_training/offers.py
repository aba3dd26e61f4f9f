"""How lookahead treats offers to trade, which take several steps and mostly come to nothing.

A critic is a poor judge of an open offer, and a good one of the hands after it. So a copy plays on
until its offer is closed.
"""

import math
from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor

from planets_env import Batch, Ruleset
from planets_env.kit import Array
from planets_training import devices
from planets_training.lean import LegalDistribution

Assess = Callable[[Tensor, Tensor], tuple[LegalDistribution, Tensor]]

_DRAFTING = ("give", "want")
_CLOSING = ("propose", "partner", "accept", "decline")
"""A copy plays the first of these that is legal, so an accepted offer counts as a deal."""
_RARITY = 0.03
"""What the odds of adding a card to an offer are multiplied by. An offer costs its maker nothing,
so a policy that explores would otherwise spend most of its steps on them."""
_COST = 0.01
"""What the policy takes each such card to cost, so that it makes no offer without a gain."""


class Offers:
    """The trade of a game that has all these kinds of action. In any other, this does nothing.

    Attributes:
        costs: What to take off the value of each action.
    """

    def __init__(self, ruleset: Ruleset, assess: Assess, device: torch.device) -> None:
        kinds = np.array([name.partition(":")[0] for name in ruleset.action_names])
        self._exist = {*_DRAFTING, *_CLOSING} <= set(kinds)
        self._closing = np.concatenate([np.flatnonzero(kinds == kind) for kind in _CLOSING])
        self._kinds, self._assess, self._device = kinds, assess, device
        drafting = self._tensor(np.isin(kinds, _DRAFTING) & self._exist).float()
        self._bias, self.costs = drafting * math.log(_RARITY), drafting * _COST

    def rationed(self, choices: LegalDistribution) -> LegalDistribution:
        """The odds to play by in training."""
        return choices.shifted(self._bias.take(choices.actions)) if self._exist else choices

    def settle(self, copies: Batch, learners: Array) -> None:
        """Close the open offers, as a part of the step that the copies have just made.

        The policy answers them. One that waits for a seat which `learners` does not mark is left
        open, for the critic to judge.
        """
        if not self._exist:
            return
        outcome = copies.rewards, copies.terminated, copies.truncated
        sums, slots = [np.array(each) for each in outcome], np.arange(copies.size)
        for _ in range(copies.players.max() + 1):  # Propose, each answer, and the partner.
            legal = devices.as_numpy(self._tensor(copies.masks)[:, self._closing]) != 0
            actions = self._closing[legal.argmax(axis=1)]
            moving = legal.any(axis=1)
            asked = moving & (self._kinds[actions] == "accept")
            moving &= ~asked | learners[slots, np.asarray(copies.to_act)]
            if not moving.any():
                break
            if len(asked := np.flatnonzero(asked & moving)):
                actions[asked] = self._answers(copies, asked)
            copies.step(actions, moving)
            for total, each in zip(sums, outcome, strict=True):
                total += np.asarray(each)
        for total, each in zip(sums, outcome, strict=True):
            each[:] = total

    def _answers(self, copies: Batch, slots: Array) -> Array:
        seen, masks = (self._tensor(each)[slots] for each in (copies.observations, copies.masks))
        masks = (masks != 0) & self._tensor(np.isin(self._kinds, _CLOSING))
        return devices.as_numpy(self._assess(seen, masks)[0].get_actions())

    def _tensor(self, array: Array) -> Tensor:
        return devices.as_tensor(array, self._device)
