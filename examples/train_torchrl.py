"""PPO with TorchRL on the vector env, with previews and against the ladder."""

import argparse
import json

import torch
from gymnasium.vector import AutoresetMode
from tensordict import TensorDict
from tensordict.nn import TensorDictModule
from torchrl.collectors import Collector
from torchrl.data import Binary, Categorical, Composite, Unbounded
from torchrl.envs import EnvBase
from torchrl.modules import MLP, MaskedCategorical, ProbabilisticActor, ValueOperator
from torchrl.objectives import ClipPPOLoss
from torchrl.objectives.value import GAE

import planets_env as pe
from planets_agents import match

ENVS, STEPS, MINIBATCH = 512, 8192, 512


class PlanetsEnv(EnvBase):
    """A `vector_env` as one batched env. TorchRL says which of its games to restart."""

    def __init__(self, game, **settings):
        super().__init__(batch_size=[ENVS])
        self.games = pe.vector_env(game, ENVS, autoreset_mode=AutoresetMode.DISABLED, **settings)
        actions = int(self.games.single_action_space.n)
        self.observation_spec = Composite(
            observation=Unbounded(self.games.observation_space.shape),
            mask=Binary(shape=(ENVS, actions), dtype=torch.bool),
            shape=[ENVS],
        )
        self.action_spec = Categorical(actions, shape=[ENVS])
        self.reward_spec = Unbounded((ENVS, 1))

    def _set_seed(self, seed):
        self.games.reset(seed=seed)

    def _reset(self, tensordict):
        ended = None if tensordict is None else tensordict.get("_reset", None)
        options = None if ended is None else {"reset_mask": ended[:, 0].numpy()}
        return self._seen(self.games.reset(options=options)[0])

    def _step(self, tensordict):
        observations, rewards, won, cut, _ = self.games.step(tensordict["action"].numpy())
        results = {"reward": rewards, "terminated": won, "done": won | cut}
        return self._seen(observations).update({k: v[:, None] for k, v in results.items()})

    def _seen(self, observations):
        return TensorDict({"observation": observations, "mask": self.games.action_masks()}, [ENVS])


class NetworkAgent:
    """The network as an agent that can enter a match."""

    name = "torchrl"

    def __init__(self, network):
        self.network = network

    @torch.no_grad()
    def act(self, view):
        logits = self.network(torch.tensor(view.ruleset.observation.scaled(view.observation)))
        return max(view.legal_actions(), key=logits.tolist().__getitem__)


def main(game, rules, opponents, updates, games):
    torch.manual_seed(0)
    rules = {"observe_previews": True, **rules}
    ruleset = pe.ruleset(game, **rules)
    env = PlanetsEnv(game, opponents=opponents, reward="points", **rules)
    env.set_seed(0)
    features, relu = ruleset.observation.size, torch.nn.ReLU
    network = MLP(features, ruleset.action_count, num_cells=[128], activation_class=relu)
    actor = ProbabilisticActor(
        TensorDictModule(network, ["observation"], ["logits"]),
        in_keys=["logits", "mask"],
        distribution_class=MaskedCategorical,
        return_log_prob=True,
    )
    critic = ValueOperator(MLP(features, 1, num_cells=[64], activation_class=relu))
    advantages = GAE(gamma=0.96, lmbda=0.7, value_network=critic)
    ppo = ClipPPOLoss(actor, critic, entropy_coeff=0.01, normalize_advantage=True)
    optimizer = torch.optim.AdamW(ppo.parameters(), 4e-3, weight_decay=0.1)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0, updates)

    lineup = [NetworkAgent(network)] + ["greedy"] * (ruleset.players - 1)
    print("Untrained:", match(game, lineup, games, **rules))
    collector = Collector(
        env,
        actor,
        frames_per_batch=STEPS,
        total_frames=STEPS * updates,
        auto_register_policy_transforms=False,
    )
    for update, rollout in enumerate(collector, 1):
        with torch.no_grad():
            steps = advantages(rollout).exclude("next").reshape(-1)
        for rows in torch.randperm(STEPS).split(MINIBATCH):
            losses = ppo(steps[rows])
            loss = losses["loss_objective"] + losses["loss_entropy"] + losses["loss_critic"]
            optimizer.zero_grad()
            loss.backward()
            torch.nn.utils.clip_grad_norm_(ppo.parameters(), 0.5)
            optimizer.step()
        schedule.step()
        print(f"update {update}: loss {loss.item():.4f}")
    collector.shutdown()
    print("Trained:", match(game, lineup, games, **rules))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--game", default="mission_planets")
    parser.add_argument("--rules", type=json.loads, default={}, help="options, as JSON")
    parser.add_argument("--opponents", default="ladder")
    parser.add_argument("--updates", type=int, default=100)
    parser.add_argument("--games", type=int, default=200, help="against greedy, before and after")
    main(**vars(parser.parse_args()))
