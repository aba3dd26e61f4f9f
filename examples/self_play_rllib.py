"""Self-play PPO with RLlib on the AEC env. One masked policy plays every seat."""

import argparse
import os

import ray
import torch
from ray.rllib.algorithms.ppo import PPOConfig
from ray.rllib.core.rl_module import RLModuleSpec
from ray.rllib.env.wrappers.pettingzoo_env import PettingZooEnv
from ray.rllib.examples.rl_modules.classes.action_masking_rlm import ActionMaskingTorchRLModule
from ray.tune import register_env

import planets_env as pe
from planets_agents import match
from planets_env.envs.wrappers import RLlibObservations

POLICY = "all_seats"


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


def main(game, updates):
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    ray.init(address="local", num_cpus=1, include_dashboard=False)
    register_env(
        "planets", lambda _: PettingZooEnv(RLlibObservations(pe.env(game, reward="points")))
    )
    module = RLModuleSpec(ActionMaskingTorchRLModule, model_config={"fcnet_hiddens": [128, 128]})
    algorithm = (
        PPOConfig()
        .environment("planets", disable_env_checking=True)  # The check plays masked actions.
        .env_runners(num_env_runners=0)
        .multi_agent(policies=[POLICY], policy_mapping_fn=lambda *_, **__: POLICY)
        .rl_module(rl_module_spec=module)
        .training(train_batch_size_per_learner=1024, minibatch_size=256, num_epochs=4)
        .training(lr=1e-3, lambda_=0.95, entropy_coeff=0.01)
        .debugging(seed=0)
        .build_algo()
    )
    agent = NetworkAgent(algorithm.get_module(POLICY))
    print("Untrained:", match(game, [agent, "random"], games=200))
    for update in range(1, updates + 1):
        loss = algorithm.train()["learners"][POLICY]["total_loss"]
        print(f"update {update}: loss {loss:.4f}")
    print("Trained:", match(game, [agent, "random"], games=200))
    algorithm.stop()
    ray.shutdown()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--game", default="space_pirates")
    parser.add_argument("--updates", type=int, default=50)
    main(**vars(parser.parse_args()))
