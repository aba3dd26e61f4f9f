"""Agents as users might write them, and ways to run the command line."""

import os
import random
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import numpy as np

import planets_env as pe
from planets_agents.bots import GreedyBot, RandomBot
from planets_agents.policies.files import Header, layout_of, write_policy

HERE = Path(__file__).parent
PLANETS = [sys.executable, "-m", "planets_agents.cli"]


def start_planets(*args, cwd, **variables):
    path = os.pathsep.join(filter(None, [str(HERE), os.environ.get("PYTHONPATH")]))
    return subprocess.Popen(
        [*PLANETS, *map(str, args)],
        cwd=cwd,
        env={**os.environ, "PYTHONPATH": path, **variables},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        # A shell starts its background jobs with Ctrl-C ignored, and children inherit that.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )


def wait_for(path, process):
    while not path.exists():
        assert process.poll() is None, process.communicate()
        time.sleep(0.02)


def save_policy(path, game, seed):
    """Write a policy of one random layer."""
    rules = pe.ruleset(game)
    shape = rules.action_count, rules.observation.size
    weight = np.random.default_rng(seed).normal(size=shape).astype(np.float32)
    header = Header(game=rules.id, layout=layout_of(rules), network="mlp", activation="relu")
    write_policy(path, header, {"layers.0.weight": weight, "layers.0.bias": weight[:, 0]})


def same_games(first, second):
    return all(map(np.array_equal, first.outcomes, second.outcomes))


class GreedyInBatches(GreedyBot):
    """A subclass is never played natively."""


class OneByOne:
    """Hides a bot's batch methods."""

    def __init__(self, name="OneByOne", bot=RandomBot):
        self.name, self._bot = name, bot()

    def reset(self, seat, seed):
        self._bot.reset(seat, seed)

    def act(self, view):
        return self._bot.act(view)


class Dicey:
    def reset(self, seat, seed):
        self.random = random.Random(seed)

    def act(self, view):
        return self.random.choice(view.legal_actions())


class Chatty(Dicey):
    def reset(self, seat, seed):
        print("a new game")
        super().reset(seat, seed)


class Stalling(Dicey):
    """Plays `STALL_AFTER` games, then makes the file `stalled` and hangs."""

    games = 0

    def reset(self, seat, seed):
        self.games += 1
        if self.games > int(os.environ.get("STALL_AFTER", self.games)):
            Path("stalled").write_text(str(os.getpid()))
            time.sleep(600)
        super().reset(seat, seed)


class Dying:
    def act(self, view):
        os._exit(1)


def is_unlucky(seed):
    return seed % 50 == 0


class Faulty(OneByOne):
    """Plays as `random` does, until a decision's seed is unlucky."""

    def __init__(self, fault="raise"):
        super().__init__("Faulty")
        self.fault = fault

    def act(self, view):
        if not is_unlucky(self._bot.peek_seed(view)):
            return super().act(view)
        if self.fault == "exit":
            sys.exit(3)
        if self.fault == "raise":
            raise ZeroDivisionError("out of luck")
        return {"masked": view.action_mask.argmin(), "range": 10**6, "none": None}[self.fault]


class FaultyInBatches(RandomBot):
    """Fails in the very decisions in which `Faulty` does."""

    name = "Faulty"

    def __init__(self, fault="raise"):
        self.fault = fault

    def act_views(self, views, seeds):
        actions = super().act_views(views, seeds)
        for row in np.flatnonzero(is_unlucky(seeds)):
            if self.fault == "raise":
                raise ZeroDivisionError("out of luck")
            actions[row] = list(views)[row].action_mask.argmin() if self.fault == "masked" else -1
        return actions


class Network:
    """Reads observations, and is of no use one view at a time."""

    def act(self, view):
        raise NotImplementedError

    def act_batch(self, observations, masks, seeds):
        picks = (observations.sum(axis=1) + seeds % 1000) % masks.sum(axis=1)
        return (masks.cumsum(axis=1) > picks[:, None]).argmax(axis=1)


class Deaf:
    """Swallows Ctrl-C, as a compiler's callback may."""

    def act(self, view):
        while True:
            with suppress(KeyboardInterrupt):
                Path("stalled").touch()
                time.sleep(1)
