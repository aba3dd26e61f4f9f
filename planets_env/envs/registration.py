"""Entries in PettingZoo's and Gymnasium's registries."""

import gymnasium
import pettingzoo


def register_envs(game_id: str) -> None:
    """Offer a game as `planets/<id>` to `pettingzoo.make`, `gymnasium.make` and `make_vec`.

    Both libraries take a bare name for the latest version, where ours means version 0 for good.
    """
    env_id, kwargs = f"planets/{game_id}", {"name": game_id}
    for each in dict.fromkeys([env_id, env_id.removesuffix("-v0")]):
        pettingzoo.register("aec", each, "planets_env.envs.aec:PlanetsAEC", kwargs=kwargs)
        pettingzoo.register(
            "parallel", each, "planets_env.envs.parallel:PlanetsParallel", kwargs=kwargs
        )
    gymnasium.register(
        env_id,
        entry_point="planets_env.envs.single_seat:SingleSeatEnv",
        vector_entry_point="planets_env.envs.vector:SingleSeatVectorEnv",
        kwargs=kwargs,
        order_enforce=False,  # The env does so itself, and a wrapper would hide `action_masks`.
        disable_env_checker=True,
    )
    if not game_id.endswith("-v0"):  # Under a name of its own, it makes no version "out of date".
        gymnasium.spec(env_id).name = game_id.replace("-", "_")
