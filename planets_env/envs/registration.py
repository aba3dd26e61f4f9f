"""Entries in PettingZoo's and Gymnasium's registries."""

import gymnasium
import pettingzoo


def register_envs(game_id: str) -> None:
    """Offer a game as `planets/<id>` to `pettingzoo.make`, `gymnasium.make` and `make_vec`."""
    env_id, kwargs = f"planets/{game_id}", {"name": game_id}
    pettingzoo.register("aec", env_id, "planets_env.envs.aec:PlanetsAEC", kwargs=kwargs)
    pettingzoo.register(
        "parallel", env_id, "planets_env.envs.parallel:PlanetsParallel", kwargs=kwargs
    )
    gymnasium.register(
        env_id,
        entry_point="planets_env.envs.single_seat:SingleSeatEnv",
        vector_entry_point="planets_env.envs.vector:SingleSeatVectorEnv",
        kwargs=kwargs,
        order_enforce=False,  # The env does so itself, and a wrapper would hide `action_masks`.
        disable_env_checker=True,
    )
