"""What a model has learned, by the names that its class lists, and how that is saved."""

import os
from pathlib import Path
from typing import Any, ClassVar

from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.save_util import recursive_getattr
from torch import Tensor, nn, optim

from planets_env import InvalidInput
from planets_env.utils.files import atomic_path


class Saving(BaseAlgorithm):
    """The part of `SelfPlayAlgorithm` that reads its `shared_state` and `worker_state`."""

    shared_state: ClassVar[tuple[str, ...]]
    worker_state: ClassVar[tuple[str, ...]]

    def parts(self, names: tuple[str, ...], kind: Any = object) -> dict[str, Any]:
        """The attributes of a kind among these dotted names, but for those that are `None`."""
        found = {name: recursive_getattr(self, name) for name in names}
        return {name: x for name, x in found.items() if x is not None and isinstance(x, kind)}

    def save(self, path: Any, exclude: Any = None, include: Any = None) -> None:
        """Write a `.zip` as Stable-Baselines3 does, but never half of one."""
        if not isinstance(path, str | os.PathLike):
            super().save(path, exclude, include)
            return
        target = Path(path) if Path(path).suffix else Path(f"{os.fspath(path)}.zip")
        with atomic_path(target) as draft:
            super().save(draft, exclude, include)

    def _check_state_is_listed(self) -> None:
        """What is left out would silently learn nothing, or be lost on a resume."""
        listed = [*self.parts(self.shared_state).values(), *map(vars(self).get, self.worker_state)]
        networks = [part for part in listed if isinstance(part, nn.Module)]
        saved = {id(part) for part in listed} | {id(x) for net in networks for x in net.modules()}
        for name, part in vars(self).items():
            has_weights = isinstance(part, nn.Module) and part.state_dict()
            if (has_weights or isinstance(part, optim.Optimizer)) and id(part) not in saved:
                raise InvalidInput(f"{type(self).__name__}: add {name!r} to its shared_state.")

    def _get_torch_save_params(self) -> tuple[list[str], list[str]]:
        parts = self.parts(self.shared_state)
        with_state = [name for name, part in parts.items() if hasattr(part, "state_dict")]
        return with_state, list(self.parts(self.shared_state, Tensor))

    def _excluded_save_params(self) -> list[str]:
        derived = "workers", "distributed", "settings", "_high"
        return [*super()._excluded_save_params(), *derived, *self.worker_state]
