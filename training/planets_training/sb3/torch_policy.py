"""Agents for the models that no policy file can hold."""

import os
from typing import Any

import numpy as np
import torch
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from sb3_contrib.common.recurrent.policies import RecurrentActorCriticPolicy
from stable_baselines3.common.policies import ActorCriticPolicy, BasePolicy
from stable_baselines3.dqn.policies import DQNPolicy

from planets_agents.policies import Policy, RecurrentPolicy
from planets_agents.policies.files import Header, layout_of
from planets_env import InvalidInput, Ruleset, Timesteps
from planets_env.envs.menu import Shown
from planets_env.kit import MAX_SEATS, Array
from planets_training.devices import as_numpy
from planets_training.networks.lean import LeanPolicy
from planets_training.networks.recurrent import RecurrentNetwork
from planets_training.networks.weights import copy_policy
from planets_training.sb3.preprocessing import Preprocessing


class TorchPolicy(Policy):
    """Plays a copy of a model's own policy, on the CPU. Get one from `as_agent`."""

    def __init__(
        self, policy: BasePolicy, prepare: Preprocessing, ruleset: Ruleset, name: str
    ) -> None:
        self.name, self.deterministic, self._ruleset = name, False, None
        self._game, self._layout = ruleset.id, layout_of(ruleset)
        self._network = TorchNetwork(policy, prepare)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Refuse, since a policy file holds no code."""
        raise InvalidInput(
            f"{self.name} plays through torch: a policy file holds only a scorer or a plain MLP, "
            "whose wrappers change each cell by itself. Keep it with model.save, and call "
            "as_agent after loading it with its env."
        )


class TorchRecurrentPolicy(RecurrentPolicy):
    """Plays a copy of a `RecurrentNetwork` of your own, on the CPU. Get one from `as_agent`."""

    def __init__(self, header: Header, network: RecurrentNetwork, name: str) -> None:
        self.header, self.name, self.deterministic = header, name, False
        self._policy = copy_policy(network).cpu().eval()
        self._shape = self._policy.observation_space.shape[0], self._policy.action_space.n
        self.memory = np.zeros((0, MAX_SEATS, network.memory_size), np.float32)

    @torch.no_grad()
    def _think(self, scaled: Array, steps: Timesteps, memory: Array) -> tuple[Array, Array]:
        history = steps.history[:, : self.header.history]
        seen = scaled, history, steps.history_lengths, steps.seats, memory
        logits, _, after = self._policy(*map(torch.tensor, seen))
        return as_numpy(logits), as_numpy(after)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Refuse, since a policy file holds no code."""
        raise InvalidInput(f"{self.name} needs your code. Keep it with model.save.")


class TorchNetwork:
    def __init__(self, policy: Any, prepare: Preprocessing) -> None:
        if isinstance(policy, RecurrentActorCriticPolicy) or not isinstance(
            policy, ActorCriticPolicy | MaskableActorCriticPolicy | DQNPolicy
        ):
            raise InvalidInput(
                f"a {type(policy).__name__} is recurrent, or neither an actor-critic nor a DQN. "
                "Write an agent whose act(view) calls model.predict."
            )
        self._policy = copy_policy(policy).cpu()
        self._policy.set_training_mode(False)
        self._prepare = prepare

    def bind(self, ruleset: Shown, cells: int) -> None:
        self._cells, self._actions = cells, ruleset.action_count

    @torch.no_grad()
    def __call__(self, observations: Array, rows: Array, actions: Array) -> Array:
        policy, masks = self._policy, np.zeros((len(observations), self._actions), bool)
        masks[rows, actions] = True
        seen = self._prepare(observations[:, : self._cells])
        inputs: Any = policy.obs_to_tensor(seen)[0]
        if isinstance(policy, LeanPolicy):
            return as_numpy(policy.score(inputs, torch.tensor(rows), torch.tensor(actions))[0])
        if isinstance(policy, DQNPolicy):
            best = np.where(masks, as_numpy(policy.q_net(inputs)), -np.inf).argmax(axis=1)
            return np.where(actions == best[rows], 0, -np.inf).astype(np.float32)
        given = [masks] if isinstance(policy, MaskableActorCriticPolicy) else []
        found: Any = policy.get_distribution(inputs, *given)
        return as_numpy(found.distribution.logits[rows, actions])
