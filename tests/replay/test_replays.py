"""Stories, GIFs and pages."""

import gc

import numpy as np
import pytest
from PIL import Image
from replay_tools import Opinionated, pictures, unpacked
from tabletop import play

import planets_env as pe
from planets_agents import replay
from planets_agents._story import Turn, narrate
from planets_agents.play.choices import choice
from planets_agents.replay import page
from planets_agents.replay.scenes import scenes, thinned
from planets_env.drawing.raster import rasterize


@pytest.fixture(scope="module", params=["space_pirates_advanced", "mission_planets"])
def record(request):
    return replay.play_game(request.param, [Opinionated, "greedy", "random"], 3, max_rounds=4)


def all_events(record):
    return [*record.start().events, *(event for move in record.moves() for event in move.events)]


def told(story):
    return [line.strip() for line in story.split("\n\n", 1)[1].split("\n") if line.startswith("  ")]


@pytest.mark.parametrize("seat", [None, 1])
def test_the_story_tells_every_event_once_as_its_viewer_saw_it(record, seat):
    view, story = record.start().spectate(), replay.tell_story(record, seat)
    assert told(story) == [view.narrate(event.seen_by(seat)) for event in all_events(record)]
    assert ("seed 3" in story) == (seat is None)


def test_every_turn_has_its_heading_even_one_that_needed_no_choice():
    openings = set()
    for seed in range(4):
        record = replay.play_game("space_pirates_advanced", ["random"] * 3, seed, max_rounds=12)
        turns = replay.tell_story(record).split("\nTurn ")[1:]
        assert len(turns) == record.standing.turns
        for number, turn in enumerate(turns):
            heading, opening = (line.split() for line in turn.split("\n")[:2])
            assert (
                heading[:2] == [f"{number + 1},", opening[0]] and opening[0][-1] == f"{number % 3}"
            )
            openings.add(opening[1])
    assert openings == {"rolled", "spent"}


def test_a_seats_story_leaves_secrets_out(record):
    assert told(replay.tell_story(record, 1)) != told(replay.tell_story(record))


def test_a_part_of_the_story_has_whole_turns(record):
    turns = replay.tell_story(record).split("\n\n")
    wanted = [turn for turn in turns if turn.startswith(("Turn 2,", "Turn 3,"))]
    assert replay.tell_story(record, turns=(2, 3)).split("\n\n")[1:] == wanted != []


def test_a_seat_is_not_shown_how_many_moves_another_spent_on_a_draft():
    pages = []
    for cards in (["want:gas"], ["want:gas", "want:gas", "want:fuel"]):
        game = pe.Game("mission_planets-v1", skip_forced=False)
        while game.turns == 0:
            game.step(game.legal_actions()[0])
        drafter = game.to_act
        record = play(game, *cards, "cancel").record()
        pages.append([page.page_data(record, seat) for seat in (drafter, 1 - drafter)])
    assert pages[0][0] != pages[1][0] and pages[0][1] == pages[1][1]


def test_an_unfinished_or_forfeited_game_is_told_and_paged(tmp_path):
    game = pe.Game("space_pirates")
    assert replay.tell_story(game.record()).endswith("before the game does, at 0 : 0.")
    game.forfeit()
    assert replay.tell_story(game.record()).endswith(
        "  player_0 forfeited.\n\nplayer_1 won. Final score 0 : 0."
    )
    assert "  player_0 gave up.\n" in replay.tell_story(game.record(["human", "greedy"]))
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
        allowed |= {*view.svg(record.agents).split("\n")}
        allowed |= {narrate(each, view) for each in scene.entries if not isinstance(each, Turn)}
        allowed |= {choice(view, action).label for action in view.legal_actions()}
        allowed |= {view.action_names[action] for action in view.legal_actions()}
        assert packed["scores"] == list(view.scores)
        if scene.coming and scene.coming.seat != 1:
            assert packed["decision"] == {"seat": scene.coming.seat}
    words = {string for string in data["strings"] if not string.startswith("Turn ")}
    assert words - allowed == {replay.tell_story(record, 1).split("\n")[-1]}
    assert "seed" not in (tmp_path / "a.html").read_text().split("<script")[0]


@pytest.mark.parametrize("most", [2, 5, 13, 1000])
def test_thinning_keeps_both_ends_and_every_event(record, most):
    every, (count, kept) = list(scenes(record)), thinned(record, None, None, most)
    kept = list(kept)
    assert min(most, 10) <= len(kept) == count <= most
    assert (kept[0].moves, kept[-1].moves) == (0, len(every) - 1)
    entries = [entry for scene in kept for entry in scene.entries]
    assert [entry for entry in entries if not isinstance(entry, Turn)] == all_events(record)


@pytest.mark.parametrize("show", ["story", "page", "gif", "window"])
def test_few_games_are_kept_at_once_since_each_holds_its_history(show, monkeypatch, tmp_path):
    record = replay.play_game("mission_planets", ["random", "random"], max_rounds=3)
    alive, clone = [], pe.Game.clone

    def counting_clone(game):
        alive.append(len(gc.get_referrers(pe.Game)) if len(game.history) == last else 0)
        return clone(game)

    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setattr(replay.animation, "rasterize", lambda *_: np.zeros((2, 2, 3), "u1"))
    monkeypatch.setattr(replay.animation.Window, "show", lambda *_: None)
    monkeypatch.setattr(replay.animation.Window, "is_open", True)
    monkeypatch.setattr(pe.Game, "clone", counting_clone)
    last, before = len(record.actions), len(gc.get_referrers(pe.Game))
    {
        "story": lambda: replay.tell_story(record),
        "page": lambda: replay.write_page(record, tmp_path / "a.html", 0),
        "gif": lambda: replay.write_gif(record, tmp_path / "a.gif"),
        "window": lambda: replay.show_in_window(record),
    }[show]()
    assert max(alive) > 0 and max(alive) - before < 10 < last / 2


def test_a_long_game_makes_a_page_of_bounded_length(record, monkeypatch):
    monkeypatch.setattr(page, "MAX_PICTURES", 20)
    data = page.page_data(record)
    assert len(data["moves"]) == 5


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
    assert shown == [scene.view(None).svg(record.agents) for scene in list(scenes(record))[:3]]
