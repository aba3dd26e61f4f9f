"""Search for a learning rate and a temperature, and give up on weak runs early. Needs optuna."""

import argparse
from functools import partial
from pathlib import Path

import optuna

from planets_training import EvaluationCallback, make_config, train


class Pruner(EvaluationCallback):
    def __init__(self, trial):
        super().__init__()
        self.trial = trial

    def on_evaluation(self, evaluation):
        self.trial.report(evaluation.win_rate, evaluation.steps)
        if self.trial.should_prune():
            raise optuna.TrialPruned


def objective(arguments, trial):
    learner = {
        "learning_rate": trial.suggest_float("learning_rate", 1e-4, 1e-2, log=True),
        "ent_coef": trial.suggest_float("ent_coef", 0.004, 0.05, log=True),
    }
    evaluation = {"every_steps": arguments.steps // 4, "final_opponents": ["greedy"]}
    config = make_config(
        arguments.game, steps=arguments.steps, learner=learner, evaluation=evaluation
    )
    result = train(config, arguments.out / f"trial-{trial.number}", callbacks=[Pruner(trial)])
    return result.matches[0].win_rate


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--game", default="space_pirates_advanced")
    parser.add_argument("--trials", type=int, default=12)
    parser.add_argument("--steps", type=int, default=400_000)
    parser.add_argument("--out", type=Path, default=Path("runs", "optuna"))
    arguments = parser.parse_args()
    study = optuna.create_study(
        direction="maximize",
        sampler=optuna.samplers.TPESampler(seed=0),
        pruner=optuna.pruners.MedianPruner(n_startup_trials=2, n_warmup_steps=1),
    )
    study.optimize(partial(objective, arguments), arguments.trials)
    print(f"Best: {study.best_params}, which wins {study.best_value:.1%} against greedy.")


if __name__ == "__main__":
    main()
