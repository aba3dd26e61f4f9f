"""Boards and universes from files and dicts: messy ones read as clean, and bad ones say why."""

import json
import re
import unicodedata
from pathlib import Path

import pytest

import planets_env as pe
from planets_env.utils.files import read_document

GAMES = Path(pe.__file__).parent / "games"
UNIVERSE = (GAMES / "mission_planets/universes/default.toml").read_text(encoding="utf-8")
BOARD = """\
die = ["grün", "sky blue", "asteroid"]
paths = [
  ["harbor", "andrômeda", "grün"],
  ["andrômeda", "big bear", "sky blue"],
  ["harbor", "7", "grün"],
]
bridges = [["big bear", "7"]]

[treasures]
plain = 2
bang = 1

[places]
harbor = [0, 0]
"andrômeda" = [1, 0]
"big bear" = [1, 1]
"7" = [0, 1]
"""
SOURCES = {"board": ("space_pirates", BOARD), "universe": ("mission_planets", UNIVERSE)}
MESSES = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-16 without bom": lambda text: text.encode("utf-16-be"),
    "upper case": lambda text: text.upper().encode(),
    "title case": lambda text: text.title().encode(),
    "spaces in names": lambda text: re.sub(r'"([^"]*)"', '" \\1\u00a0"', text).encode(),
    "no-break spaces": lambda text: text.replace(" = ", "\u00a0=\u00a0").encode(),
    "spaces around lines": lambda text: text.replace("\n", " \n\t").encode(),
    "spaces for underscores": lambda text: text.replace("_", " ").encode(),
    "hyphens for underscores": lambda text: text.replace("_", "-").encode(),
    "accents apart": lambda text: unicodedata.normalize("NFD", text).encode(),
    "bare keys": lambda text: re.sub(r'(?m)^"(.*)" =', r"\1 =", text).encode(),
    "bare numbers": lambda text: re.sub(r'"(\+?\d)"', r"\1", text).encode(),
}


def load(option, source, **rules):
    return pe.ruleset(SOURCES[option][0], **{option: source}, **rules)


