"""Stories, GIFs and pages."""

import gc
import zlib

import numpy as np
import pytest
from PIL import Image
from replay_tools import Opinionated, pictures, unpacked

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


class Inquisitive(Opinionated):
    """Its chance gives away all that its view holds."""

    win_chance_while_waiting = True

    def win_chance(self, view):
        return zlib.crc32(view.state_bytes.tobytes()) / 2**32


@pytest.mark.parametrize(
    "twins",
    [
        ("", "want:gas"),
        ("want:gas cancel", "want:gas want:gas want:fuel cancel"),
        ("want:gas forfeit", "forfeit"),
        ("want:gas want:fuel propose", "want:fuel want:gas propose"),
    ],
)
def test_nothing_that_a_seat_is_shown_depends_on_anothers_draft(twins, tmp_path):
    shown = []
    for moves in twins:
        game = pe.Game("mission_planets-v1", skip_forced=False)
        while game.turns == 0:
            game.step(game.legal_actions()[0])
        drafter, other = game.to_act, 1 - game.to_act
        for move in moves.split():
            game.forfeit() if move == "forfeit" else game.step(move)
        agents = dict.fromkeys((0, 1), Inquisitive)
        record = replay.with_preferences(replay.with_win_chances(game.record(), agents), agents)
        replay.write_page(record, tmp_path / "a.html", other)
        replay.write_gif(record, tmp_path / "a.gif", other, zoom=0.1)
        files = [path.read_bytes() for path in sorted(tmp_path.iterdir())]
        counter = page.page_data(record)["moves"]  # The page of all viewers has one for all.
        shown.append(
            (files, replay.tell_story(record, other), counter, page.page_data(record, drafter))
        )
    assert shown[0][:-1] == shown[1][:-1] and shown[0][-1] != shown[1][-1]


@pytest.mark.parametrize("name", ["mission_planets", "mission_planets-v1"])
def test_a_draft_is_one_step_and_every_step_has_a_line_of_the_story(name):
    record = replay.play_game(name, ["random"] * 3, max_rounds=2)
    data = page.page_data(record)
    steps = data["tracks"][0]["scenes"]
    actions = [data["strings"][step["decision"]["actions"]].split(", ") for step in steps[:-1]]
    assert [name for step in actions for name in step] == [move.name for move in record.moves()]
    drafting = ("give:", "want:", "counter")
    assert all(name.startswith(drafting) for step in actions for name in step[:-1])
    assert not any(step[-1].startswith(drafting) for step in actions) and max(map(len, actions)) > 2
    assert all(step["news"] for track in data["tracks"] for step in track["scenes"])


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
    data, games = unpacked(tmp_path / "a.html"), [scene.game for scene in scenes(record)]
    assert [track["seat"] for track in data["tracks"]] == [None, 0, 1, 2]
    assert list(pictures(data, 0)) == [game.spectate().svg(record.agents) for game in games]
    assert list(pictures(data, 2)) == [game.view(1).svg(record.agents) for game in games]


def test_a_page_for_one_seat_holds_nothing_of_the_others(record, tmp_path):
    replay.write_page(record, tmp_path / "a.html", seat=1)
    data = unpacked(tmp_path / "a.html")
    (track,), allowed = data["tracks"], {"The game was dealt."}
    for scene, packed in zip(scenes(record), track["scenes"], strict=True):
        view = scene.game.view(1)
        allowed |= {*view.svg(record.agents).split("\n")}
        allowed |= {narrate(each, view) for each in scene.entries if not isinstance(each, Turn)}
        allowed |= {choice(view, action).label for action in view.legal_actions()}
        allowed |= {view.action_names[action] for action in view.legal_actions()}
        assert packed["scores"] == list(view.scores)
        if scene.coming and scene.coming[0].seat != 1:
            assert packed["decision"] == {"seat": scene.coming[0].seat}
        elif scene.coming:
            own = [view, *(move.game.view(1) for move in scene.coming)][-2]
            allowed.add(", ".join(move.name for move in scene.coming))
            allowed.add(choice(own, scene.coming[-1].action).label)
        assert packed["chances"] == [None] * 3
    words = {string for string in data["strings"] if not string.startswith("Turn ")}
    assert words - allowed == {replay.tell_story(record, 1).split("\n")[-1]}
    assert "seed" not in (tmp_path / "a.html").read_text().split("<script")[0]


@pytest.mark.parametrize("most", [2, 5, 13, 1000])
def test_thinning_keeps_both_ends_and_every_event(record, most):
    every, (count, kept) = list(scenes(record)), thinned(record, None, most)
    kept = list(kept)
    assert min(most, 10) <= len(kept) == count <= most
    assert (kept[0].steps, kept[-1].steps) == (0, len(every) - 1)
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
    monkeypatch.setattr(page, "MAX_STEPS", 5)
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
