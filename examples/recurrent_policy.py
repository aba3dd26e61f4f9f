"""A masked recurrent policy that learns from history, by actor-critic self-play.

It never sees an observation: only its legal moves, and the events since it last chose. So to fly
where treasure is left, it must remember which planets have been emptied. Rewards alone teach that
slowly, so in training the memory is also asked where the treasures are. It needs torch.
"""

import argparse

import numpy as np
import torch
from torch import nn
from torch.distributions import Categorical
from torch.nn.functional import binary_cross_entropy_with_logits

import planets_env as pe
from planets_agents import match

GAME, RULES, SEATS = "space_pirates", {"board": "small"}, 2
HISTORY, DETAILS = 32, 32  # The most events a decision, and the values that a detail may have.
SELF_PLAY_GAMES, MOVES, HIDDEN = 64, 20, 64
GAMMA, ENTROPY, LEARNING_RATE = 0.6, 0.01, 8e-3


class Network(nn.Module):
    """Folds the latest events into a seat's memory, and chooses from that."""

    def __init__(self, ruleset):
        super().__init__()
        tokens = (max(ruleset.event_kinds) + 1) * DETAILS * SEATS
        self.events = nn.EmbeddingBag(tokens, HIDDEN, mode="sum", padding_idx=0)
        self.cell = nn.GRUCell(HIDDEN, HIDDEN)
        self.policy, self.value = nn.Linear(HIDDEN, ruleset.action_count), nn.Linear(HIDDEN, 1)
        self.treasures = nn.Linear(HIDDEN, ruleset.observation.fields["treasure"].length)
        with torch.no_grad():  # Begin with faint events, and a gate that is slow to forget.
            self.events.weight *= 0.3
            self.cell.bias_hh[HIDDEN : 2 * HIDDEN] = 2

    def forward(self, memory, history, seats, masks):
        # One token an event: its kind, its first detail, and whose it is as this seat sees it.
        kind, seat, detail = (history[..., column].astype(np.int64) for column in range(3))
        tokens = (kind * DETAILS + detail) * SEATS + (seat - seats[:, None]) % SEATS
        memory = self.cell(self.events(torch.tensor(tokens * (kind > 0))), memory)
        logits = self.policy(memory).masked_fill(torch.tensor(masks == 0), -1e9)
        return logits, self.value(memory).squeeze(1), memory


def self_play_loss(network, games):
    """Play the first moves of new games. Gradients flow back through each seat's memory."""
    slots, memory, steps = np.arange(len(games)), torch.zeros(len(games), SEATS, HIDDEN), []
    for _ in range(MOVES):
        running, seats = torch.tensor(~games.done), games.to_act.clip(0)
        logits, values, after = network(memory[slots, seats], games.history, seats, games.masks)
        memory[slots, seats] = after
        truth = torch.tensor(games.observations[:, games.observation_layout["treasure"]]).float()
        doubt = binary_cross_entropy_with_logits(network.treasures(after), truth, reduction="none")
        choices = Categorical(logits=logits, validate_args=False)
        actions = choices.sample()
        games.step(actions.numpy())  # Finished games ignore theirs.
        rewards, side_loss = torch.tensor(games.rewards), doubt.sum(1) - ENTROPY * choices.entropy()
        steps.append((running, seats, rewards, values, choices.log_prob(actions), side_loss))

    returns, losses = 0, []
    for running, seats, rewards, values, log_probs, side_loss in reversed(steps):
        returns = rewards + GAMMA * returns  # For both seats, whichever moved.
        advantage = returns[slots, seats] - values
        loss = 0.5 * advantage.square() - advantage.detach() * log_probs + side_loss
        losses.append(loss[running])
    return torch.cat(losses).mean()


def train(network, updates):
    games = pe.Batch(
        GAME, SELF_PLAY_GAMES, reward="points", auto_reset=False, history=HISTORY, **RULES
    )
    optimizer = torch.optim.Adam(network.parameters(), LEARNING_RATE)
    for update in range(1, updates + 1):
        games.reset(seed=update)
        loss = self_play_loss(network, games)
        optimizer.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimizer.step()
        if update % 100 == 0 or update == updates:
            print(f"update {update}: loss {loss:.4f}")


class Remembering:
    """The network as an agent. One instance keeps a memory for each seat of each game."""

    history_rows = HISTORY

    def __init__(self, network):
        self.network, self.memory = network, torch.zeros(0, SEATS, HIDDEN)

    def recall(self, steps):
        """Each row's memory, which is blank at a seat's first decision in a game."""
        return self.memory[steps.slots, steps.seats] * torch.tensor(~steps.starts[:, None])

    @torch.no_grad()
    def act_recurrent(self, steps):
        if (missing := steps.slot_count - len(self.memory)) > 0:
            self.memory = torch.cat([self.memory, torch.zeros(missing, SEATS, HIDDEN)])
        logits, _, after = self.network(self.recall(steps), steps.history, steps.seats, steps.masks)
        self.memory[steps.slots, steps.seats] = after
        return logits.argmax(dim=1).numpy()


class Forgetful(Remembering):
    """The same network, with a blank memory at every decision."""

    def recall(self, steps):
        return torch.zeros(len(steps), HIDDEN)


def main(updates, games):
    torch.manual_seed(0)
    network = Network(pe.ruleset(GAME, **RULES))
    agent = Remembering(network)
    print("Untrained:", match(GAME, [agent, "random"], games, **RULES))
    train(network, updates)
    print("Trained:", match(GAME, [agent, "random"], games, **RULES))
    print(
        "Against itself without memory:", match(GAME, [agent, Forgetful(network)], games, **RULES)
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--updates", type=int, default=400)
    parser.add_argument("--games", type=int, default=2000, help="in each match")
    main(**vars(parser.parse_args()))
