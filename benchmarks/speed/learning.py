"""How fast MaskablePPO trains against `greedy`, on one thread.

Every contender has the same 128x128 network and the same settings.
"""

import statistics
import time
from functools import partial
from typing import Any, NamedTuple

import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.vec_env import DummyVecEnv, VecEnv, VecEnvWrapper

import planets_env as pe
from planets_training import LeanMlpPolicy, LeanRolloutBuffer, vec_env

GAMES = ("space_pirates_advanced", "mission_planets")
NUM_ENVS = 512
N_STEPS = 8
SETTINGS: dict[str, Any] = {"batch_size": 1024, "n_epochs": 4, "device": "cpu", "seed": 0}
ROUNDS = 11


class Round(NamedTuple):
    steps_a_second: float
    env_share: float


class Stopwatch(VecEnvWrapper):
    """Adds up the time that the env takes for its steps and masks, its opponents included."""

    seconds = 0.0

    def reset(self) -> Any:
        return self.venv.reset()

    def step_wait(self) -> Any:
        return self._timed(self.venv.step_wait)

    def env_method(self, *args: Any, **kwargs: Any) -> Any:
        return self._timed(partial(self.venv.env_method, *args, **kwargs))

    def _timed(self, call: Any) -> Any:
        start = time.perf_counter()
        result = call()
        self.seconds += time.perf_counter() - start
        return result


class Contender:
    def __init__(self, env: VecEnv, lean: bool = False) -> None:
        self.env = Stopwatch(env)
        self.model = MaskablePPO(
            LeanMlpPolicy if lean else "MlpPolicy",
            self.env,
            n_steps=N_STEPS,
            rollout_buffer_class=LeanRolloutBuffer if lean else None,
            policy_kwargs={"net_arch": [128, 128]},
            **SETTINGS,
        )

    def learn(self) -> Round:
        """One rollout, and the update that follows it."""
        steps, self.env.seconds, start = NUM_ENVS * N_STEPS, 0.0, time.perf_counter()
        self.model.learn(steps, reset_num_timesteps=False)
        seconds = time.perf_counter() - start
        return Round(steps / seconds, self.env.seconds / seconds)


def measure(name: str) -> list[Round]:
    """Medians of interleaved rounds: on `DummyVecEnv`, on `vec_env`, and with lean parts."""
    contenders = [
        Contender(DummyVecEnv([partial(pe.gym_env, name)] * NUM_ENVS)),
        Contender(vec_env(name, NUM_ENVS)),
        Contender(vec_env(name, NUM_ENVS), lean=True),
    ]
    results = [[each.learn() for each in contenders] for _ in range(ROUNDS + 1)][1:]
    return [
        Round(*map(statistics.median, zip(*own, strict=True))) for own in zip(*results, strict=True)
    ]


def learning_table() -> list[list[str]]:
    """A header row, then three rows for each game."""
    torch.set_num_threads(1)
    labels = ("stock, `DummyVecEnv` of `gym_env`", "stock, `vec_env`", "lean, `vec_env`")
    table = [["Game", "MaskablePPO", "Steps/s", "x the row above", "Env's share of the time"]]
    for name in GAMES:
        above = None
        for label, (rate, share) in zip(labels, measure(name), strict=True):
            gain = f"{rate / above:.2f}" if above else ""
            table.append([f"`{name}`", label, f"{rate / 1000:.1f}k", gain, f"{share:.0%}"])
            above = rate
    return table
