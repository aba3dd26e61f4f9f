"""How a record is laid out as JSON."""

import json
from collections.abc import Iterator, Mapping, Sequence
from hashlib import blake2b
from itertools import chain, zip_longest
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, JsonValue, StrictBool

from planets_env.core.definition.actions import spelling
from planets_env.core.definition.components import (
    DEFAULT_COMPONENTS,
    check_self_contained,
    component_options,
)
from planets_env.core.engine.streams import MAX_SEED
from planets_env.core.game import Game
from planets_env.core.numbering import check_numbering, numbering, refuse_sorted_board
from planets_env.core.registry import find_game
from planets_env.core.ruleset import Ruleset, make_ruleset
from planets_env.utils.checks import Model, Whole, validated
from planets_env.utils.errors import InvalidInput
from planets_env.utils.exact import EXACT, restore_json, same_in_order, with_exact
from planets_env.utils.files import check_depth, check_readable, parse_json

FORMAT = "planets-record"
VERSION = 2
MAX_BYTES = 2**27
"""Room for about as many actions as `parse_json` takes, which is eight million."""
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


def _writable(notes: Any) -> Any:
    """Refuse notes that could be saved and not loaded again."""
    if isinstance(notes, Mapping):
        try:
            json.dumps(dict(notes), allow_nan=False)
        except (TypeError, ValueError, RecursionError) as error:
            raise ValueError(f"must be JSON data with finite numbers: {error}") from None
        check_depth([dict(notes)])
    return notes


class Labels(Model):
    """The parts of a record that no replay depends on, and that users may edit."""

    agents: tuple[str, ...] = ()
    notes: Annotated[dict[str, JsonValue], BeforeValidator(_writable)] = Field(default_factory=dict)

    def check_seats(self, players: int, source: str) -> None:
        if len(self.agents) not in (0, players):
            raise InvalidInput(f"{source}: agents: {len(self.agents)} names for {players} seats.")


class SavedRecord(Labels):
    format: Literal["planets-record"]
    version: Literal[1, 2]
    game: str
    rules: dict[str, Any]
    numbering: Whole | None = None
    seed: Whole = Field(ge=0, le=MAX_SEED)
    standing: Standing
    actions: tuple[str, ...]
    checks: str
    """A few digits for the set-up and for each move, which show where an edit was made."""


def dump_record(
    ruleset: Ruleset,
    seed: int,
    actions: Sequence[str],
    standing: Standing,
    agents: Sequence[str],
    notes: Mapping[str, Any],
) -> str:
    """One key a line, so that the head of a file tells what game it holds."""
    rules = _brief_rules(ruleset)
    saved = {
        "format": FORMAT,
        "version": VERSION,
        "game": ruleset.id,
        "rules": rules,
        "numbering": numbering(ruleset),
        "seed": seed,
        "agents": agents,
        "standing": standing.model_dump(),
        "actions": actions,
        "checks": "".join(_checks(ruleset.id, rules, seed, actions)),
        "notes": dict(notes),
    }
    lines = (f' "{key}": {json.dumps(value)}' for key, value in with_exact(saved).items())
    text = "{\n" + ",\n".join(lines) + "\n}\n"
    check_readable(text, "The record", MAX_BYTES)
    return text


def parse_record(text: str, source: str) -> SavedRecord:
    data = parse_json(text, source)
    if not isinstance(data, dict) or data.get("format") != FORMAT:
        raise InvalidInput(f'{source}: is not a record: it lacks "format": "{FORMAT}".')
    protected = EXACT in data
    saved = validated(SavedRecord, restore_json(data, source), source)
    if saved.numbering is None and not protected:
        refuse_sorted_board(saved.rules, source)
    return saved


def first_altered_move(saved: SavedRecord) -> int | None:
    """The number of the first move that does not fit its check, where 0 is the set-up."""
    starts = range(0, len(saved.checks), _CHECK_DIGITS)
    stored = (saved.checks[start : start + _CHECK_DIGITS].lower() for start in starts)
    due = _checks(saved.game, saved.rules, saved.seed, saved.actions, saved.version)
    pairs = zip_longest(stored, due)
    return next((number for number, (was, now) in enumerate(pairs) if was != now), None)


def ruleset_of(saved: SavedRecord, source: str) -> Ruleset:
    """The record's game and options."""
    try:
        check_self_contained(find_game(saved.game)[1].options, saved.rules)
        ruleset = make_ruleset(saved.game, saved.rules)
    except InvalidInput as error:
        raise InvalidInput(f"{source}: {error}") from None
    check_numbering(saved.numbering, ruleset, source)
    return ruleset


def _brief_rules(ruleset: Ruleset) -> dict[str, Any]:
    """Every option, with the default board or universe by name and any other in full."""
    rules, options = ruleset.rules, ruleset.spec.options
    for key in component_options(options):
        has_preset = options.model_fields[key].default == DEFAULT_COMPONENTS
        if has_preset and same_in_order(rules[key], make_ruleset(ruleset.id, {}).rules[key]):
            rules = rules | {key: DEFAULT_COMPONENTS}
    return rules


def _checks(
    game: str, rules: Mapping[str, Any], seed: int, actions: Sequence[str], version: int = VERSION
) -> Iterator[str]:
    # They hash the record's own words and not the engine's state, which a release may lay out anew.
    if version > 1:
        rules = json.loads(json.dumps(rules), parse_float=_without_point_zero)
    running = blake2b(digest_size=8)
    for part in chain([[game, rules, seed]], map(spelling, actions)):
        running.update(json.dumps(part, sort_keys=True).encode())
        yield running.hexdigest()[:_CHECK_DIGITS]


def _without_point_zero(digits: str) -> float:
    """Many tools write `1.0` as `1`."""
    return int(number) if (number := float(digits)).is_integer() else number
