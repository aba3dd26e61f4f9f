"""Self-play PPO with TorchRL on the AEC env. One network plays every seat."""

import argparse

import torch
from tensordict.nn import TensorDictModule
from torchrl.collectors import Collector
from torchrl.envs import PettingZooWrapper
from torchrl.modules import MLP, MaskedCategorical, ProbabilisticActor
from torchrl.objectives import ClipPPOLoss
from torchrl.objectives.value import GAE

import planets_env as pe
from planets_agents import match
from planets_env.envs.wrappers import ScaledObservations

STEPS, EPOCHS, MINIBATCH = 1024, 4, 256
SEATS = "seats"  # The group of all agents. Its tensors have a row for each.
OBSERVATION = (SEATS, "observation", "observation")


class NetworkAgent:
    """The network as an agent that can enter a match."""

    name = "torchrl"

    def __init__(self, network):
        self.network = network

    @torch.no_grad()
    def act(self, view):
        logits = self.network(torch.tensor(view.ruleset.observation.scaled(view.observation)))
        return max(view.legal_actions(), key=logits.tolist().__getitem__)


def main(game, updates):
    torch.manual_seed(0)
    aec = ScaledObservations(pe.env(game, reward="points"))
    env = PettingZooWrapper(aec, use_mask=True, group_map={SEATS: aec.possible_agents}, seed=0)
    features, actions = aec.ruleset.observation.size, aec.ruleset.action_count
    network = MLP(features, actions, num_cells=[128, 128])
    actor = ProbabilisticActor(
        TensorDictModule(network, [OBSERVATION], [(SEATS, "logits")]),
        in_keys={"logits": (SEATS, "logits"), "mask": (SEATS, "action_mask")},
        out_keys=[env.action_key],
        distribution_class=MaskedCategorical,
        return_log_prob=True,
    )
    critic = TensorDictModule(
        MLP(features, 1, num_cells=[128, 128]), [OBSERVATION], [(SEATS, "value")]
    )

    estimates = {key: (SEATS, key) for key in ("value", "advantage", "value_target")}
    results = {key: (SEATS, key) for key in ("reward", "done", "terminated")}
    advantages = GAE(gamma=0.99, lmbda=0.95, value_network=critic)
    advantages.set_keys(**estimates, **results)
    ppo = ClipPPOLoss(actor, critic, entropy_coeff=0.01, reduction="none")
    ppo.set_keys(action=env.action_key, **estimates, **results)
    optimizer = torch.optim.Adam(ppo.parameters(), 1e-3)

    agent = NetworkAgent(network)
    print("Untrained:", match(game, [agent, "random"], games=200))
    collector = Collector(
        env,
        actor,
        frames_per_batch=STEPS,
        total_frames=STEPS * updates,
        auto_register_policy_transforms=False,
    )
    for update, steps in enumerate(collector, 1):
        with torch.no_grad():
            advantages(steps)
        for _ in range(EPOCHS):
            for rows in torch.randperm(STEPS).split(MINIBATCH):
                losses = ppo(steps[rows])
                # Every seat has a value at every step, but only the acting seat chose anything.
                acted = steps[SEATS, "mask"][rows]
                policy_loss = losses["loss_objective"] + losses["loss_entropy"]
                loss = policy_loss[acted].mean() + losses["loss_critic"].mean()
                optimizer.zero_grad()
                loss.backward()
                optimizer.step()
        print(f"update {update}: loss {loss.item():.4f}")
    collector.shutdown()
    print("Trained:", match(game, [agent, "random"], games=200))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--game", default="space_pirates")
    parser.add_argument("--updates", type=int, default=50)
    main(**vars(parser.parse_args()))
