"""`planets replay` and `planets watch`."""

import json
from pathlib import Path

import pytest
from replay_tools import unpacked

import planets_env as pe
from planets_agents import replay

WATCH = "watch space_pirates greedy random --rule max_rounds=3"


@pytest.fixture
def planets(planets):
    planets(f"{WATCH} --record game.json")
    return planets


def test_a_watched_game_replays_as_the_same_story(planets):
    code, story, _ = planets(WATCH)
    assert (code, story.count("\nTurn ")) == (0, 6)
    assert planets("replay game.json")[1] == story != planets(f"{WATCH} --seed 1")[1]


@pytest.mark.parametrize(("turns", "count"), [("2", 1), ("2-4", 3), ("2-", 5), ("5-99", 2)])
def test_some_turns_can_be_picked(planets, turns, count):
    assert planets(f"replay game.json --turns {turns}")[1].count("\nTurn ") == count


def test_a_page_and_a_gif_are_written_together(planets):
    outputs = "--html out/a.html --gif a.gif --zoom 0.1 --max-frames 2"
    assert planets(f"replay game.json {outputs} --ask 1=replay_tools:Opinionated")[:2] == (0, "")
    assert Path("a.gif").read_bytes().startswith(b"GIF89a")
    sources = unpacked(Path("out/a.html"))["sources"]
    assert sources == [None, "replay_tools:Opinionated, asked afterwards"]


def test_a_named_critic_is_charted_for_its_seat_alone(planets):
    planets("replay game.json --html a.html --critic 0=replay_tools:Opinionated")
    spectator, own, other = (
        {chance for scene in track["scenes"][:-1] for chance in scene["chances"]} - {None}
        for track in unpacked(Path("a.html"))["tracks"]
    )
    assert (spectator, own, other) == ({0.25}, {0.25}, set())


def test_a_game_without_a_picture_has_a_story(planets):
    code, story, _ = planets("watch kuhn_poker random random --record kuhn.json")
    assert code == 0 and "won" in story and planets("replay kuhn.json")[1] == story
    for write in (replay.write_page, replay.write_gif):
        with pytest.raises(pe.InvalidInput, match="has no picture"):
            write(pe.Record.load("kuhn.json"), "a")


def test_an_edited_record_is_refused_with_its_move(planets):
    saved = json.loads(Path("game.json").read_text())
    saved["actions"][1] = "bang"
    Path("game.json").write_text(json.dumps(saved))
    code, _, error = planets("replay game.json")
    assert (code, "fails at move 2" in error) == (1, True)


def test_a_name_cannot_steer_the_terminal(planets):
    saved = json.loads(Path("game.json").read_text()) | {"agents": ["\x1b[2J", "a\nb"]}
    Path("game.json").write_text(json.dumps(saved))
    assert "player_0: \\x1b[2J\n  player_1: a\\nb\n" in planets("replay game.json")[1]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("replay none.json", "cannot be read"),
        ("replay game.json --html ./game.json", "named twice"),
        ("replay game.json --html a --gif a", "named twice"),
        ("replay game.json --html .", "is a folder"),
        ("replay game.json --html game.json/a.html", "cannot be written"),
        ("replay game.json --seat 2", "seat must be"),
        ("replay game.json --turns 9", "first turn"),
        ("replay game.json --turns 3-2", "last turn"),
        ("replay game.json --turns x", "--turns must be"),
        ("replay game.json --html a.html --gif a.gif --fps 0", "fps"),
        ("replay game.json --html a.html --gif a.gif --zoom nan", "zoom"),
        ("replay game.json --html a.html --gif a.gif --max-frames 1", "max-frames"),
        ("replay game.json --ask search", "needs --html"),
        ("replay game.json --html a.html --ask greedy", "no preferences"),
        ("replay game.json --html a.html --ask 5=search", "seat must be"),
        ("replay game.json --html a.html --ask 0=search --ask 0=baseline", "same seat"),
        ("replay game.json --critic baseline", "needs --html"),
        ("replay game.json --html a.html --critic greedy", "greedy has no critic"),
        ("watch kuhn_poker random random --record a.json --html a.html", "has no picture"),
        ("watch kuhn_poker random random --gif a.gif", "has no picture"),
        ("watch space_pirates greedy", "at least two"),
        ("watch space_pirates greedy gredy", "Did you mean 'greedy'"),
        ("watch space_pirates greedy greedy --rule players=3", "3 players"),
        ("watch space_pirates greedy greedy --rule seed=3", "seed"),
        (f"{WATCH} --record a.json --turns 3-2", "last turn"),
    ],
)
def test_a_mistake_is_named_and_changes_no_file(planets, line, cause):
    before = Path("game.json").read_bytes()
    code, _, error = planets(line)
    assert (code, error[:7], cause in error) == (1, "Error: ", True)
    assert {path.name: path.read_bytes() for path in Path().iterdir()} == {"game.json": before}
