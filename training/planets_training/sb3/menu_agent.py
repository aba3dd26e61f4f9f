"""The agent of a model that learned with `whole_offers=True`."""

from typing import Any

import numpy as np
from stable_baselines3.common.policies import BasePolicy

from planets_agents.seeded import SeededAgent
from planets_env import InvalidInput, OfferMenu, Ruleset, View
from planets_env.kit import CompoundAction
from planets_training.sb3.preprocessing import Preprocessing
from planets_training.sb3.torch_policy import TorchNetwork


class MenuAgent(SeededAgent):
    """Plays a copy of the model's policy through torch, a game at a time. `as_agent` makes it."""

    def __init__(
        self, policy: BasePolicy, prepare: Preprocessing, menu: OfferMenu, name: str
    ) -> None:
        self.name, self.deterministic, self._menu = name, False, menu
        self._network = TorchNetwork(policy, prepare)
        self._network.bind(menu, menu.observation.size)

    def bind(self, ruleset: Ruleset) -> None:
        """Refuse rules with other observations than it learned."""
        learned = self._menu.ruleset
        if (ruleset.id, ruleset.observation.slices) != (learned.id, learned.observation.slices):
            raise InvalidInput(
                f"{self.name} learned {learned.id} with observe_previews="
                f"{learned.options.observe_previews} and observe_graph="
                f"{learned.options.observe_graph}, and plays only that."
            )

    def act(self, view: View) -> int | CompoundAction:
        """Choose an action or a whole offer."""
        random = np.random.default_rng(self.next_seeds(view))
        observation, mask = self._menu.observe(view)
        actions = np.flatnonzero(mask)
        scores = self._network(observation[None], np.zeros_like(actions), actions)
        if not self.deterministic:
            scores = scores + random.gumbel(size=len(scores))
        return self._menu.decode(view, actions[scores.argmax()])

    def save(self, path: Any) -> None:
        """Refuse, since a policy file has no menu."""
        raise InvalidInput(f"{self.name} chooses among whole offers. Keep it with model.save.")
