"""The inspect-ai task, with its mock model."""

import random
import re

import pytest

import planets_agents
import planets_env as pe
from planets_agents.language import LanguageModelAgent

inspect_ai = pytest.importorskip("inspect_ai")
models = pytest.importorskip("inspect_ai.model")


def any_listed(prompt):
    menu = prompt.partition("Legal actions:")[2]
    names = re.findall(r"(?:^- |, )([\w:]+)(?=,| \()", menu, re.MULTILINE)
    position = prompt.partition("Since you last chose")[0].splitlines()[-3:]
    return f"<answer>{random.Random(str(position)).choice(names)}</answer>"


@pytest.fixture
def evaluate(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))

    def evaluate(task, stop_reason="stop", **settings):
        def answer(messages, *_):
            output = models.ModelOutput.from_content(
                "mockllm", any_listed(messages[-1].text), stop_reason
            )
            output.usage = models.ModelUsage(
                output_tokens=1, total_tokens=1
            )  # Counting them needs a download.
            return output

        config = models.GenerateConfig(max_tokens=1)
        model = models.get_model(
            "mockllm/model", config=config, custom_outputs=answer, memoize=False
        )
        [log] = inspect_ai.eval(
            "planets_agents/match", model, task_args=task, display="none", **settings
        )
        assert log.status == "success", log.error
        assert log.eval.task_file is None, "a retry would run in the package's folder"
        return {name: each.value for name, each in log.results.scores[0].metrics.items()}

    return evaluate


def test_it_gives_the_games_and_intervals_of_a_match(evaluate, tmp_path):
    rules, lineup = (
        {"board": "small_plain", "max_rounds": 20},
        [LanguageModelAgent(any_listed), "random"],
    )
    metrics = evaluate({"game": "space_pirates", "opponents": "random", "games": 6, "rules": rules})
    played = tmp_path / "played"
    result = planets_agents.match(
        "space_pirates", lineup, 6, adjust_luck=True, records=played, **rules
    )
    agent, ours = result.agents[0], sorted(played.iterdir())
    theirs = sorted((tmp_path / "logs/records").iterdir())
    assert [pe.Record.load(f).actions for f in theirs] == [pe.Record.load(f).actions for f in ours]
    assert (metrics["win_rate"], metrics["win_rate_high"]) == (agent.win_rate, agent.high)
    assert metrics["adjusted_win_rate"] == pytest.approx(agent.adjusted.win_rate, abs=1e-5)
    assert metrics["adjusted_win_rate"] != metrics["win_rate"]
    assert {key: metrics[key] for key in agent.replies} == agent.replies


def test_it_scores_regret_over_whole_deals(evaluate):
    rules, lineup = {"goal": 20}, [LanguageModelAgent(any_listed), "random"]
    metrics = evaluate({"game": "pig", "games": 8, "rules": rules, "regret": True}, limit=5)
    regret = planets_agents.match("pig", lineup, 4, regret=True, **rules).agents[0].regret
    assert (metrics["regret"], metrics["regret_high"]) == pytest.approx((regret.value, regret.high))
    assert metrics["deals"] == 2


@pytest.mark.parametrize("reason", ["max_tokens", "unknown"])
def test_replies_that_are_cut_off_are_not_played_and_a_limit_forfeits(evaluate, reason):
    metrics = evaluate({"game": "pig", "games": 2}, reason, token_limit=7)
    assert metrics["truncated"] == metrics["calls"] > 0 and metrics["random_moves"] > 0
    assert (metrics["forfeits"], metrics["win_rate"]) == (2, 0)
