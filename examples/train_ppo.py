"""Masked PPO in one file, on the vector env, against the greedy bot. It needs only torch."""

import argparse

import numpy as np
import torch
from torch import nn
from torch.distributions import Categorical

import planets_env as pe
from planets_agents import match

ENVS, STEPS, EPOCHS, MINIBATCH = 128, 32, 3, 512
GAMMA, LAMBDA, CLIP, ENTROPY, LEARNING_RATE = 0.99, 0.95, 0.2, 0.01, 1e-3


class Network(nn.Module):
    """The policy and the value. With `act` it is also an agent that can enter a match."""

    name = "ppo"

    def __init__(self, features, actions):
        super().__init__()
        self.body = nn.Sequential(
            nn.Linear(features, 128), nn.ReLU(), nn.Linear(128, 128), nn.ReLU()
        )
        self.policy, self.value = nn.Linear(128, actions), nn.Linear(128, 1)

    def forward(self, observations, masks):
        hidden = self.body(observations)
        logits = self.policy(hidden).masked_fill(~masks, -1e9)
        return Categorical(logits=logits, validate_args=False), self.value(hidden).squeeze(-1)

    def values(self, observations):
        return self.value(self.body(torch.as_tensor(observations))).squeeze(-1)

    @torch.no_grad()
    def act(self, view):
        observation = torch.tensor(view.ruleset.observation.scaled(view.observation))
        choices, _ = self(observation, torch.tensor(view.action_mask, dtype=torch.bool))
        return int(choices.mode)


@torch.no_grad()
def collect(envs, network, observations):
    """Play some steps. Return them as flat tensors with their advantages, and where play stands."""
    steps, outcomes = [], []
    for _ in range(STEPS):
        seen, masks = torch.as_tensor(observations), torch.as_tensor(envs.action_masks())
        choices, values = network(seen, masks)
        actions = choices.sample()
        observations, rewards, terminated, truncated, info = envs.step(actions.numpy())
        rewards = torch.as_tensor(rewards)
        if truncated.any():  # A game that was cut off is no loss: it is worth its last position.
            rewards[truncated] += GAMMA * network.values(np.stack(info["final_obs"][truncated]))
        steps.append((seen, masks, actions, choices.log_prob(actions), values))
        outcomes.append((rewards, torch.as_tensor(~(terminated | truncated)), values))

    advantages, advantage, later = [], 0.0, network.values(observations)
    for rewards, going, values in reversed(outcomes):
        advantage = rewards + GAMMA * going * (later + LAMBDA * advantage) - values
        advantages.insert(0, advantage)
        later = values
    return [*map(torch.cat, zip(*steps, strict=True)), torch.cat(advantages)], observations


def learn(network, optimizer, rollout):
    for _ in range(EPOCHS):
        for rows in torch.randperm(ENVS * STEPS).split(MINIBATCH):
            seen, masks, actions, old_log_probs, old_values, gains = (
                part[rows] for part in rollout
            )
            choices, values = network(seen, masks)
            ratios = (choices.log_prob(actions) - old_log_probs).exp()
            scaled = (gains - gains.mean()) / (gains.std() + 1e-8)
            objective = torch.min(ratios * scaled, ratios.clamp(1 - CLIP, 1 + CLIP) * scaled)
            value_error = (old_values + gains - values).square()
            loss = (0.5 * value_error - objective - ENTROPY * choices.entropy()).mean()
            optimizer.zero_grad()
            loss.backward()
            nn.utils.clip_grad_norm_(network.parameters(), 0.5)
            optimizer.step()
    return loss.item()


def main(game, updates):
    torch.manual_seed(0)
    envs = pe.vector_env(game, ENVS, opponents="greedy", reward="points")
    network = Network(envs.single_observation_space.shape[0], envs.single_action_space.n)
    optimizer = torch.optim.Adam(network.parameters(), LEARNING_RATE)
    print("Untrained:", match(game, [network, "random"], games=200))
    observations, _ = envs.reset(seed=0)
    for update in range(1, updates + 1):
        rollout, observations = collect(envs, network, observations)
        print(f"update {update}: loss {learn(network, optimizer, rollout):.4f}")
    print("Trained:", match(game, [network, "random"], games=200))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--game", default="space_pirates")
    parser.add_argument("--updates", type=int, default=100)
    main(**vars(parser.parse_args()))
