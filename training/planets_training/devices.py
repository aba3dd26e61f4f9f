"""Where games and features live. With the model on a GPU, they are there too.

What is wide stays on the device: states, observations, masks, features and rollouts. A few numbers
a game, such as its seat, action and rewards, go through the host, where callbacks read them.
"""

import logging
from functools import cache
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.utils.dlpack import from_dlpack

from planets_agents.policies.features import Featurizer
from planets_agents.policies.on_device import device_featurizer
from planets_env import DeviceArray, InvalidInput, PlanetsError, Ruleset
from planets_env.kit import Array, Device, find_device


def gpu_for(device: torch.device) -> Device | None:
    """The GPU on which our kernels can read and write a torch device's tensors, if any."""
    if device.type != "cuda":
        return None
    return _usable(torch.cuda.current_device() if device.index is None else device.index)


@cache
def _usable(number: int) -> Device | None:
    try:
        return find_device(f"cuda:{number}")
    except PlanetsError as error:
        logging.getLogger(__name__).warning("The games stay on the CPU: %s", error)
        return None


def as_tensor(array: Any, device: torch.device) -> Tensor:
    """`torch.as_tensor`, which here also shares the memory of a `DeviceArray`."""
    return torch.as_tensor(
        from_dlpack(array) if isinstance(array, DeviceArray) else array, device=device
    )


def as_numpy(array: Any) -> Array:
    return array.detach().cpu().numpy() if isinstance(array, Tensor) else np.asarray(array)


def usable_device(name: str, local_rank: int | None = None) -> torch.device:
    """The torch device with a name. Unlike Stable-Baselines3, never the CPU in its place.

    Where the name leaves the GPU open, the workers of a machine take its GPUs in turn.
    """
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    try:
        if name == "cuda" and local_rank is not None and torch.cuda.is_available():
            torch.cuda.set_device(local_rank % torch.cuda.device_count())
        device = torch.device(name)
        torch.zeros(1, device=device).cpu()
    except (RuntimeError, AssertionError, ImportError) as error:
        cause = str(error).splitlines()[0]
        raise InvalidInput(f"The device {name!r} cannot be used: {cause:.200}") from None
    return device


class TensorFeaturizer:
    """A `Featurizer` for tensors. It works on their GPU if our kernels can, else on the host."""

    def __init__(self, ruleset: Ruleset) -> None:
        self._ruleset, self._on_host = ruleset, Featurizer(ruleset)
        self.situation_size = self._on_host.situation_size
        self.choice_size = self._on_host.choice_size

    def __call__(
        self, observations: Tensor, rows: Tensor, actions: Tensor
    ) -> tuple[Tensor, Tensor]:
        given = observations.contiguous(), rows.contiguous(), actions.contiguous()
        if gpu := gpu_for(observations.device):
            situations, choices = device_featurizer(self._ruleset, gpu)(*given)
        else:
            situations, choices = self._on_host(*map(as_numpy, given))
        return as_tensor(situations, observations.device), as_tensor(choices, observations.device)

    def situations(self, observations: Tensor, out: Tensor | None = None) -> Tensor:
        """The rows about the situations alone, in `out` if that is given."""
        seen = observations.contiguous()
        if gpu := gpu_for(seen.device):
            situations = device_featurizer(self._ruleset, gpu).situations(seen)
        else:
            in_place = out.numpy() if out is not None and out.is_cpu else None
            situations = self._on_host.situations(as_numpy(seen), in_place)
        found = as_tensor(situations, seen.device)
        return found if out is None else out.copy_(found)
