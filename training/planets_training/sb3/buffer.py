"""A quicker rollout buffer for MaskablePPO."""

from collections.abc import Generator

import numpy as np
from gymnasium.spaces import Dict
from sb3_contrib.common.maskable.buffers import MaskableRolloutBuffer, MaskableRolloutBufferSamples
from stable_baselines3.common.buffers import RolloutBuffer

from planets_env import InvalidInput
from planets_training.networks.lean import count_actions


class LeanRolloutBuffer(MaskableRolloutBuffer):
    """Keeps masks as booleans, and neither reallocates nor reorders its large arrays."""

    def reset(self) -> None:
        if isinstance(self.observation_space, Dict):
            raise InvalidInput("For Dict observations, leave rollout_buffer_class at its default.")
        kept = self.__dict__.get("observations")
        RolloutBuffer.reset(self)
        if kept is None:
            self.mask_dims = count_actions(type(self).__name__, self.action_space)
            self.action_masks = np.ones((self.buffer_size, self.n_envs, self.mask_dims), bool)
        else:
            self.observations = kept
            self.action_masks.fill(True)

    def get(  # type: ignore[override]
        self, batch_size: int | None = None
    ) -> Generator[MaskableRolloutBufferSamples, None, None]:
        """Minibatches of `batch_size`. A last step on its own joins the one before."""
        assert self.full, "The rollout is not complete."
        size = self.buffer_size * self.n_envs
        columns = (self.values, self.log_probs, self.advantages, self.returns)
        flat = [
            self.observations.reshape(size, *self.observations.shape[2:]),
            self.actions.reshape(size, -1),
            *(column.reshape(size) for column in columns),
            self.action_masks.reshape(size, -1),
        ]
        # A minibatch of one would have no standard deviation.
        step = batch_size or size
        last_start = size - 1 if step > 1 else size
        for chosen in np.split(np.random.permutation(size), range(step, last_start, step)):
            picked = (self.to_torch(each.take(chosen, axis=0), copy=False) for each in flat)
            yield MaskableRolloutBufferSamples(*picked)
