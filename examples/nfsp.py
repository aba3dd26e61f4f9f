"""Neural fictitious self-play (Heinrich and Silver, 2016), as an algorithm of your own.

    cd examples && planets-train kuhn_poker --algorithm nfsp:NFSP --steps 2000000 --out ../runs/nfsp

Each seat has two policies. A best response learns by Q-learning, and the average policy imitates
all past best responses. The average approaches an equilibrium, and is the agent.

The paper's Q-learning replays a buffer. Here many games run side by side, so each rollout is
varied enough to be learned from once, with targets from the network that played it.
"""

import torch
from pydantic import Field
from torch import nn
from torch.nn.functional import mse_loss

from planets_training import Collected, SeatRollout, SelfPlayAlgorithm, Settings


class NfspSettings(Settings):
    n_steps: int = Field(4, ge=1)
    batch_size: int = Field(512, ge=2)
    final_learning_rate: float | None = Field(1e-4, ge=0)
    anticipation: float = Field(0.2, gt=0, le=1)
    """The share of games in which a seat plays its best response: the paper's eta."""
    epsilon: float = Field(0.06, ge=0, le=1)
    final_epsilon: float | None = Field(0.0, ge=0, le=1)
    reservoir_size: int = Field(200_000, ge=1)
    q_width: int = Field(64, ge=1)


class Reservoir(nn.Module):
    """A uniform sample of all rows that it was given. As a module, it has a `state_dict`."""

    def __init__(self, size, cells, actions):
        super().__init__()
        self.register_buffer("observations", torch.zeros(size, cells, dtype=torch.int8))
        self.register_buffer("masks", torch.ones(size, actions, dtype=torch.bool))
        self.register_buffer("actions", torch.zeros(size, dtype=torch.long))
        self.register_buffer("seen", torch.tensor(0))

    def add(self, observations, masks, actions):
        size = len(self.actions)
        numbers = self.seen + torch.arange(len(actions))
        drawn = (torch.rand_like(numbers, dtype=torch.float) * (numbers + 1)).long()
        places = torch.where(numbers < size, numbers, drawn)
        kept = places < size
        self.observations[places[kept]] = observations[kept]
        self.masks[places[kept]] = masks[kept]
        self.actions[places[kept]] = actions[kept]
        self.seen += len(actions)

    def sample(self, count):
        filled = min(int(self.seen), len(self.actions))
        rows = torch.randint(max(filled, 1), (count,))
        return self.observations[rows], self.masks[rows], self.actions[rows]


class NFSP(SelfPlayAlgorithm):
    """`self.policy` is the average policy, so the base class knows how to make an agent of it."""

    Settings = NfspSettings
    shared_state = ("policy", "policy.optimizer", "q_network", "q_optimizer")
    worker_state = ("reservoir", "responding")
    runs_on_gpu = False

    def build(self):
        cells, actions = self.ruleset.observation.size, self.ruleset.action_count
        width = self.settings.q_width
        layers = nn.Linear(cells, width), nn.ReLU(), nn.Linear(width, actions)
        self.q_network = nn.Sequential(*layers)
        self.q_optimizer = self.make_optimizer(self.q_network)
        self.reservoir = Reservoir(self.settings.reservoir_size, cells, actions)

    def make_rollout(self):
        self.responding = torch.zeros(self.n_envs, self.most_players, dtype=torch.bool)
        # With lambda 0 and the best action's value as a decision's, returns are Q-learning's.
        return SeatRollout(self.settings.n_steps, self.most_players, gamma=1.0, gae_lambda=0.0)

    def q_values(self, observations, masks):
        return self.q_network(self.scaled(observations)).masked_fill(~masks, -torch.inf)

    def collect(self):
        observations, masks = self.observations(), self.action_masks()
        seats, learning = self.tensor(self.env.batch.to_act).clone(), self.tensor(self.env.learning)
        responding = self.responding.gather(1, seats[:, None]).squeeze(1)

        values, best = self.q_values(observations, masks).max(dim=1)
        exploring = torch.rand_like(values) < self.settings.epsilon
        response = torch.where(exploring, masks.float().multinomial(1).squeeze(1), best)
        average = self.policy.get_distribution(self.scaled(observations), masks)
        actions = torch.where(responding, response, average.sample())
        step = self.env.play(actions.numpy())

        imitated = responding & learning
        self.reservoir.add(observations[imitated], masks[imitated], actions[imitated])
        ended = self.tensor(step.terminated | step.truncated)
        kept = {"observations": observations, "masks": masks, "actions": actions}
        rewards = self.tensor(step.rewards)
        self.rollout_buffer.add(seats, values, rewards, ended, learning=learning, **kept)
        draws = torch.rand_like(self.responding[ended], dtype=torch.float)
        self.responding[ended] = draws < self.settings.anticipation
        return Collected(step, lambda: (values, average.log_prob(actions)))

    def finish_rollout(self):
        masks = self.tensor(self.env.batch.masks).bool()
        values = self.q_values(self.observations(), masks).amax(dim=1)
        self.rollout_buffer.finish(self.tensor(self.env.batch.to_act), values)

    def loss(self, batch):
        q_values = self.q_values(batch["observations"], batch["masks"])
        taken = q_values.gather(1, batch["actions"][:, None]).squeeze(1)
        q_loss = mse_loss(taken, batch["returns"])

        observations, masks, actions = self.reservoir.sample(len(taken))
        _, log_probs, _ = self.policy.evaluate_actions(self.scaled(observations), actions, masks)
        average_loss = -log_probs.mean()
        return {"loss": q_loss + average_loss, "q_loss": q_loss, "average_loss": average_loss}
