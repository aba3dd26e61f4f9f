"""Compare ways to learn at equal processor time: Mission Planets without trade, and Kuhn poker."""

import argparse
import json
import statistics
import time
from collections.abc import Callable
from typing import Any

import torch

from benchmarks.tables import DOCS, Table, publish, show
from benchmarks.training.runs import MISSION, RESULTS
from planets_agents import match
from planets_env.openspiel import exploitability
from planets_env.utils.files import write_atomically
from planets_training import make_config
from planets_training.run.learner import Learner

KUHN = "kuhn_poker"
FILE = RESULTS / "comparison.json"
SECONDS = {MISSION: 25, KUHN: 5}
RULES: dict[str, Any] = {MISSION: {"max_offers": 0}, KUHN: {}}
GAMES, SEEDS = 6000, 3

LOOKAHEAD, AVERAGED = "Lookahead", "... playing with averaged weights"


def blindfold(learner: Learner) -> None:
    """The critic keeps only the view of the seat to act."""
    critic = learner.model.critic
    read = critic.read
    critic.read = lambda *where: read(*where) * torch.tensor([[1.0], [0.0]])


VARIANTS: dict[str, tuple[dict[str, Any], Callable[[Learner], None] | None]] = {
    "PPO in which every seat learns": ({"algorithm": "ppo"}, None),
    LOOKAHEAD: ({}, None),
    "... with a critic that sees one seat's view": ({}, blindfold),
    "... with Adam in place of SOAP": (
        {"learner": {"optimizer": "adam", "learning_rate": 2e-3}},
        None,
    ),
    "... with `sharpness = 1`": ({"learner": {"sharpness": 1}}, None),
    "... with the KL term": ({"learner": {"kl_coef": 1}}, None),
}


def trial(game: str, variant: str, seed: int) -> dict[str, Any]:
    """Train from random weights, and score the result. Lookahead also scores its mean weights."""
    changes, alter = VARIANTS[variant]
    basics = {"rules": RULES[game], "curriculum": {"share": 0}, "averaging": 0.25, "seed": seed}
    if game == KUHN:
        basics |= {"num_envs": 256, "learner": {"batch_size": 256}}
    plain = {} if "algorithm" in changes else {"algorithm": "lookahead", "learner": {"kl_coef": 0}}
    config = make_config(game, plain, changes, basics)
    Learner(config).improve(0)  # Compiling is not on the clock.
    learner = Learner(config)
    if alter:
        alter(learner)
    start = time.process_time()
    while (progress := (time.process_time() - start) / SECONDS[game]) < 1:
        learner.improve(progress)
    scores = {}
    if variant == LOOKAHEAD:
        scores[AVERAGED] = {"steps": learner.steps, "score": score(game, learner)}
    learner.average = None
    return scores | {variant: {"steps": learner.steps, "score": score(game, learner)}}


def score(game: str, learner: Learner) -> float:
    if game == KUHN:
        return exploitability(learner.agent(), KUHN)
    return match(game, [learner.agent(), "greedy"], GAMES, **RULES[game]).agents[0].win_rate


def comparison(results: Any) -> Table:
    table = [["Learner", "Steps", "Wins against `greedy`", "Exploitability in Kuhn poker"]]
    for variant in [*VARIANTS, AVERAGED]:
        runs, hands = (list(results[game][variant].values()) for game in SECONDS)
        steps = statistics.mean(run["steps"] for run in runs)
        cells = [
            _spread(runs, lambda x: f"{100 * x:.1f}", "%"),
            _spread(hands, "{:.3f}".format, ""),
        ]
        table.append([variant, f"{steps / 1e6:.1f}M", *cells])
    return table


def _spread(runs: list[Any], written: Callable[[float], str], unit: str) -> str:
    scores = [run["score"] for run in runs]
    return f"{written(statistics.mean(scores))}{unit} ({', '.join(map(written, scores))})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--publish", action="store_true", help="rewrite the table in the docs")
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    results: dict[str, Any] = {}
    for game in SECONDS:
        for seed in range(SEEDS):
            for variant in VARIANTS:
                for name, figures in trial(game, variant, seed).items():
                    print(game, name, seed, figures, flush=True)
                    results.setdefault(game, {}).setdefault(name, {})[str(seed)] = figures
    show("comparison", comparison(results))
    if arguments.publish:
        write_atomically(FILE, json.dumps(results, indent=1) + "\n")
        publish(DOCS / "training-results.md", {"comparison": comparison(results)})


if __name__ == "__main__":
    main()
