"""The examples of docs/search.md, for a few updates each."""

import re
import runpy
from pathlib import Path

import numpy as np
import pytest
import torch

import planets_env as pe

EXAMPLES = Path(__file__).parents[1] / "examples"


@pytest.mark.parametrize("name", ["guided_search", "recurrent_policy"])
def test_an_example_learns_and_plays_with_public_names_alone(name, capsys):
    file = EXAMPLES / f"{name}.py"
    assert not re.search(r"\b\.(_[a-z]|core\b|games\b)|import _", file.read_text(encoding="utf-8"))
    runpy.run_path(file)["main"](updates=3, games=40)
    untrained, trained = capsys.readouterr().out.split("update 3:")
    assert "nan" not in trained.splitlines()[0]
    assert trained.count("Games: 40") == 2
    assert untrained.removeprefix("Untrained:").strip() not in trained


def test_the_search_takes_a_winning_move_that_an_untrained_network_knows_nothing_of():
    example = runpy.run_path(EXAMPLES / "guided_search.py")
    torch.manual_seed(0)
    batch = pe.Batch(example["GAME"], 64, board="small")
    network, wins = example["Network"](batch.ruleset), 0
    for _ in range(40):
        found = example["search"](network, batch.views(), np.arange(64)).numpy()
        assert not np.isfinite(found[batch.masks == 0]).any()
        seats, sure = batch.to_act.copy(), found.max(axis=1) == 1
        batch.step(found.argmax(axis=1))
        ended = sure & batch.terminated
        assert (batch.rewards[ended, seats[ended]] == 1).all()
        wins += ended.sum()
    assert wins > 10
