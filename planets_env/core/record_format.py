"""How a record is laid out as JSON."""

import json
from collections.abc import Iterator, Mapping, Sequence
from hashlib import blake2b
from itertools import zip_longest
from typing import TYPE_CHECKING, Any, Literal, Self

from pydantic import ConfigDict, Field, JsonValue, StrictBool

from planets_env._util.checks import Model, Whole, validated
from planets_env._util.errors import InvalidInput
from planets_env._util.files import parse_json
from planets_env.core.definition.actions import spelling
from planets_env.core.engine.streams import MAX_SEED
from planets_env.core.game import Game
from planets_env.core.ruleset import Ruleset, make_ruleset

if TYPE_CHECKING:
    from planets_env.core.records import Record

FORMAT = "planets-record"
VERSION = 1
_DEFAULT_COMPONENTS = "default"
_CHECK_DIGITS = 4


class Standing(Model):
    """Where a game stands. A replay has to arrive at the same."""

    turns: Whole
    scores: tuple[Whole, ...]
    done: StrictBool
    winners: tuple[Whole, ...]

    @classmethod
    def of(cls, game: Game) -> Self:
        return cls(turns=game.turns, scores=game.scores, done=game.done, winners=game.winners)


class Labels(Model):
    """The parts of a record that no replay depends on, and that users may edit."""

    model_config = ConfigDict(allow_inf_nan=False)

    agents: tuple[str, ...] = ()
    notes: dict[str, JsonValue] = Field(default_factory=dict)

    def check_seats(self, players: int, source: str) -> None:
        if len(self.agents) not in (0, players):
            raise InvalidInput(f"{source}: agents: {len(self.agents)} names for {players} seats.")


class SavedRecord(Labels):
    format: Literal["planets-record"]
    version: Literal[1]
    game: str
    rules: dict[str, Any]
    seed: Whole = Field(ge=0, le=MAX_SEED)
    standing: Standing
    actions: tuple[str, ...]
    checks: str
    """A few digits for the set-up and for each move, which show where an edit was made."""


def dump_record(record: "Record") -> str:
    """One key a line, so that the head of a file tells what game it holds."""
    game, rules = record.ruleset.id, _brief_rules(record.ruleset)
    saved = {
        "format": FORMAT,
        "version": VERSION,
        "game": game,
        "rules": rules,
        "seed": record.seed,
        "agents": record.agents,
        "standing": record.standing.model_dump(),
        "actions": record.actions,
        "checks": "".join(_checks(game, rules, record.seed, record.actions)),
        "notes": dict(record.notes),
    }
    lines = (f' "{key}": {json.dumps(value)}' for key, value in saved.items())
    return "{\n" + ",\n".join(lines) + "\n}\n"


def parse_record(text: str, source: str) -> SavedRecord:
    data = parse_json(text, source)
    if not isinstance(data, dict) or data.get("format") != FORMAT:
        raise InvalidInput(f'{source}: is not a record: it lacks "format": "{FORMAT}".')
    return validated(SavedRecord, data, source)


def first_altered_move(saved: SavedRecord) -> int | None:
    """The number of the first move that does not fit its check, where 0 is the set-up."""
    starts = range(0, len(saved.checks), _CHECK_DIGITS)
    stored = (saved.checks[start : start + _CHECK_DIGITS].lower() for start in starts)
    pairs = zip_longest(stored, _checks(saved.game, saved.rules, saved.seed, saved.actions))
    return next((number for number, (was, now) in enumerate(pairs) if was != now), None)


def ruleset_of(saved: SavedRecord, source: str) -> Ruleset:
    """The record's game and options. A record may come from anyone, so it names no files."""
    try:
        for key in _component_options(make_ruleset(saved.game, {})):
            value = saved.rules.get(key)
            parts = value if isinstance(value, list) else [value]
            if any(isinstance(part, str) and part != _DEFAULT_COMPONENTS for part in parts):
                raise InvalidInput(f'rules.{key} must be "default" or given in full.')
        return make_ruleset(saved.game, saved.rules)
    except InvalidInput as error:
        raise InvalidInput(f"{source}: {error}") from None


def _brief_rules(ruleset: Ruleset) -> dict[str, Any]:
    """Every option, with the default board or universe by name and any other in full."""
    defaults = make_ruleset(ruleset.id, {}).options
    return ruleset.rules | {
        key: _DEFAULT_COMPONENTS
        for key in _component_options(ruleset)
        if getattr(ruleset.options, key) == getattr(defaults, key)
    }


def _component_options(ruleset: Ruleset) -> list[str]:
    fields = ruleset.spec.options.model_fields
    return [key for key, option in fields.items() if option.default == _DEFAULT_COMPONENTS]


def _checks(
    game: str, rules: Mapping[str, Any], seed: int, actions: Sequence[str]
) -> Iterator[str]:
    # They hash the record's own words and not the engine's state, which a release may lay out anew.
    running = blake2b(digest_size=8)
    for part in ([game, rules, seed], *map(spelling, actions)):
        running.update(json.dumps(part, sort_keys=True).encode())
        yield running.hexdigest()[:_CHECK_DIGITS]
