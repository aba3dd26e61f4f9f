"""Stories, GIFs, pages and preferences."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from replay_tools import Opinionated, pictures, unpacked

import planets_env as pe
from planets_agents import replay
from planets_agents.replay import page
from planets_agents.replay.preferences import installed_agents, noted_preferences
from planets_agents.replay.scenes import scenes, thinned
from planets_env.drawing.raster import rasterize

SAMPLE = Path(__file__).parent / "samples" / "preferences-1.json"


@pytest.fixture(scope="module", params=["space_pirates_advanced", "mission_planets"])
def record(request):
    return replay.play_game(request.param, [Opinionated, "greedy", "random"], 3, max_rounds=4)


def all_events(record):
    return [*record.start().events, *(event for move in record.moves() for event in move.events)]


def told(story):
    return [line.strip() for line in story.split("\n\n", 1)[1].split("\n") if line.startswith("  ")]


@pytest.mark.parametrize("seat", [None, 1])
def test_the_story_tells_every_event_once_as_its_viewer_saw_it(record, seat):
    narrate, story = record.start().spectate().narrate, replay.tell_story(record, seat)
    assert told(story) == [narrate(event.seen_by(seat)) for event in all_events(record)]
    assert ("seed 3" in story) == (seat is None)
    for turn in story.split("\nTurn ")[1:]:
        heading, opening = turn.split("\n")[:2]
        assert opening.startswith(f"  {heading.split()[1]} rolled")


def test_a_seats_story_leaves_secrets_out(record):
    assert told(replay.tell_story(record, 1)) != told(replay.tell_story(record))


def test_a_part_of_the_story_has_whole_turns(record):
    turns = replay.tell_story(record).split("\n\n")
    wanted = [turn for turn in turns if turn.startswith(("Turn 2,", "Turn 3,"))]
    assert replay.tell_story(record, turns=(2, 3)).split("\n\n")[1:] == wanted != []


def test_an_unfinished_or_forfeited_game_is_told_and_paged(tmp_path):
    game = pe.Game("space_pirates")
    assert replay.tell_story(game.record()).endswith("before the game does, at 0 : 0.")
    game.forfeit()
    assert replay.tell_story(game.record()).endswith("player_1 won. Final score 0 : 0.")
    replay.write_page(replay.with_preferences(game.record(), {0: Opinionated}), tmp_path / "a.html")
    data = unpacked(tmp_path / "a.html")
    decision = data["tracks"][0]["scenes"][0]["decision"]
    assert data["strings"][decision["options"][decision["played"]]] == "forfeit"


def test_the_page_holds_every_picture_of_every_viewer(record, tmp_path):
    replay.write_page(record, tmp_path / "a.html")
    data, games = unpacked(tmp_path / "a.html"), [record.start(), *(m.game for m in record.moves())]
    assert [track["seat"] for track in data["tracks"]] == [None, 0, 1, 2]
    assert list(pictures(data, 0)) == [game.spectate().svg(record.agents) for game in games]
    assert list(pictures(data, 2)) == [game.view(1).svg(record.agents) for game in games]


def test_a_page_for_one_seat_holds_nothing_of_the_others(record, tmp_path):
    replay.write_page(record, tmp_path / "a.html", seat=1)
    data = unpacked(tmp_path / "a.html")
    (track,), allowed = data["tracks"], set()
    for scene, packed in zip(scenes(record), track["scenes"], strict=True):
        view = scene.game.view(1)
        allowed |= {*view.svg(record.agents).split("\n"), *scene.news(view)}
        allowed |= {view.action_names[action] for action in view.legal_actions()}
        assert packed["scores"] == list(view.scores)
        if scene.coming and scene.coming.seat != 1:
            assert packed["decision"] == {"seat": scene.coming.seat}
    assert set(data["strings"]) - allowed == {replay.tell_story(record, 1).split("\n")[-1]}
    assert "seed" not in (tmp_path / "a.html").read_text().split("<script")[0]


@pytest.mark.parametrize("most", [2, 5, 13, 1000])
def test_thinning_keeps_both_ends_and_every_event(record, most):
    every = scenes(record)
    kept = thinned(every, most)
    assert min(most, 10) <= len(kept) <= most
    assert (kept[0].moves, kept[-1].moves) == (0, len(every) - 1)
    assert [event for scene in kept for event in scene.events] == all_events(record)


def test_a_long_game_makes_a_page_of_bounded_length(record, monkeypatch):
    monkeypatch.setattr(page, "MAX_PICTURES", 20)
    data = page.page_data(record)
    assert (data["thinned"], len(data["moves"])) == (True, 5)


def test_a_gif_shows_the_game_from_its_deal_to_its_end(record, tmp_path):
    replay.write_gif(record, tmp_path / "a.gif", 1, fps=5, zoom=0.25, max_frames=3)
    ends = [
        rasterize(g.view(1).svg(record.agents), 0.25) for g in (record.start(), record.replay())
    ]
    with Image.open(tmp_path / "a.gif") as gif:
        assert (gif.n_frames, gif.size, gif.info["duration"]) == (3, (320, 180), 200)
        for number, expected, other in ((0, *ends), (2, *ends[::-1])):
            gif.seek(number)
            frame = np.array(gif.convert("RGB"), int)
            assert np.abs(frame - expected).max() < 60 < np.abs(frame - other).max()


def test_a_window_is_given_every_move(monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    shown = []
    monkeypatch.setattr(
        replay.animation, "rasterize", lambda svg, _: shown.append(svg) or np.zeros((2, 2, 3), "u1")
    )
    record = replay.play_game("space_pirates", ["greedy", "greedy"], max_rounds=3)
    replay.show_in_window(record, turns=(1, 2), fps=50)
    assert shown == [scene.view(None).svg(record.agents) for scene in scenes(record)[:3]]


def test_preferences_are_noted_at_each_decision_of_who_has_them(record):
    noted = noted_preferences(pe.Record.from_json(record.to_json()))
    assert noted.sources == ["Opinionated", None, None]
    for move in (move for move in record.moves() if move.chosen):
        shares = noted.decisions[move.decision]
        assert (shares and max(shares, key=shares.get)) == (move.name if move.seat == 0 else None)
    asked_again = replay.with_preferences(replace(record, notes={}), {0: Opinionated})
    assert noted_preferences(asked_again).decisions == noted.decisions


def test_asking_search_does_not_change_its_play():
    agents = ["search:simulations=16", "greedy"]
    asked, unasked = (
        replay.play_game("space_pirates", agents, preferences=ask, max_rounds=20)
        for ask in (True, False)
    )
    assert asked.actions == unasked.actions
    assert (installed_agents(asked), installed_agents(unasked)) == ({}, {0: agents[0]})


def test_a_record_never_gets_a_module_loaded(record):
    names = ("replay_tools:Opinionated", "search:rollout=replay_tools:Opinionated", "search:x=1")
    assert installed_agents(replace(record, agents=names, notes={})) == {}


def test_the_first_layout_of_preferences_still_loads():
    noted = noted_preferences(pe.Record.load(SAMPLE))
    assert noted.sources == ["Opinionated", None]
    assert noted.decisions[0] == {"fly:p3": 1.0}


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda note: [], "notes.preferences"),
        (lambda note: note | {"version": 2}, "version"),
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
