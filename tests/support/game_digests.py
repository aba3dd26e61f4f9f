"""Prints a digest of some games, played through every kernel."""

import zlib

from interface_tools import NAMES, pick, random_games

import planets_env as pe


def through_game(name):
    game = pe.Game(name, 2**63 - 1, players=3, max_rounds=12, observe_graph=True)
    for _ in random_games(game):
        view = game.view(game.to_act)
        yield view.observation.tobytes() + view.action_mask.tobytes()
        yield game.full_state().tobytes() + repr(view.events).encode()
        yield view.sample(1).state_bytes.tobytes()
    yield game.to_json().encode()


def through_batch(name):
    batch = pe.Batch(name, 3, seed=1, players=[2, 4], max_rounds=3, reward="points")
    for _ in range(40):
        batch.step(batch.random_actions())
        yield batch.states().tobytes() + batch.masks.tobytes() + batch.rewards.tobytes()


def against_bots(name):
    env = pe.vector_env(name, 2, ["greedy", "random"], players=3, max_rounds=10)
    observations, _ = env.reset(seed=3)
    for _ in range(25):
        actions = [pick(*row) for row in zip(observations, env.action_masks(), strict=True)]
        observations, rewards, *_ = env.step(actions)
        yield observations.tobytes() + rewards.tobytes()


def digests():
    for name in NAMES:
        for play in (through_game, through_batch, against_bots):
            yield f"{name} {play.__name__} {zlib.crc32(b''.join(play(name))):08x}"


if __name__ == "__main__":
    print(*digests(), sep="\n")
