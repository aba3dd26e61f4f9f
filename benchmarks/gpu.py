"""Measure speed on a GPU, beside Pgx on the same GPU and our batch on this machine's CPU."""

import argparse
import os
from importlib.metadata import version
from typing import Any

# JAX would take three quarters of the memory as it starts.
os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")

import jax
import torch

import planets_env as pe
from benchmarks.speed.ours import ROWS, Row
from benchmarks.speed.peers import pgx_loop
from benchmarks.speed.timing import Work, interleave
from benchmarks.tables import Table, show
from planets_env.kit import find_device
from planets_training import SelfPlayLookahead, SelfPlayPPO, self_play_env

STEPS_A_WAIT = 32
CPU_SIZE_A_THREAD = 1024
SETTLING_STEPS = 2000
"""Untimed, so that the games are out of step and restarts are part of the figure."""
PEERS = ("connect_four", "backgammon")
TRAINED = ("space_pirates_advanced", "mission_planets")


def batch_loop(row: Row, size: int, **settings: Any) -> Work:
    batch = pe.Batch(row.name, size, **settings, **row.rules)

    def work() -> int:
        for _ in range(STEPS_A_WAIT):
            batch.step(batch.random_actions())
        batch.wait()
        return STEPS_A_WAIT * size

    for _ in range(SETTLING_STEPS // STEPS_A_WAIT):
        work()
    return work


def batches(device: str, size: int, rounds: int) -> Table:
    threads = min(os.cpu_count() or 1, 256)
    works: dict[Any, Work] = {name: pgx_loop(size, name, STEPS_A_WAIT) for name in PEERS}
    for row in ROWS:
        works[row.label] = batch_loop(row, size, device=device)
        works[row.label, "cpu"] = batch_loop(row, threads * CPU_SIZE_A_THREAD, threads=threads)
    rates = interleave(works, rounds, 0.2, f"{size:,} games")
    ratios = [f"x Pgx {name}" for name in PEERS]
    table = [["Game", "Decisions a second", *ratios, f"x our CPU, {threads} threads"]]
    table += [[f"Pgx {name}", str(rates[name]), "", "", ""] for name in PEERS]
    for label in (row.label for row in ROWS):
        others = *PEERS, (label, "cpu")
        table.append([label, str(rates[label]), *(rates[label].against(rates[o]) for o in others)])
    return table


def training_loop(name: str, device: str, size: int, lookahead: bool) -> Work:
    env = self_play_env(name, size, device=device)
    settings = {"batch_size": size, "device": device, "seed": 0}
    model = (SelfPlayLookahead if lookahead else SelfPlayPPO)("ScorerPolicy", env, **settings)

    def work() -> int:
        before = model.num_timesteps
        model.learn(1, reset_num_timesteps=False)  # One rollout, and an update that waits.
        return model.num_timesteps - before

    return work


def training(device: str, size: int, rounds: int) -> Table:
    works = {
        (name, method): training_loop(name, device, size, method == "lookahead")
        for name in TRAINED
        for method in ("PPO", "lookahead")
    }
    rates = interleave(works, rounds, 1.0, f"Training on {size:,} games")
    return [["Game", "Method", "Steps a second"], *([*key, str(x)] for key, x in rates.items())]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", nargs="+", type=int, default=[4096, 65_536, 262_144])
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--only", choices=["batch", "training"])
    arguments = parser.parse_args()

    gpu: Any = find_device("cuda")
    if jax.default_backend() != "gpu" or not torch.cuda.is_available():
        raise SystemExit("JAX and torch must both see the GPU, or the comparison means nothing.")
    packages = (f"{name} {version(name)}" for name in ("numba", "torch", "jax", "pgx"))
    show("machine", [["GPU", "Software"], [gpu.model, ", ".join(packages)]])
    for size in arguments.sizes:
        if arguments.only != "training":
            show(f"{size:,} games", batches(gpu.name, size, arguments.rounds))
        if arguments.only != "batch" and size <= 65_536:
            show(f"Training on {size:,} games", training(gpu.name, size, arguments.rounds))


if __name__ == "__main__":
    main()
