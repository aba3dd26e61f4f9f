"""Large or deep input is refused at little cost and in few words; a failed write loses nothing."""

import errno
import json
import os
from dataclasses import replace

import pytest
from kuhn_poker import SPEC
from pydantic import ValidationError

import planets_env as pe
from planets_agents._evaluation.benchmark.result import BenchmarkResult
from planets_agents.policies.files import Header
from planets_agents.replay.preferences import Preferences
from planets_agents.reports.formats import as_csv
from planets_env.core import registry
from planets_env.core.record_format import SavedRecord
from planets_env.core.state_format import SavedGame
from planets_env.games.mission_planets.universe import Universe
from planets_env.games.space_pirates.board import Board
from planets_env.utils.files import (
    MAX_DEPTH,
    MAX_DOCUMENT_BYTES,
    parse_json,
    read_document,
    write_atomically,
)

LONG = "ab " * 100_000


@pytest.mark.parametrize(
    "model", [SavedGame, SavedRecord, Board, Universe, Header, BenchmarkResult, Preferences]
)
@pytest.mark.parametrize("item", [0.5, float("nan"), [[]], {"a": []}])
def test_a_thousand_wrong_items_are_not_a_thousand_errors(model, item):
    for wrong in ([item] * 1001, [[item] * 1001], {str(key): item for key in range(1001)}):
        with pytest.raises(ValidationError) as refusal:
            model.model_validate({key: wrong for key in model.model_fields if key != "version"})
        assert refusal.value.error_count() < 3 * len(model.model_fields)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"a":' + "[" * 300 + "0" + "]" * 300 + "}", "nested more than 200"),
        ('{"a":' + "[" * 100_000, "nested more than 200"),
        ("a = " + "{ a = " * 210 + "0" + "}" * 210, "nested more than 200"),
        ("a = " + "[" * 10_000, "nested more than 200"),
        ("a" + ".a" * 10_000 + " = 0", "dotted key has more than 16"),
        ("[a" + ' . "a,\\""' * 10_000 + "]", "dotted key has more than 16"),
        ("a = [" + "0," * 100_000 + "]", "more than 100,000 lines and entries"),
    ],
    ids=lambda text: text[:12],
)
def test_a_deep_or_crowded_file_is_refused(text, cause, tmp_path):
    (tmp_path / "file").write_text(text)
    with pytest.raises(pe.InvalidInput, match=cause):
        read_document(tmp_path / "file")


def test_a_long_header_may_not_be_crowded():
    assert len(parse_json(f'"{"a" * 2**24}"', "header")) == 2**24
    with pytest.raises(pe.InvalidInput, match="more than 8,388,608 values"):
        parse_json(b"[" + b"[]," * 2**23, "header")


def test_notes_that_can_be_saved_can_be_loaded():
    game, note = pe.Game("space_pirates"), 0
    for _ in range(MAX_DEPTH - 2):
        note = [note]
    assert pe.Record.from_json(game.record(notes={"a": note}).to_json()).notes == {"a": note}
    with pytest.raises(pe.InvalidInput, match=r"notes: .*nested"):
        game.record(notes={"a": [note]})


def edited_record(**changes):
    return json.dumps(json.loads(pe.Game("space_pirates").record().to_json()) | changes)


@pytest.mark.parametrize(
    "mistake",
    [
        lambda: pe.Game(LONG),
        lambda: pe.Game("space_pirates", LONG),
        lambda: pe.Game("space_pirates", -(10**5000)),
        lambda: pe.Game("space_pirates", **{LONG: 1}),
        lambda: pe.Game("space_pirates", board=LONG.replace(" ", "/")),
        lambda: pe.Game("space_pirates", board={"places": {LONG: [0, 0]}}),
        lambda: pe.Game("space_pirates").step(LONG),
        lambda: pe.gym_env("space_pirates", LONG),
        lambda: pe.Record.from_json(edited_record(actions=[LONG])),
        lambda: pe.Record.from_json(edited_record(exact={LONG: LONG})),
        lambda: pe.Record.from_json(json.dumps([LONG] * 2).replace(",", ":").replace("[", "{")),
    ],
)
def test_a_message_quotes_little_of_its_input(mistake):
    with pytest.raises(pe.PlanetsError) as refusal:
        mistake()
    assert len(str(refusal.value)) < 900


def test_a_cut_message_keeps_its_subject_and_its_cause():
    message = str(pe.InvalidInput(f"game.json: {LONG} is no move."))
    assert message.startswith("game.json: ab") and message.endswith("is no move.")


@pytest.mark.parametrize(
    ("name", "cell"),
    [
        ("=1+1", "'=1+1"),
        (" @a", "' @a"),
        ("\t-1", "\\t-1"),
        ("\uff1d1", "'\uff1d1"),
        ("a;=1", "a;'=1"),
        ("a-b; c", "a-b; c"),
    ],
)
def test_no_name_is_a_formula(name, cell):
    assert as_csv([{name: name}, {"rate": -1}]) == f'"{cell}","rate"\n"{cell}",""\n"",-1\n'


def test_a_failed_write_keeps_the_last_good_file(tmp_path, monkeypatch):
    def full_disk(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    path = tmp_path / f"{'a' * 245}.json"
    write_atomically(path, "good")
    monkeypatch.setattr(os, "fsync", full_disk)
    for target in (path, path / "below", tmp_path / "a\0b"):
        with pytest.raises(pe.InvalidInput, match=r"^.*: cannot be written: .*\.$"):
            write_atomically(target, "new")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["good"]


def test_a_record_is_saved_only_if_it_loads_again(tmp_path, monkeypatch):
    path, game = tmp_path / "game.json", pe.Game("space_pirates")
    long = game.record(notes={"talk": "a" * MAX_DOCUMENT_BYTES, "number": 10**4200})
    long.save(path)
    assert pe.Record.load(path).notes == long.notes
    monkeypatch.setattr("planets_env.core.record_format.MAX_BYTES", MAX_DOCUMENT_BYTES)
    with pytest.raises(pe.InvalidInput, match="too long to be loaded again"):
        long.save(tmp_path / "other.json")
    assert list(tmp_path.iterdir()) == [path]


def test_a_state_is_saved_only_if_it_loads_again(monkeypatch):
    monkeypatch.setattr("planets_env.utils.files.MAX_DOCUMENT_BYTES", 100)
    monkeypatch.setattr("planets_env.utils.files._MOST_VALUES", 50)
    with pytest.raises(pe.InvalidInput, match="too long to be loaded again"):
        pe.Game("space_pirates").to_json()


def test_a_state_with_an_option_in_words_loads(monkeypatch):
    class Options(SPEC.options):
        variant: str = "friendly"

    monkeypatch.setattr(registry, "_SPECS", registry.registered_games())
    registry.add_game("worded-v0", replace(SPEC, options=Options))
    text = pe.Game("worded", variant="fierce").to_json()
    assert pe.Game.from_json(text).ruleset.options.variant == "fierce"
