"""A game as JSON: its options, and each saved field of its state and journal by name."""

import json
from typing import Any, Literal

import numpy as np
from pydantic import Field as Limit

from planets_env.core.definition.components import check_self_contained
from planets_env.core.definition.events import EventForms, read_events
from planets_env.core.definition.integrity import require
from planets_env.core.engine.game_kernels import REFUSED
from planets_env.core.engine.journal import Column, Journal
from planets_env.core.engine.play import NO_ACTION, forced_action
from planets_env.core.engine.state import EVENT_WIDTH
from planets_env.core.engine.streams import MAX_SEED
from planets_env.core.engine.structs import Field, Struct, ints
from planets_env.core.journals import refill, rows_since
from planets_env.core.numbering import check_numbering, numbering, refuse_sorted_board
from planets_env.core.registry import find_game
from planets_env.core.ruleset import Ruleset, make_ruleset
from planets_env.utils.arrays import Array
from planets_env.utils.checks import Model, Whole, integer, validated
from planets_env.utils.errors import InvalidInput, unknown
from planets_env.utils.exact import EXACT, looks_rounded, restore_json, with_exact
from planets_env.utils.files import check_readable, parse_json

VERSION = 2
_RING_OF_VERSION_1 = 128
_EVENT_CELL = ints(low=-1, high=127)
_MOST_EVENTS = 2**52
"""A count past this is wound back on loading, so that no play can take it to its limit."""


class SavedGame(Model):
    format: Literal["planets-state"]
    version: Literal[1, 2]
    game: str
    rules: dict[str, Any] | None = None
    numbering: Whole | None = None
    seed: Whole | None = Limit(ge=0, le=MAX_SEED)
    history: list[Whole]
    state: dict[str, Any]
    journal: dict[str, Any]


def dump_game(
    ruleset: Ruleset, buffer: bytearray, seed: int | None, history: list[int], with_rules: bool
) -> str:
    rules = {"rules": ruleset.rules, "numbering": numbering(ruleset)} if with_rules else {}
    saved = {
        "format": "planets-state",
        "version": VERSION,
        "game": ruleset.id,
        **rules,
        "seed": seed,
        "history": history,
        "state": _dump(ruleset.engine.state(buffer)),
        "journal": _dump_journal(ruleset, buffer),
    }
    text = _as_text(with_exact(saved))
    check_readable(text, "The game")
    return text


def _as_text(saved: dict[str, Any]) -> str:
    return json.dumps(saved, separators=(",", ":"))


def load_game(text: str, known: Ruleset | None) -> tuple[Ruleset, bytearray, int | None, list[int]]:
    """The ruleset, buffer, seed and history of a saved game, all checked."""
    data = parse_json(text, "saved game")
    protected = isinstance(data, dict) and EXACT in data
    saved = validated(SavedGame, restore_json(data, "saved game"), "saved game")
    ruleset = _ruleset_of(saved, protected, known)
    world = integer("saved game: state.world", saved.state.get("world"), 0, len(ruleset.worlds) - 1)
    buffer = ruleset.blank_game(world)
    state = ruleset.engine.state(buffer)
    _load(state, saved.state, "state")
    ruleset.spec.restore(state)

    require(all(-1 <= a < ruleset.action_count for a in saved.history), "an unknown past action")
    _load_journal(saved, ruleset, ruleset.notes(buffer), world)
    if not protected and looks_rounded(data) and not _has_its_own_seed(saved, ruleset, text, data):
        raise InvalidInput(
            "saved game: its seed was rounded, as jq and JavaScript do, so it would roll other "
            f'dice. Load the original, or add "{EXACT}": {{}} to play on with this seed.'
        )
    return ruleset, buffer, saved.seed, saved.history


def _ruleset_of(saved: SavedGame, protected: bool, known: Ruleset | None) -> Ruleset:
    if saved.rules is None:
        if known is None or known.id != saved.game:
            raise InvalidInput(
                "saved game: rules: is missing, and no ruleset of its game is given."
            )
        return known
    check_self_contained(find_game(saved.game)[1].options, saved.rules)
    if saved.numbering is None and not protected:
        refuse_sorted_board(saved.rules, "saved game")
    ruleset = make_ruleset(saved.game, saved.rules)
    check_numbering(saved.numbering, ruleset, "saved game")
    return ruleset


def _has_its_own_seed(saved: SavedGame, ruleset: Ruleset, text: str, data: Any) -> bool:
    """Tell a seed of version 1 that only looks rounded from one that is."""
    if saved.seed is None:  # It cannot be dealt again, but most tools show in the text.
        rules = {key: value for key, value in ruleset.rules.items() if key in (saved.rules or ())}
        return text.strip() == _as_text(data | {"rules": rules})
    replayed = ruleset.blank_game(saved.state["world"])
    ruleset.kernels.start(replayed, saved.seed)
    if any(action < 0 for action in saved.history):  # After a forfeit no die is rolled.
        return True
    for action in saved.history[:-1]:
        ruleset.kernels.step(replayed, action, True)
    # It may have been saved amid the forced moves that follow its last action.
    state, action = ruleset.engine.state(replayed), (saved.history or [NO_ACTION])[-1]
    while action != NO_ACTION and ruleset.kernels.step(replayed, action, False) != REFUSED:
        if _dump(state) == saved.state:
            return True
        action = forced_action(state)
    return _dump(state) == saved.state


def _dump_journal(ruleset: Ruleset, buffer: bytearray) -> dict[str, Any]:
    """With the events that some seat has yet to read, the oldest first."""
    journal = ruleset.journal(buffer)
    unread = rows_since(ruleset.notes(buffer), min(list(journal.read)[: ruleset.players]))
    return {**_dump(journal), "events": unread.tolist()}


def _load_journal(saved: SavedGame, ruleset: Ruleset, notes: Array, world: int) -> None:
    journal, counts = Journal(notes), dict(saved.journal)
    events = counts.pop("events", None)
    _load(journal, counts, "journal")
    require(max(journal.read) <= journal.written, "a seat has read events that never were")
    length = len(events) if isinstance(events, list) and saved.version > 1 else _RING_OF_VERSION_1
    if not _fits(events, _EVENT_CELL, (length, EVENT_WIDTH)):
        raise InvalidInput(
            f"saved game: journal.events must be rows of {EVENT_WIDTH} small numbers."
        )
    rows = np.array(events, np.int8).reshape(-1, EVENT_WIDTH)
    if saved.version == 1:  # It holds a ring, in which event n has row n modulo its length.
        rows = np.roll(rows, -(journal.written % length), axis=0)
    unread = journal.written - min(list(journal.read)[: ruleset.players])
    refill(notes, ruleset.options.max_events, rows := rows[max(len(rows) - unread, 0) :])
    _check_events(rows, ruleset.spec.event_forms(ruleset.worlds[world]), ruleset.players)

    surplus = journal.written - _MOST_EVENTS // 2 if journal.written > _MOST_EVENTS else 0
    journal.written -= surplus
    for seat, read in enumerate(journal.read):
        journal.read[seat] = max(0, read - surplus)


def _check_events(rows: Array, forms: EventForms, players: int) -> None:
    require((np.delete(rows, Column.SECRET, 1) >= 0).all(), "an event holds a negative number")
    try:
        events = read_events(rows, forms)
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
    if strange := values.keys() - fields.keys():
        raise InvalidInput(f"saved game: {part}: {unknown('field', min(strange), fields)}")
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