@pytest.fixture
def save(tmp_path):
    def save(content, name="world.toml"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return save


@pytest.mark.parametrize("option", SOURCES)
@pytest.mark.parametrize("mess", MESSES)
def test_a_file_as_people_save_it_reads_like_a_clean_one(option, mess, save):
    text = SOURCES[option][1]
    assert load(option, save(MESSES[mess](text), "a.toml")).rules == load(option, save(text)).rules


@pytest.mark.parametrize("option", SOURCES)
def test_toml_json_a_dict_and_a_model_give_the_same(option, save):
    clean = load(option, str(save(SOURCES[option][1])))
    data = clean.rules[option]
    files = [save(json.dumps(data), name) for name in ("a.json", "b.JSON", "c.txt")]
    for source in (*files, data, clean.worlds[0]):
        assert load(option, source).rules == clean.rules


def test_a_board_names_the_actions_and_travels_with_its_games(save):
    path = save(BOARD)
    game = pe.Game("space_pirates", board=path)
    assert {"fly:andrômeda", "warp:big bear", "fly:7"} <= set(game.action_names)
    while not game.done:
        game.step(game.action_names[game.legal_actions()[0]].upper())
    record, saved = game.record().to_json(), game.to_json()
    path.unlink()
    assert pe.Game.from_json(saved).view(0) == game.view(0)
    assert pe.Record.from_json(record).ruleset.rules == game.ruleset.rules


def test_a_changed_file_is_read_again(save):
    assert load("board", save(BOARD)).worlds[0].treasures.bang == 1
    assert load("board", save(BOARD.replace("bang", "fuel"))).worlds[0].treasures.bang == 0


MANY_PLACES = "".join(f"q{number} = [0, 0]\n" for number in range(28))
MANY_COLORS = "".join(f'"c{number}", ' for number in range(7))


@pytest.mark.parametrize(
    ("option", "old", "new", "message"),
    [
        ("board", "bridges", "briges", "Unknown key 'briges'. Did you mean 'bridges'"),
        ("board", "plain", "plane", "treasures: Unknown key 'plane'"),
        ("board", '["harbor", "7", "grün"],', "", "paths: none lead .* to the planet '7'"),
        ("board", '"sky blue"],', '"pink"],', "paths: the color 'pink' is not on the die"),
        ("board", "plain = 2", "plain = 3", "treasures: there are 4 for 3 planets"),
        ("board", "plain = 2", "plain = 2.5", "treasures.plain: must be a whole number"),
        ("board", "plain = 2", "plain = 1\nPlain = 1", "treasures: 'plain' and 'Plain' are the"),
        ("board", "[places]\n", '[places]\n"Big  Bear" = [5, 5]\n', "places: 'Big  Bear' and 'big"),
        ("board", "[places]\n", f"[places]\n{MANY_PLACES}", "places: .*at most 31"),
        ("board", "die = [", f"die = [{MANY_COLORS}", "die: has 9 colors, and the limit is 8"),
        ("board", "harbor = ", "port = ", "places: one of them must be named 'harbor'"),
        ("board", "[1, 1]", "[1, nan]", "places.big bear.1: .*finite"),
        ("board", '[["big bear"', '[["big beer"', "bridges: Unknown place .* mean 'big bear'"),
        ("board", '[["big bear"', '[["harbor"', "bridges: they join planets"),
        ("board", '[["big bear"', '[["7"', "bridges: one joins '7' to itself"),
        ("board", "bang = 1", "bang = ", r"is not valid TOML: .*line 11"),
        ("universe", "bases", "base", "Unknown key 'base'. Did you mean 'bases'"),
        ("universe", "bases = 8", "", "bases: is missing"),
        ("universe", "[3, 4, 5, 4, 3]", "[3, 4, 5]", "rows: they have room for 12 of the 19"),
        ("universe", "fuel = 10", "fuel = 2", "starting_hand: 3 players need 3 of 'fuel'"),
        ("universe", "6\nalien_tiles = 1", "2\nalien_tiles = 5", "space_tiles: 3 players need"),
        ("universe", "fuel = 10", "fuel = 17", "space_cards.fuel: .*less than or equal to 16"),
        ("universe", "fuel = 10", "fuel = 5\nFUEL = 5", "space_cards: 'fuel' and 'FUEL' are the"),
        ("universe", "fire = { tiles = 3", "fire = { tiles = 8", "planets: there are 17, and the"),
        ("universe", "gas = {", "# {", "planets: 'gas' is missing"),
        ("universe", '"+2"', '"+4"', r"roulette: Unknown cell '\+4'"),
        ("universe", '"start", ', "", "roulette: its first cell"),
    ],
)
def test_a_bad_file_is_refused_with_its_name_the_field_and_the_cause(
    option, old, new, message, save
):
    text = SOURCES[option][1]
    assert old in text
    path = save(text.replace(old, new))
    with pytest.raises(pe.InvalidInput, match=f"{re.escape(str(path))}: {message}"):
        load(option, path, players=3)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([["harbor", 0, 0], ["harbor", 1, 1]], "'harbor' stands twice"),
        ([["harbor", 0, 0], ["Harbor ", 1, 1]], "are the same name"),
        ([["harbor", [0, 0]]], r"each is a name, an x and a y, unlike \['harbor', \[0, 0\]\]"),
        ([[number, 0, 0] for number in range(32)], "there are 32, and the limit is 31"),
    ],
)
def test_bad_rows_of_places_are_refused(rows, message):
    with pytest.raises(pe.InvalidInput, match=f"places: .*{message}"):
        load("board", load("board", "small").rules["board"] | {"places": rows})


def test_files_that_cannot_be_read_say_so(save, tmp_path):
    for source, message in [
        (tmp_path / "gone.toml", "gone.toml: cannot be read"),
        (tmp_path, "cannot be read"),
        (save(BOARD.encode("cp1252")), "Save it as UTF-8"),
        (save('{"die": [], "die": []}', "a.json"), "'die' stands twice"),
        ("smal", "Unknown preset 'smal'. Did you mean 'small'"),
    ]:
        with pytest.raises(pe.InvalidInput, match=message):
            load("board", source)


def test_version_2_is_plain_toml(save):
    loose = BOARD.replace('"big bear" =', "big bear =")
    for text in (f"version = 1\n{loose}", f"version = 2\n{BOARD}"):
        assert load("board", save(text)) is load("board", save(BOARD))
    with pytest.raises(pe.InvalidInput, match=r"line 17, column 5.*bare keys with spaces"):
        load("board", save(f"version = 2\n{loose}"))


def test_toml_is_mended_only_outside_its_strings(save):
    text = 'Fast = True\nnote = "a b = True"  # c d = TRUE\n[Rule Set]\né x = [\n  [1]\n]\n'
    expected = {"Fast": True, "note": "a b = True", "Rule Set": {"é x": [[1]]}}
    assert read_document(save(text)) == expected
    text = 'a.b = [False]\nnote = """\na b = True\n"""\n'
    assert read_document(save(text)) == {"a": {"b": [False]}, "note": "a b = True\n"}
