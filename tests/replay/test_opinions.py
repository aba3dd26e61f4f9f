"""Preferences and chances of winning, in a record's notes."""

from dataclasses import replace
from pathlib import Path

import pytest
from replay_tools import Opinionated, unpacked

import planets_env as pe
from planets_agents import replay
from planets_agents.abilities import Adviser
from planets_agents.policies import BaselineV1
from planets_agents.replay.chances import noted_chances
from planets_agents.replay.decisions import installed_agents
from planets_agents.replay.preferences import noted_preferences
from planets_agents.replay.scenes import scenes

SAMPLES = Path(__file__).parent / "samples"
SEARCH = "search:simulations=16"


@pytest.fixture(scope="module")
def record():
    return replay.play_game("mission_planets", [Opinionated, "greedy", "random"], 3, max_rounds=4)


def test_preferences_are_noted_at_each_decision_of_who_has_them(record):
    noted = noted_preferences(pe.Record.from_json(record.to_json()))
    assert noted.sources == ["Opinionated", None, None]
    for move in (move for move in record.moves() if move.chosen):
        shares = noted.decisions[move.decision]
        assert (shares and max(shares, key=shares.get)) == (move.name if move.seat == 0 else None)
    asked_again = replay.with_preferences(replace(record, notes={}), {0: Opinionated})
    assert noted_preferences(asked_again).decisions == noted.decisions


def test_asking_search_does_not_change_its_play():
    agents = [SEARCH, "greedy"]
    asked, unasked = (
        replay.play_game("space_pirates", agents, preferences=ask, max_rounds=20)
        for ask in (True, False)
    )
    assert asked.actions == unasked.actions
    assert replay.with_preferences(unasked, {0: SEARCH}).notes == asked.notes
    assert noted_preferences(asked).ranked == [True, False]


def test_a_matchs_record_gets_the_ranking_behind_its_moves_or_none(planets):
    planets(f"match space_pirates {SEARCH} random --games 2 --workers 1 --records games")
    record = pe.Record.load("games/game-000000.json")
    seat = record.agents.index(SEARCH)
    assert planets("replay games/game-000000.json --html a.html")[0] == 0
    data = unpacked(Path("a.html"))
    assert (data["sources"][seat], data["ranked"][seat]) == (SEARCH, True)
    ranked = [s["decision"] for s in data["tracks"][0]["scenes"][:-1] if s["decision"]["shares"]]
    assert ranked and all(each["shares"][each["played"]] == max(each["shares"]) for each in ranked)

    replace(record, notes={}).save("seedless.json")
    assert "is lost" in planets("replay seedless.json --html a.html")[2]
    assert unpacked(Path("a.html"))["sources"] == [None, None]


def test_chances_come_from_who_played_or_from_a_named_critic(record):
    noted = noted_chances(pe.Record.from_json(record.to_json()))
    assert noted.critics == ["Opinionated", None, None]
    for chances, move in zip(noted.positions, record.moves(), strict=False):
        assert chances == [0.25 if move.seat == 0 else None, None, None]
    blank = replace(record, notes={})
    assert noted_chances(replay.with_win_chances(blank, {0: Opinionated})) == noted
    with pytest.raises(pe.InvalidInput, match="Opinionated has no critic"):
        replay.with_win_chances(blank, {1: Opinionated})


def test_a_critic_that_judges_while_it_waits_has_a_figure_for_every_position(tmp_path):
    record = replay.play_game("space_pirates", ["baseline-v1", "expert:simulations=2"], 1)
    replay.write_page(record, tmp_path / "a.html")
    spectator, own, _ = (
        [scene["chances"] for scene in track["scenes"]]
        for track in unpacked(tmp_path / "a.html")["tracks"]
    )
    critic, games = BaselineV1(), [scene.game for scene in scenes(record)]
    judged = [round(critic.win_chance(game.view(0)), 4) for game in games[:-1]]
    assert own[:-1] == [[chance, None] for chance in judged]
    assert all(None not in chances for chances in spectator)
    winners = games[-1].winners
    assert spectator[-1] == [(seat in winners) / len(winners) for seat in (0, 1)]


@pytest.mark.parametrize("version", [1, 2])
def test_every_layout_of_chances_still_loads(version):
    record = pe.Record.load(SAMPLES / f"win-chances-{version}.json")
    noted = noted_chances(record)
    assert noted.critics == ["Opinionated", None]
    for chances, move in zip(noted.positions, record.moves(), strict=False):
        if move.chosen:
            assert chances == [0.25 if move.seat == 0 else None, None]
    with pytest.raises(pe.InvalidInput, match="win_chances: they are not for"):
        noted_chances(replace(record, actions=record.actions[:-1]))


@pytest.mark.parametrize("answer", [2, float("nan"), "0.5"])
def test_an_agents_bad_chance_is_refused(answer):
    agent = Opinionated()
    agent.win_chance = lambda view: answer
    with pytest.raises(pe.InvalidInput, match=r"Opinionated\.win_chance"):
        replay.play_game("space_pirates", [agent, "random"])


def test_a_record_never_gets_a_module_loaded(record):
    names = ("replay_tools:Opinionated", "search:rollout=replay_tools:Opinionated", "search:x=1")
    assert installed_agents(replace(record, agents=names), Adviser) == {}


@pytest.mark.parametrize("version", [1, 2])
def test_every_layout_of_preferences_still_loads(version):
    noted = noted_preferences(pe.Record.load(SAMPLES / f"preferences-{version}.json"))
    assert (noted.sources, noted.ranked) == (["Opinionated", None], [False, False])
    assert noted.decisions[0] == {"fly:p3": 1.0}


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda note: [], "notes.preferences"),
        (lambda note: note | {"version": 3}, "version"),
        (lambda note: note | {"sources": []}, "3 seats"),
        (lambda note: note | {"decisions": [{"no": 1}, *note["decisions"][1:]]}, "at move 1"),
        (lambda note: note | {"decisions": [{"no": 7}, *note["decisions"][1:]]}, "equal to 1"),
    ],
)
def test_damaged_preferences_are_refused(record, change, cause):
    damaged = replace(record, notes={"preferences": change(record.notes["preferences"])})
    with pytest.raises(pe.InvalidInput, match=cause):
        noted_preferences(damaged)


@pytest.mark.parametrize("answer", [None, {}, {999: 1}, {"wait": 1}, [0.5]])
def test_an_agents_bad_preferences_are_refused(answer):
    agent = Opinionated()
    agent.preferences = lambda view: answer
    with pytest.raises(pe.InvalidInput, match=r"Opinionated\.preferences"):
        replay.play_game("space_pirates", [agent, "random"])


def test_one_instance_in_two_seats_sees_only_one():
    class Watcher(Opinionated):
        seats = frozenset()

        def act(self, view):
            self.seats |= {view.seat}
            return super().act(view)

    agent = Watcher()
    replay.play_game("space_pirates", [agent, agent], max_rounds=3)
    assert agent.seats == {0}
