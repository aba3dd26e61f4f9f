"""Where games and features live. With the model on a GPU, they are there too.

What is wide stays on the device: states, observations, masks, features and rollouts. A few numbers
a game, such as its seat, action and rewards, go through the host, where callbacks read them.
"""

import logging
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple, TypeVar

import numpy as np
import torch
from torch import Tensor
from torch.utils.dlpack import from_dlpack

from planets_agents.policies.on_device import device_featurizer
from planets_env import DeviceArray, PlanetsError, Ruleset
from planets_env.kit import Array, Device, find_device

Method = TypeVar("Method", bound=Callable[..., Any])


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


class TensorDescriber(NamedTuple):
    """A `Featurizer` for tensors on a GPU. torch lends only those of its current one."""

    ruleset: Ruleset
    gpu: Device

    def __call__(self, observations: Tensor, rows: Any, actions: Any) -> tuple[Any, Any]:
        with torch.cuda.device_of(observations):  # type: ignore[no-untyped-call]
            return device_featurizer(*self)(observations.contiguous(), rows, actions)

    def situations(self, observations: Tensor) -> Any:
        return self(observations, (), ())[0]


def as_numpy(array: Any) -> Array:
    return array.detach().cpu().numpy() if isinstance(array, Tensor) else np.asarray(array)


def takes_tensors(score: Method) -> Method:
    """Mark a policy's `score` as one whose `rows` and `actions` may be tensors on its device."""
    score.__dict__["takes_tensors"] = True
    return score
