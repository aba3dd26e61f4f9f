"""PPO with RLlib on the Gymnasium env, with previews and against the ladder."""

import argparse
import json
import os

import gymnasium
import numpy as np
import ray
import torch
from ray.rllib.algorithms.ppo import PPOConfig
from ray.rllib.core.rl_module import RLModuleSpec
from ray.rllib.examples.rl_modules.classes.action_masking_rlm import ActionMaskingTorchRLModule
from ray.tune import register_env

import planets_env as pe
from planets_agents import match

ENVS, STEPS, MINIBATCH = 64, 4096, 256


class WithMask(gymnasium.ObservationWrapper):
    """The observation as RLlib's masking module reads it."""

    def __init__(self, env):
        super().__init__(env)
        mask = gymnasium.spaces.Box(0, 1, (int(env.action_space.n),), np.float32)
        self.observation_space = gymnasium.spaces.Dict(
            observations=env.observation_space, action_mask=mask
        )

    def observation(self, observation):
        mask = self.env.action_masks().astype(np.float32)
        return {"observations": observation, "action_mask": mask}


class NetworkAgent:
    """The policy as an agent that can enter a match."""

    name = "rllib"

    def __init__(self, module):
        self.module = module

    def act(self, view):
        seen = {
            "observations": torch.tensor(view.ruleset.observation.scaled(view.observation)[None]),
            "action_mask": torch.tensor(view.action_mask[None], dtype=torch.float32),
        }
        return int(self.module.forward_inference({"obs": seen})["action_dist_inputs"].argmax())


def main(game, rules, opponents, updates, games):
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    ray.init(address="local", num_cpus=1, include_dashboard=False)
    rules = {"observe_previews": True, **rules}
    register_env(
        "planets",
        lambda _: WithMask(pe.gym_env(game, opponents=opponents, reward="points", **rules)),
    )
    network = {"fcnet_hiddens": [128], "fcnet_activation": "relu", "vf_share_layers": False}
    algorithm = (
        PPOConfig()
        .environment("planets", disable_env_checking=True)  # The check plays masked actions.
        .env_runners(num_env_runners=0, num_envs_per_env_runner=ENVS)
        .rl_module(rl_module_spec=RLModuleSpec(ActionMaskingTorchRLModule, model_config=network))
        .training(train_batch_size_per_learner=STEPS, minibatch_size=MINIBATCH, num_epochs=2)
        .training(lr=[[0, 3e-3], [STEPS * updates, 0]], gamma=0.96, lambda_=0.7, grad_clip=0.5)
        .training(entropy_coeff=0.01, clip_param=0.2, use_kl_loss=False)
        .debugging(seed=0)
        .build_algo()
    )
    rivals = ["greedy"] * (pe.ruleset(game, **rules).players - 1)
    lineup = [NetworkAgent(algorithm.get_module()), *rivals]
    print("Untrained:", match(game, lineup, games, **rules))
    for update in range(1, updates + 1):
        loss = algorithm.train()["learners"]["default_policy"]["total_loss"]
        print(f"update {update}: loss {loss:.4f}")
    print("Trained:", match(game, lineup, games, **rules))
    algorithm.stop()
    ray.shutdown()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--game", default="mission_planets")
    parser.add_argument("--rules", type=json.loads, default={}, help="options, as JSON")
    parser.add_argument("--opponents", default="ladder")
    parser.add_argument("--updates", type=int, default=100)
    parser.add_argument("--games", type=int, default=200, help="against greedy, before and after")
    main(**vars(parser.parse_args()))
