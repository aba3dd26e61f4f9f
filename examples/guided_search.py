"""A batched search guided by a policy and value network, which learns from that search.

For each of many decisions at once, the policy names the moves worth trying. Each is tried in a few
games that fit what the seat knows, the policy plays on a little, and the value judges where that
leads. As in AlphaZero, the network then learns to foresee what the search found. It needs torch.
"""

import argparse

import numpy as np
import torch
from torch import nn

import planets_env as pe
from planets_agents import match
from planets_agents.seeded import CompiledAgent
from planets_env.kit import derive_each

GAME = "space_pirates"  # For two players, so one seat's gain is the other's loss.
CANDIDATES, SAMPLES, DEPTH = 4, 4, 2
TEMPERATURE = 0.03  # How great a gain in value makes a move e times as likely.
SELF_PLAY_GAMES, HIDDEN, LEARNING_RATE = 256, 64, 2e-3


class Network(nn.Module):
    """The policy's logits, and the reward that the seat to act may expect."""

    def __init__(self, ruleset):
        super().__init__()
        self.body = nn.Sequential(nn.Linear(ruleset.observation.size, HIDDEN), nn.ReLU())
        self.policy, self.value = nn.Linear(HIDDEN, ruleset.action_count), nn.Linear(HIDDEN, 1)

    def forward(self, games):
        hidden = self.body(torch.tensor(games.observations).float().log1p())
        logits = self.policy(hidden).masked_fill(torch.tensor(games.masks == 0), -1e9)
        return logits, self.value(hidden).squeeze(1).tanh()


@torch.no_grad()
def search(network, views, seeds):
    """The value of each action for the seat to act, or -inf for one that was not tried.

    Views hold no hidden card and no future die, so this search cannot cheat.
    """
    roots = views.sample(seeds)
    likeliest = network(roots)[0].topk(CANDIDATES).indices.numpy()
    rows, ranks = np.nonzero(np.take_along_axis(roots.masks, likeliest, axis=1))
    actions = likeliest[rows, ranks]

    # One batch holds every trial. A decision's moves share their samples, so luck cancels out.
    sample_seeds = np.concatenate([derive_each(seeds[rows], number) for number in range(SAMPLES)])
    trials = views.sample(sample_seeds, np.tile(rows, SAMPLES))
    seats, moves, returns = trials.to_act.copy(), np.tile(actions, SAMPLES), 0
    for _ in range(DEPTH):
        trials.step(moves)  # Finished games stay as they are, and pay nothing more.
        returns += trials.rewards[np.arange(len(trials)), seats]
        logits, values = network(trials)
        moves = logits.argmax(dim=1).numpy()
    returns += np.where(trials.to_act == seats, 1, -1) * ~trials.done * values.numpy()

    found = np.full(roots.masks.shape, -np.inf, np.float32)
    found[rows, actions] = returns.reshape(SAMPLES, -1).mean(axis=0)
    return torch.from_numpy(found)


def train(network, updates):
    """Each update searches one move in every game of a batch, learns from that and plays it."""
    games = pe.Batch(GAME, SELF_PLAY_GAMES)
    optimizer = torch.optim.Adam(network.parameters(), LEARNING_RATE)
    for update in range(1, updates + 1):
        found = search(network, games.views(), derive_each(np.arange(len(games)), update))
        better_policy = (found / TEMPERATURE).softmax(dim=1)
        better_value = (better_policy * found.nan_to_num(neginf=0)).sum(dim=1)

        logits, values = network(games)
        policy_loss = nn.functional.cross_entropy(logits, better_policy)
        value_loss = nn.functional.mse_loss(values, better_value)
        optimizer.zero_grad()
        (policy_loss + 10 * value_loss).backward()
        optimizer.step()

        games.step(better_policy.multinomial(1).squeeze(1).numpy())
        if update % 500 == 0 or update == updates:
            print(f"update {update}: policy loss {policy_loss:.4f}, value loss {value_loss:.4f}")


class Bare(CompiledAgent):
    """Plays the policy's likeliest move. `CompiledAgent` makes `act` from `act_views`."""

    reads_events = False

    def __init__(self, network):
        self.network = network

    @torch.no_grad()
    def act_views(self, views, seeds):
        return self.network(views.sample(seeds))[0].argmax(dim=1).numpy()


class Searching(Bare):
    """Plays the best move that the search finds."""

    reads_events = False

    def act_views(self, views, seeds):
        return search(self.network, views, seeds).argmax(dim=1).numpy()


def main(updates, games):
    torch.manual_seed(0)
    network = Network(pe.ruleset(GAME))
    print("Untrained:", match(GAME, [Searching(network), "random"], games))
    train(network, updates)
    print("Trained:", match(GAME, [Searching(network), "random"], games))
    print("Against its own network:", match(GAME, [Searching(network), Bare(network)], games))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--updates", type=int, default=800)
    parser.add_argument("--games", type=int, default=480, help="in each match")
    main(**vars(parser.parse_args()))
