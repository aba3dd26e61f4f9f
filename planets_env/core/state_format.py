"""A game as JSON: its options, and each saved field of its state and journal by name."""

import json
import zlib
from typing import Any, Literal

import numpy as np
from pydantic import Field as Limit

from planets_env._util.checks import Model, Whole, integer, validated
from planets_env._util.errors import InvalidInput, unknown
from planets_env._util.files import parse_json
from planets_env.core.definition.events import EventForms, read_events
from planets_env.core.definition.integrity import require
from planets_env.core.engine.journal import Column, Journal
from planets_env.core.engine.streams import MAX_SEED
from planets_env.core.engine.structs import Field, Struct
from planets_env.core.ruleset import Ruleset, make_ruleset

VERSION = 1


class SavedGame(Model):
    format: Literal["planets-state"]
    version: Literal[1]
    game: str
    rules: dict[str, Any]
    numbering: Whole | None = None
    """A checksum of the action names, since the state numbers places by their order in `rules`."""
    seed: Whole | None = Limit(ge=0, le=MAX_SEED)
    history: list[Whole]
    state: dict[str, Any]
    journal: dict[str, Any]


def dump_game(ruleset: Ruleset, buffer: bytearray, seed: int | None, history: list[int]) -> str:
    saved = {
        "format": "planets-state",
        "version": VERSION,
        "game": ruleset.id,
        "rules": ruleset.rules,
        "numbering": _numbering(ruleset),
        "seed": seed,
        "history": history,
        "state": _dump(ruleset.engine.state(buffer)),
        "journal": _dump(ruleset.journal(buffer)),
    }
    return json.dumps(saved, separators=(",", ":"))


def load_game(text: str) -> tuple[Ruleset, bytearray, int | None, list[int]]:
    """The ruleset, buffer, seed and history of a saved game, all checked."""
    saved = validated(SavedGame, parse_json(text, "saved game"), "saved game")
    for key, value in saved.rules.items():
        if isinstance(value, str):  # A saved game may come from anyone, so it names no files.
            raise InvalidInput(f"saved game: rules.{key} must be given in full, not as text.")
    ruleset = make_ruleset(saved.game, saved.rules)
    if saved.numbering not in (None, _numbering(ruleset)):
        raise InvalidInput(
            "saved game: rules: places or tiles were renamed or put in another order, "
            "perhaps by a tool that sorts keys."
        )
    world = integer("saved game: state.world", saved.state.get("world"), 0, len(ruleset.worlds) - 1)
    buffer = ruleset.blank_game(world)
    state, journal = ruleset.engine.state(buffer), ruleset.journal(buffer)
    _load(state, saved.state, "state")
    _load(journal, saved.journal, "journal")
    ruleset.spec.restore(state)

    require(all(-1 <= a < ruleset.action_count for a in saved.history), "an unknown past action")
    _check_journal(journal, ruleset.spec.event_forms(ruleset.worlds[world]), ruleset.players)
    return ruleset, buffer, saved.seed, saved.history


def _numbering(ruleset: Ruleset) -> int:
    return zlib.crc32("\n".join(ruleset.action_names).encode())


def _check_journal(journal: Journal, forms: EventForms, players: int) -> None:
    require(max(journal.read) <= journal.written, "a seat has read events that never were")
    cells = np.delete(np.asarray(journal.events), Column.SECRET, axis=1)
    require((cells >= 0).all(), "an event holds a negative number")
    try:
        events = list(read_events(journal, min(journal.read), forms))
    except (LookupError, ValueError):
        raise InvalidInput("saved game: journal.events: an event cannot be read.") from None
    for event in events:
        others = event.details.get("opponent", 0), *event.details.get("owners", ())
        require(max(event.seat, *others, *event.witnesses) < players, "an event has no such seat")


def _saved_fields(struct: Struct) -> dict[str, Field]:
    return {name: field for name, field in struct.fields.items() if field.saved}


def _dump(struct: Struct) -> dict[str, Any]:
    return {name: struct.record[name][0].tolist() for name in _saved_fields(struct)}


def _load(struct: Struct, values: dict[str, Any], part: str) -> None:
    fields = _saved_fields(struct)
    for name in values.keys() - fields.keys():
        raise InvalidInput(f"saved game: {part}: {unknown('field', name, fields)}")
    for name, field in fields.items():
        if not _fits(values.get(name), field, field.shape):
            amount = " by ".join(map(str, field.shape)) or "one"
            raise InvalidInput(
                f"saved game: {part}.{name} must be {amount} of the whole numbers "
                f"from {field.low} to {field.high}."
            )
        struct.record[name] = np.array(values[name], field.dtype)


def _fits(value: Any, field: Field, shape: tuple[int, ...]) -> bool:
    if not shape:
        return type(value) is int and field.low <= value <= field.high
    return (
        isinstance(value, list)
        and len(value) == shape[0]
        and all(_fits(item, field, shape[1:]) for item in value)
    )
