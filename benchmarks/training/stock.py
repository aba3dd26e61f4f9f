"""Stock MaskablePPO, as a peer. It cannot play itself, so it meets `greedy`."""

import json
import math
import sys
import time
from pathlib import Path

import torch
from sb3_contrib import MaskablePPO

from planets_agents import match
from planets_training import as_agent, vec_env

SETTINGS = {"n_steps": 16, "batch_size": 1024, "n_epochs": 1, "gamma": 1.0, "gae_lambda": 0.85}


def main(game: str, rules: str, unit: str, budget: str, seed: str, games: str, out: str) -> None:
    torch.set_num_threads(1)
    env = vec_env(game, 2048, "greedy", **json.loads(rules))
    env.reset()
    network = {"net_arch": [128, 96], "activation_fn": torch.nn.ReLU}
    steps, minutes = (int(budget), math.inf) if unit == "steps" else (10**12, float(budget))

    def rate(remaining: float) -> float:
        return 2e-3 * max(remaining, 0)

    model = MaskablePPO(
        "MlpPolicy", env, rate, ent_coef=0.005, policy_kwargs=network, seed=int(seed), **SETTINGS
    )
    start = time.monotonic()
    model.learn(steps, lambda *_: time.monotonic() < start + 60 * minutes)
    work = {"steps": model.num_timesteps, "seconds": time.monotonic() - start}
    own = match(game, [as_agent(model), "greedy"], int(games), **json.loads(rules)).agents[0]
    row = {"games": int(games), "win_rate": own.win_rate, "low": own.low, "high": own.high}
    Path(out, "results.json").write_text(json.dumps({**work, "matches": [row]}), encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
