"""Two-player self-play with Tianshou's DQN on the AEC env. Its PPO would ignore the masks."""

import argparse

import numpy as np
import torch
from tianshou.algorithm import DQN
from tianshou.algorithm.modelfree.dqn import DiscreteQLearningPolicy
from tianshou.algorithm.optim import AdamOptimizerFactory
from tianshou.data import Collector, VectorReplayBuffer
from tianshou.env import DummyVectorEnv, PettingZooEnv
from tianshou.utils.net.common import Net
from tianshou.utils.torch_utils import policy_within_training_step

import planets_env as pe
from planets_agents import match
from planets_env.envs.wrappers import ScaledObservations

ENVS, STEPS, GRADIENT_STEPS, MINIBATCH = 16, 1024, 64, 128


class ZeroSum(PettingZooEnv):
    """Pays each step to the seat that played it: its own reward less its rival's."""

    def step(self, action):
        seat = self.agent_idx[self.env.agent_selection]
        seen, rewards, *rest = super().step(action)
        return seen, rewards[seat] - rewards[1 - seat], *rest


class NegamaxDQN(DQN):
    """The next observation is that of whoever acts next, and a rival's gain is the mover's loss."""

    def _target_q(self, buffer, indices):
        steps = buffer[indices]
        signs = np.where(steps.obs.agent_id == steps.obs_next.agent_id, 1.0, -1.0)
        return super()._target_q(buffer, indices) * torch.as_tensor(signs, dtype=torch.float32)


class NetworkAgent:
    """The network as an agent that can enter a match."""

    name = "tianshou"

    def __init__(self, network):
        self.network = network

    @torch.no_grad()
    def act(self, view):
        values, _ = self.network(view.ruleset.observation.scaled(view.observation)[None])
        return max(view.legal_actions(), key=values[0].tolist().__getitem__)


def main(game, updates):
    torch.manual_seed(0)
    np.random.seed(0)
    envs = DummyVectorEnv(
        [lambda: ZeroSum(ScaledObservations(pe.env(game, reward="points")))] * ENVS
    )
    envs.seed(0)
    ruleset = pe.ruleset(game)
    network = Net(
        state_shape=ruleset.observation.size,
        action_shape=ruleset.action_count,
        hidden_sizes=[128, 128],
    )
    policy = DiscreteQLearningPolicy(
        model=network, action_space=envs.action_space[0], eps_training=0.2
    )
    dqn = NegamaxDQN(
        policy=policy, optim=AdamOptimizerFactory(lr=1e-3), gamma=0.9, target_update_freq=200
    )
    buffer = VectorReplayBuffer(50_000, ENVS)
    collector = Collector(dqn, envs, buffer, exploration_noise=True)
    collector.reset()
    agent = NetworkAgent(network)
    print("Untrained:", match(game, [agent, "random"], games=200))
    with policy_within_training_step(policy):
        for update in range(1, updates + 1):
            collector.collect(n_step=STEPS)
            losses = [dqn.update(buffer, MINIBATCH).loss for _ in range(GRADIENT_STEPS)]
            print(f"update {update}: loss {np.mean(losses):.4f}")
    print("Trained:", match(game, [agent, "random"], games=200))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--game", default="space_pirates")
    parser.add_argument("--updates", type=int, default=50)
    main(**vars(parser.parse_args()))
