"""Agents and ways of playing that the interface tests share."""

import random
import zlib

import numpy as np

import planets_env as pe

NAMES = ["space_pirates", "space_pirates_advanced", "mission_planets"]
TABLES = [
    (name, players)
    for name, most in zip(NAMES, (4, 4, 6), strict=True)
    for players in range(2, most + 1)
]


def short(name):
    """Options under which random play soon ends, mostly with a winner."""
    return {"points_to_win": 3, "max_offers": 1} if name == "mission_planets" else {}


def pick(observation, mask):
    """A legal action that depends on the whole `int8` observation, and on nothing else."""
    legal = np.flatnonzero(mask)
    return int(legal[zlib.crc32(observation.tobytes()) % len(legal)])


def random_games(game, seed=0):
    """Play a game at random, and yield it at each decision."""
    chooser = random.Random(seed)
    while not game.done:
        yield game
        game.step(chooser.choice(game.legal_actions()))


def finished(game, seed=0):
    for _ in random_games(game, seed):
        pass
    return game


def masked_action(mask):
    return int(np.flatnonzero(np.asarray(mask) == 0)[0])


class Reader:
    """Plays one view at a time, by its seed, its memory and the events that it was shown."""

    def reset(self, seat, seed):
        self.seat, self.chooser = seat, random.Random(seed)

    def act(self, view):
        assert view.seat == self.seat == view.to_act
        legal = view.legal_actions()
        return legal[
            (self.chooser.randrange(99) + zlib.crc32(repr(view.events).encode())) % len(legal)
        ]


class Network:
    """Plays from observations and masks, as a policy does."""

    def act(self, view):
        return pick(view.observation, view.action_mask)

    def act_batch(self, observations, masks, seeds):
        assert observations.dtype == masks.dtype == np.int8
        assert len(set(seeds.tolist())) == len(observations)
        return [pick(*row) for row in zip(observations, masks, strict=True)]


def everything(game: pe.Game):
    """All that can be told of a game, for comparing two."""
    views = [game.view(seat) for seat in range(game.players)]
    return game.to_json(), game.legal_actions(), views, game.events, game.history
