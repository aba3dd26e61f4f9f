import csv
import html
import json
import re
import shutil
from itertools import combinations

import pytest
from markdown_it import MarkdownIt
from match_agents import HERE, Dicey, OneByOne, save_policy

import planets_env as pe
from planets_agents import match, tournament
from planets_agents._evaluation.tournaments.plan import distinct

GAME = "space_pirates_advanced"
BOTS = ["greedy", "greedy:bridges=false", "random"]
SAMPLE = HERE.parent / "matches" / "samples" / "tournament-v1"
"""BOTS over 40 games a pair, stopped after 60 games."""


@pytest.fixture(autouse=True)
def few_resamples(monkeypatch):
    monkeypatch.setattr("planets_agents._evaluation.tournaments.ratings.RESAMPLES", 40)


@pytest.fixture
def no_plots(monkeypatch):
    monkeypatch.setattr("planets_agents.TournamentResult.plot", lambda *_: None)


def test_the_cross_table_holds_the_matches_whatever_the_order():
    result = tournament(GAME, BOTS, 200, seed=3)
    assert [agent.name for agent in result.agents] == BOTS
    assert result == tournament(GAME, BOTS[::-1], 200, seed=3)
    for first, second in combinations(result.agents, 2):
        played = match(GAME, [first.name, second.name], 200, seed=3).agents[0]
        assert first.against[second.name] == (played.win_rate, played.low, played.high)
        assert first.rating.low > second.rating.high
    assert (result.games, result.agents[0].games) == (600, 400)
    assert sum(agent.rating.value for agent in result.agents) == pytest.approx(0, abs=1e-6)
    assert sum(place.value for place in result.turn_order) == pytest.approx(1)


def test_one_lineup_is_a_match():
    result, played = tournament(GAME, BOTS, 90, players=3), match(GAME, BOTS, 90)
    assert result.turn_order == played.turn_order
    for entrant, agent in zip(result.agents, played.agents, strict=True):
        assert entrant.win_rate == pytest.approx((agent.win_rate, agent.low, agent.high))
        assert entrant.mean_score == pytest.approx(agent.mean_score)


def test_few_agents_fill_the_seats_in_every_proportion():
    result = tournament(GAME, ["greedy", "random"], 40, players=4)
    greedy, random = result.agents
    assert result.games == 3 * 40
    assert greedy.win_rate.value + random.win_rate.value == pytest.approx(0.5)
    assert greedy.rating.low > 0


def test_truncated_games_are_ties():
    result = tournament(GAME, BOTS, 10, max_rounds=1)
    assert result.truncated == 30
    for agent in result.agents:
        assert (agent.win_rate.value, agent.rating.value) == pytest.approx((0, 0), abs=1e-6)


def test_repeated_names_are_numbered():
    assert distinct(["a", "a", "a (2)", "b"]) == ("a", "a (3)", "a (2)", "b")


def test_names_stay_text_in_every_file(tmp_path):
    names = [
        "=1+1",
        "<b>x</b> | [a](b) *c* _d_ `e` &amp; https://a.invalid",
        r"$\frac$ 50% #1 a_b {c} ~^ \relax--",
        '[red]two\nlines, "quoted" \x1b[2J é 名',
    ]
    agents = [OneByOne(name) for name in names]
    result = tournament(GAME, agents, 2, out=tmp_path, max_rounds=2)
    shown = {name.replace("\n", r"\n").replace("\x1b", r"\x1b") for name in names}

    def read(suffix):
        return (tmp_path / f"tournament.{suffix}").read_text(encoding="utf-8")

    assert {agent["name"] for agent in json.loads(read("json"))["agents"]} == set(names)
    cells = {row["agent"] for row in csv.DictReader(read("csv").splitlines())}
    assert cells == shown - {"=1+1"} | {"'=1+1", ""}
    page = MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(read("md"))
    assert shown <= {html.unescape(cell) for cell in re.findall("<td>([^<]*)</td>", page)}
    assert (
        r"\$\textbackslash{}frac\$ 50\% \#1 a\_b \{c\} \textasciitilde{}\textasciicircum{} "
        r"\textbackslash{}relax-{}- &"
    ) in read("tex")
    assert all(name in str(result) for name in shown)
    assert (tmp_path / "tournament.png").read_bytes().startswith(b"\x89PNG")
    for suffix in ("csv", "md", "tex"):
        text = read(suffix).replace("\\_", "_")
        assert all(fact in text for fact in ("max_rounds=2", f"planets-env {pe.__version__}"))
        assert "seed" in text.lower()


