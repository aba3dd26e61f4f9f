"""Wrappers that fit the AEC environment to other trainers."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium.spaces import Box, Dict
from pettingzoo.utils import BaseWrapper

from planets_env.envs.aec import PlanetsAEC
from planets_env.envs.spaces import scaled_space
from planets_env.utils.arrays import Array
from planets_env.utils.errors import InvalidInput


class ScaledObservations(BaseWrapper):  # type: ignore[misc]
    """Gives observations and `state()` as `float32` from 0 to 1, as the Gymnasium envs do.

    Args:
        env: An environment from `planets_env.env`.
    """

    _key = "observation"
    _mask_type: type = np.int8

    def __init__(self, env: PlanetsAEC) -> None:
        if not isinstance(getattr(env, "unwrapped", None), PlanetsAEC):
            raise InvalidInput(f"{type(self).__name__} wraps planets_env.env(...), not {env!r}.")
        agent = env.possible_agents[0]
        if env.observation_space(agent) != env.unwrapped.observation_space(agent):
            raise InvalidInput(
                f"{type(self).__name__} scales the env's own observations, but a wrapper has "
                "changed them already. Apply it once, and before such wrappers."
            )
        super().__init__(env)
        self.ruleset = ruleset = env.unwrapped.ruleset
        self._shown = shown = env.unwrapped.menu or ruleset
        self.state_space = scaled_space(ruleset.full_state)
        self.observation_spaces = {
            agent: Dict(
                {
                    self._key: scaled_space(shown.observation),
                    "action_mask": Box(0, 1, (shown.action_count,), self._mask_type),
                    **_history_of(env.observation_space(agent)),
                }
            )
            for agent in env.possible_agents
        }

    def observation_space(self, agent: str) -> Any:
        self.env.observation_space(agent)  # Refuses an unknown agent.
        return self.observation_spaces[agent]

    def observe(self, agent: str) -> dict[str, Array]:
        return self._convert(self.env.observe(agent))

    def last(self, observe: bool = True) -> tuple[Any, ...]:
        seen, *rest = self.env.last(observe)
        return self._convert(seen) if observe else None, *rest

    def agent_iter(self, max_iter: int = 2**63) -> Any:
        return self.env.agent_iter(max_iter)

    def state(self) -> Array:
        state: Array = self.ruleset.full_state.scaled(self.env.state().astype(np.int8))
        return state

    def _convert(self, seen: dict[str, Array]) -> dict[str, Array]:
        return {
            self._key: self._shown.observation.scaled(seen["observation"].astype(np.int8)),
            "action_mask": seen["action_mask"].astype(self._mask_type),
            **_history_of(seen),
        }


class RLlibObservations(ScaledObservations):
    """The same under the key `observations` and with a float mask, as RLlib's masking reads it."""

    _key = "observations"
    _mask_type = np.float32


def _history_of(parts: Mapping[str, Any]) -> dict[str, Any]:
    return {key: part for key, part in parts.items() if key.startswith("history")}
