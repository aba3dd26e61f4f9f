"""The example that tunes with Optuna."""

import runpy
from argparse import Namespace
from functools import partial
from pathlib import Path

import pytest

EXAMPLE = Path(__file__).parents[2] / "examples" / "tune_with_optuna.py"


@pytest.mark.slow
def test_a_pruned_trial_stops_its_run_and_the_next_one_finishes(tmp_path):
    optuna = pytest.importorskip("optuna")
    arguments = Namespace(game="space_pirates", steps=8192, out=tmp_path)
    objective = partial(runpy.run_path(EXAMPLE)["objective"], arguments)
    for least, state in ((1.0, "PRUNED"), (0.0, "COMPLETE")):
        arguments.out = tmp_path / state
        pruner = optuna.pruners.ThresholdPruner(lower=least, n_warmup_steps=1)
        study = optuna.create_study(direction="maximize", pruner=pruner)
        study.optimize(objective, 1)
        assert study.trials[0].state.name == state
        assert (arguments.out / "trial-0" / "results.json").exists() == (state == "COMPLETE")
