"""A result is of the agent that it names, and finished work is never lost."""

import json
import sys
import threading
from pathlib import Path

import numpy as np
import pytest
from match_agents import Dicey, save_policy

import planets_env as pe
from benchmarks import store
from planets_agents import BenchmarkResult, FrozenAgent, Unfinished, make_agent, match, tournament
from planets_agents._evaluation.benchmark import benchmark as benchmarking
from planets_agents._evaluation.benchmark.suite import Section

GAME = "space_pirates"
SOURCE = """
import threading
import helper

class Net:
    def __init__(self, weights="fixed.txt", locked=False):
        self.pick = int(open(weights).read())
        self.lock = threading.Lock() if locked else None

    def act(self, view):
        return view.legal_actions()[self.pick * helper.SIGN]
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr("planets_agents._evaluation.tournaments.ratings.RESAMPLES", 10)
    monkeypatch.setattr("planets_agents.TournamentResult.plot", lambda *_: None)
    files = {"bot.py": SOURCE, "helper.py": "SIGN = -1", "w.txt": "0", "fixed.txt": "0"}
    for name, text in files.items():
        Path(name).write_text(text)
    yield
    for module in "bot", "helper":
        sys.modules.pop(module, None)


def play(agent, **settings):
    return tournament(GAME, [agent, "random"], 10, max_rounds=20, **settings)


@pytest.mark.parametrize(
    ("agent", "file", "text"),
    [
        ("bot:Net:weights=w.txt", "w.txt", "1"),
        ("bot:Net:weights=w.txt,locked=true", "w.txt", "1"),
        ("bot:Net", "fixed.txt", "1"),
        ("bot:Net", "helper.py", "SIGN = 0"),
    ],
)
def test_a_changed_agent_is_not_resumed(agent, file, text):
    first = play(agent, out="league")
    assert play(agent, out="league", resume=True) == first
    Path(file).write_text(text)
    with pytest.raises(pe.InvalidInput, match="weights or code"):
        play(agent, out="league", resume=True)


def test_a_match_does_not_resume_with_a_changed_agent():
    def resume(agent):
        return match(GAME, [agent, "random"], 4, records="games", resume=True, max_rounds=20)

    assert resume("bot:Net:weights=w.txt") == resume("bot:Net:weights=w.txt")
    Path("w.txt").write_text("1")
    with pytest.raises(pe.InvalidInput, match="weights or code"):
        resume("bot:Net:weights=w.txt")


def test_a_match_does_not_resume_with_an_agent_that_cannot_be_read():
    agents = [make_agent("bot:Net:locked=true"), "random"]
    match(GAME, agents, 2, records="games", max_rounds=20)
    with pytest.raises(pe.InvalidInput, match="nothing shows that Net is unchanged"):
        match(GAME, agents, 2, records="games", resume=True, max_rounds=20)


def test_an_instance_is_known_by_its_attributes():
    agent = make_agent("bot:Net")
    play(agent, out="league")
    agent.pick = 1
    with pytest.raises(pe.InvalidInput, match="weights or code"):
        play(agent, out="league", resume=True)
    agent.lock = threading.Lock()
    with pytest.raises(pe.InvalidInput, match="nothing shows that Net is unchanged"):
        play(agent, out="other", resume=True)


@pytest.mark.parametrize("out", ["league", "league-{id}"])
def test_nothing_is_reused_unasked(out):
    """No digest can see this change."""
    first = play("bot:Net:weights=w.txt", out=out)
    sys.modules["bot"].Net.act = lambda self, view: view.legal_actions()[-1]
    second = play("bot:Net:weights=w.txt", out=out)
    assert second.agents == play("bot:Net:weights=w.txt").agents != first.agents
    assert (first.folder != second.folder) == ("{id}" in out)
    assert play("bot:Net:weights=w.txt", out=out, resume=True).folder == second.folder


def test_stored_games_stay_until_they_are_replaced():
    play("match_agents:Dicey", out="league")
    stored = Path("league/games.safetensors").read_bytes()
    with pytest.MonkeyPatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Dicey, "act", interrupt)
        play("match_agents:Dicey", out="league")
    assert Path("league/games.safetensors").read_bytes() == stored


def interrupt(*_):
    raise KeyboardInterrupt


def test_an_agent_is_read_once():
    save_policy("a.safetensors", GAME, 0)
    names = "bot:Net", "a.safetensors", "expert:policy=a.safetensors,critic=baseline-v1"
    own, policy, expert = map(FrozenAgent, names)
    weights = policy().tensors["layers.0.bias"]
    Path("fixed.txt").write_text("1")
    save_policy("a.safetensors", GAME, 1)
    assert own().pick == 0
    for each in policy(), expert()._policy:
        assert np.array_equal(each.tensors["layers.0.bias"], weights)
    for name, frozen in zip(names, (own, policy, expert), strict=True):
        assert frozen.name == name and frozen.digest != FrozenAgent(name).digest


def test_one_that_cannot_be_copied_is_not_made_from_other_weights():
    frozen = FrozenAgent("bot:Net:weights=w.txt,locked=true")
    Path("w.txt").write_text("0\n")  # As a log grows.
    assert frozen().pick == 0
    Path("w.txt").write_text("1")
    with pytest.raises(pe.InvalidInput, match=r"w\.txt has changed"):
        frozen()


class Tiring(Dicey):
    """Ctrl-C comes in its 31st game."""

    games, ending = 0, KeyboardInterrupt

    def reset(self, seat, seed):
        Tiring.games += 1
        if Tiring.games > 30:
            raise self.ending
        super().reset(seat, seed)


@pytest.fixture
def tiring():
    Tiring.games = 0
    return f"{__name__}:Tiring"


def test_ctrl_c_gives_the_finished_games(tiring):
    with pytest.raises(Unfinished) as caught:
        match(GAME, [tiring, "random"], 100, max_rounds=5)
    whole = match(GAME, [Dicey, "random"], 24, max_rounds=5)
    assert np.array_equal(caught.value.partial.outcomes.scores, whole.outcomes.scores)


def test_a_failure_keeps_them_too(planets, tiring, monkeypatch):
    monkeypatch.setattr(Tiring, "ending", ConnectionError)
    code, _, err = planets(f"match {GAME} {tiring} random --rule max_rounds=5 --out r.json")
    assert code == 1 and "ConnectionError" in err
    assert json.loads(Path("r.partial.json").read_text())["games"] == 24


@pytest.mark.parametrize(
    ("line", "games"), [("match {} {} random --games 100", 24), ("balance {} --agent {}", 16)]
)
def test_ctrl_c_keeps_a_report_beside_the_last_one(planets, tiring, line, games):
    Tiring.games = -10
    Path("r.json").write_text("finished")
    code, _, _ = planets(f"{line.format(GAME, tiring)} --rule max_rounds=5 --out r.json")
    assert (code, Path("r.json").read_text()) == (130, "finished")
    assert json.loads(Path("r.partial.json").read_text())["games"] == games


def test_ctrl_c_keeps_the_benchmarks_finished_matches(planets, tiring, monkeypatch):
    section = Section(
        game=f"{GAME}-v0", players=2, rules={"max_rounds": 5}, opponent="random", games=20
    )
    monkeypatch.setattr(benchmarking, "find_suite", lambda _: [section, section])
    assert planets(f"benchmark {tiring} --out r.json")[0] == 130
    saved = BenchmarkResult.load("r.partial.json")
    assert len(saved.sections) == 1 and "interrupted" in saved.refused[0]


def test_ctrl_c_keeps_a_datasets_games_and_a_watched_one(planets, tiring, monkeypatch):
    monkeypatch.setattr("planets_agents.dataset._GAMES_AT_ONCE", 20)
    assert planets(f"dataset {GAME} {tiring} random --rule max_rounds=5 --out d.npz")[0] == 130
    assert np.load("d.partial.npz")["games"].max() == 19
    assert planets(f"watch {GAME} random {tiring} --record g.json")[0] == 130
    assert pe.Record.load("g.partial.json").replay().to_act == 1


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("match {} bot:Net random --rule board=b.json --out b.json", "would be overwritten"),
        ("watch {} bot:Net random --rule board=b.json --record b.json", "would be overwritten"),
        ("dataset {} run --out run/policy.safetensors --overwrite", "would be overwritten"),
        ("dataset {} bot:Net --out w.txt/d.npz", "cannot be written"),
        ("balance {} --agent bot:Net --plot w.txt/p.png", "cannot be written"),
    ],
)
def test_a_bad_output_is_refused_before_any_game(planets, line, cause):
    Path("b.json").write_text('{"planets": 5}')
    Path("fixed.txt").write_text("no agent can be made from this")
    save_policy("run/policy.safetensors", GAME, 0)
    code, _, err = planets(line.format(GAME))
    assert code == 1 and cause in err


def test_benchmarks_reuse_only_what_the_same_code_has_measured(monkeypatch):
    file = Path("results.json")
    store.Store(file, resume=False).put("match", {"games": 2})
    assert store.Store(file, resume=True).get("match")["games"] == 2
    assert store.Store(file, resume=False).get("match") is None
    monkeypatch.setattr(store, "code_fingerprint", lambda: "edited")
    assert store.Store(file, resume=True).get("match") is None
