"""What a `VecEnv` answers when its slots are rows of one batch, and not envs of their own."""

from typing import Any

from gymnasium import Wrapper
from stable_baselines3.common.vec_env.base_vec_env import VecEnv, VecEnvIndices

from planets_env import InvalidInput
from planets_env.kit import Array


class SharedSlots(VecEnv):
    """The slots share the env's attributes."""

    def action_masks(self) -> Array:
        """Which actions are legal in each game."""
        raise NotImplementedError

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        value = getattr(self, attr_name)
        return [value for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        """Add an attribute of your own. The env's follow from its arguments, and are refused."""
        self._check_all(indices)
        added = vars(self).setdefault("_added_attributes", set())
        if hasattr(self, attr_name) and attr_name not in added:
            raise InvalidInput(f"{attr_name} cannot be changed in a running env. Make a new one.")
        added.add(attr_name)
        setattr(self, attr_name, value)

    def _check_all(self, indices: VecEnvIndices) -> None:
        if set(self._get_indices(indices)) != set(range(self.num_envs)):
            raise InvalidInput("The slots share their attributes, so set one for all of them.")

    def env_method(
        self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any
    ) -> Any:
        """Answer `action_masks`, with one array, and `get_wrapper_attr`."""
        if method_name == "action_masks":
            masks = self.action_masks()
            return masks if indices is None else masks[self._get_indices(indices)]
        if method_name == "get_wrapper_attr":
            return self.get_attr(args[0] if args else kwargs["name"], indices)
        raise AttributeError(
            f"The slots of a {type(self).__name__} have no method {method_name!r}."
        )

    def _get_indices(self, indices: VecEnvIndices) -> list[int]:
        slots = range(self.num_envs)
        return [slots[index] for index in super()._get_indices(indices)]

    def env_is_wrapped(
        self, wrapper_class: type[Wrapper[Any, Any, Any, Any]], indices: VecEnvIndices = None
    ) -> list[bool]:
        return [False for _ in self._get_indices(indices)]
