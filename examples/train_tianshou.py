"""PPO with Tianshou on the Gymnasium env, with previews and against the ladder."""

import argparse
import json

import gymnasium
import numpy as np
import torch
from tianshou.algorithm import PPO
from tianshou.algorithm.modelfree.reinforce import ProbabilisticActorPolicy
from tianshou.algorithm.optim import AdamOptimizerFactory, LRSchedulerFactoryLinear
from tianshou.data import Collector, VectorReplayBuffer
from tianshou.env import DummyVectorEnv
from tianshou.utils.torch_utils import policy_within_training_step
from torch import nn

import planets_env as pe
from planets_agents import match

ENVS, STEPS, MINIBATCH = 64, 4096, 256


class WithMask(gymnasium.ObservationWrapper):
    """Tianshou's PPO ignores masks, so the actor gets them as part of its input."""

    def __init__(self, env):
        super().__init__(env)
        mask = gymnasium.spaces.MultiBinary(int(env.action_space.n))
        self.observation_space = gymnasium.spaces.Dict(seen=env.observation_space, mask=mask)

    def observation(self, observation):
        return {"seen": observation, "mask": self.env.action_masks()}


class Actor(nn.Sequential):
    """With `act` it is also an agent that can enter a match."""

    name = "tianshou"

    def forward(self, obs, state=None, info=None):
        logits = super().forward(torch.as_tensor(obs["seen"]))
        return logits.masked_fill(~torch.as_tensor(obs["mask"]), -1e8), state

    @torch.no_grad()
    def act(self, view):
        seen = view.ruleset.observation.scaled(view.observation)
        return int(self({"seen": seen, "mask": view.action_mask > 0})[0].argmax())


class Critic(nn.Sequential):
    def forward(self, obs):
        return super().forward(torch.as_tensor(obs["seen"]))


def main(game, rules, opponents, updates, games):
    torch.manual_seed(0)
    np.random.seed(0)
    rules = {"observe_previews": True, **rules}
    ruleset = pe.ruleset(game, **rules)
    envs = DummyVectorEnv(
        [lambda: WithMask(pe.gym_env(game, opponents=opponents, reward="points", **rules))] * ENVS
    )
    envs.seed(0)
    features = ruleset.observation.size
    actor = Actor(nn.Linear(features, 128), nn.ReLU(), nn.Linear(128, ruleset.action_count))
    policy = ProbabilisticActorPolicy(
        actor=actor,
        dist_fn=lambda logits: torch.distributions.Categorical(logits=logits, validate_args=False),
        action_space=envs.action_space[0],
        action_scaling=False,
    )
    ppo = PPO(
        policy=policy,
        critic=Critic(nn.Linear(features, 64), nn.ReLU(), nn.Linear(64, 1)),
        optim=AdamOptimizerFactory(lr=3e-3).with_lr_scheduler_factory(
            LRSchedulerFactoryLinear(updates, STEPS, STEPS)
        ),
        gamma=0.96,
        gae_lambda=0.7,
        max_grad_norm=0.5,
    )
    collector = Collector(ppo, envs, VectorReplayBuffer(STEPS, ENVS))
    collector.reset()

    lineup = [actor] + ["greedy"] * (ruleset.players - 1)
    print("Untrained:", match(game, lineup, games, **rules))
    with policy_within_training_step(policy):
        for update in range(1, updates + 1):
            collector.collect(n_step=STEPS)
            loss = ppo.update(collector.buffer, MINIBATCH, repeat=1).loss.mean
            collector.reset_buffer(keep_statistics=True)
            print(f"update {update}: loss {loss:.4f}")
    print("Trained:", match(game, lineup, games, **rules))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--game", default="mission_planets")
    parser.add_argument("--rules", type=json.loads, default={}, help="options, as JSON")
    parser.add_argument("--opponents", default="ladder")
    parser.add_argument("--updates", type=int, default=100)
    parser.add_argument("--games", type=int, default=200, help="against greedy, before and after")
    main(**vars(parser.parse_args()))