@pytest.mark.usefixtures("no_plots")
class TestResuming:
    def test_finished_games_are_not_played_again(self, tmp_path):
        class Counting(Dicey):
            games, limit = 0, 60

            def reset(self, seat, seed):
                if self.games == self.limit:
                    raise KeyboardInterrupt
                self.games += 1
                super().reset(seat, seed)

        def play(agent, out):
            return tournament(
                GAME, [agent, "greedy", "random"], 50, out=out, resume=bool(out), max_rounds=30
            )

        with pytest.raises(KeyboardInterrupt):
            play(Counting(), tmp_path)
        resumed = play(agent := Counting(), tmp_path)
        assert agent.games == 50
        Counting.limit = None
        assert resumed == play(Counting(), None)

    def test_the_frozen_sample_resumes(self, tmp_path):
        out = shutil.copytree(SAMPLE, tmp_path / "sample")
        assert tournament(GAME, BOTS, 40, out=out, resume=True) == tournament(GAME, BOTS, 40)

    @pytest.mark.parametrize(
        ("change", "message"),
        [
            ({"seed": 1}, "seed"),
            ({"games": 42}, "number of games"),
            ({"max_rounds": 9}, "rules"),
            ({"agents": BOTS[:2]}, "agents"),
            ({"name": "space_pirates"}, "game"),
        ],
    )
    def test_another_tournament_is_refused(self, tmp_path, change, message):
        out = shutil.copytree(SAMPLE, tmp_path / "sample")
        with pytest.raises(pe.InvalidInput, match=f"differs in its {message}"):
            tournament(**{"name": GAME, "agents": BOTS, "games": 40, "out": out, **change})
        assert (out / "games.safetensors").read_bytes() == (
            SAMPLE / "games.safetensors"
        ).read_bytes()

    @pytest.mark.parametrize("as_folder", [False, True])
    def test_changed_weights_are_refused(self, tmp_path, as_folder):
        file = tmp_path / "run" / "policy.safetensors"
        agents = [f"{file.parent if as_folder else file}:deterministic=true", "random"]
        save_policy(file, GAME, seed=0)
        first = tournament(GAME, agents, 2, out=tmp_path, max_rounds=5)
        assert first == tournament(GAME, agents, 2, out=tmp_path, max_rounds=5)
        save_policy(file, GAME, seed=1)
        with pytest.raises(pe.InvalidInput, match="weights or code"):
            tournament(GAME, agents, 2, out=tmp_path, max_rounds=5)

    @pytest.mark.parametrize(
        "damage",
        [
            lambda data: b"",
            lambda data: data[:-9],
            lambda data: data[:-9] + b"\x07" + data[-8:],
            lambda data: data.replace(b"planets-tournament", b"something-another!"),
            lambda data: data.replace(b'"I8"', b'"U8"'),
        ],
    )
    def test_a_damaged_file_is_refused(self, tmp_path, damage):
        data = (SAMPLE / "games.safetensors").read_bytes()
        (tmp_path / "games.safetensors").write_bytes(damage(data))
        with pytest.raises(pe.InvalidInput, match="is damaged"):
            tournament(GAME, BOTS, 40, out=tmp_path)

    def test_a_file_of_the_users_is_not_overwritten(self, tmp_path):
        (tmp_path / "tournament.md").write_text("my notes")
        with pytest.raises(pe.InvalidInput, match="would be overwritten"):
            tournament(GAME, BOTS, 2, out=tmp_path)
