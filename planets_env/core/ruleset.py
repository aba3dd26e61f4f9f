"""A game together with one choice of its options."""

import struct
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any
from weakref import WeakValueDictionary

import numpy as np

from planets_env.core.definition.actions import shared_names, spelling
from planets_env.core.definition.layout import Layout
from planets_env.core.definition.options import BaseOptions
from planets_env.core.engine.journal import Journal
from planets_env.core.engine.state import NOBODY, BaseState
from planets_env.core.engine.structs import Buffer
from planets_env.core.journals import journal_size, transcribe
from planets_env.core.registry import find_game
from planets_env.utils.arrays import Array
from planets_env.utils.checks import validated
from planets_env.utils.errors import InvalidInput, unknown

_USUAL_NEWS = 64
_LIMIT, _LIMIT_AT = struct.Struct(Journal.fields["limit"].dtype.char), Journal.offset("limit")


class Ruleset:
    """All that games with the same name and options share. Get one from `ruleset`.

    Attributes:
        id: The game's name with its version, such as `mission_planets-v0`.
        options: Every option, defaults included.
        worlds: The boards or universes. Each game's seed picks one uniformly.
        action_names: The name of each action id. Where worlds name one differently it is
            `kind:#n`, and only a game or a view has the name that holds in its own world.
        observation: Names and bounds of an observation's features.
        full_state: The same for the full state that a critic may use.
        compiled: The engine whose kernels write these observations.
    """

    def __init__(self, game_id: str, options: BaseOptions) -> None:
        self.id, self.spec = find_game(game_id)
        self.name = self.id.rpartition("-v")[0]
        self.options = options
        self.players = options.players
        self.engine = engine = self.spec.engine
        if options.observe_previews and engine.rules.preview is None:
            raise InvalidInput(f"{self.id} has no previews, so observe_previews must be false.")
        self.compiled = engine.with_previews if options.observe_previews else engine
        self.kernels = self.compiled.game_kernels
        self.worlds = self.spec.worlds(options)

        self.action_count = engine.action_count
        numbers = tuple(map(str, range(self.action_count)))
        namings: dict[tuple[str, ...], tuple[str, ...]] = {}  # Alike worlds share one tuple.
        named = (self.spec.action_names(world) or numbers for world in self.worlds)
        self.names_by_world = [namings.setdefault(names, names) for names in named]
        self.action_names, self.named_alike = shared_names(namings), len(namings) == 1
        self.action_ids = _ids(self.action_names)
        seen = [engine.observation]
        if options.observe_graph:
            seen.append(engine.graph)
        if options.observe_previews:
            seen.append(engine.previews)
        self.observation = Layout(*seen)
        self.full_state = Layout(*seen, engine.secrets)

        # Byte offsets, worked out once. A game is its state and its journal. A view is a mask and
        # an observation, then a game whose journal is cut short after its news.
        self.state_size = engine.state.size
        self.game_size = self.state_size + journal_size(options.max_events)
        self.choices_at = self.state_size + Journal.offset("choices")
        self.choice_count_at = self.state_size + Journal.offset("choice_count")
        self.observation_end = self.action_count + self.observation.size
        self.mask_cells = slice(0, self.action_count)
        self.observation_cells = slice(self.action_count, self.observation_end)
        self.known_at = -(-self.observation_end // 8) * 8
        self.usual_view_size = self.view_size(_USUAL_NEWS)

        self.templates = np.zeros((len(self.worlds), self.state_size), np.int8)
        for index, template in enumerate(self.templates):
            self._prepare(engine.state(template), index)
        self.templates.setflags(write=False)

    def _prepare(self, state: BaseState, world: int) -> None:
        state.players = self.options.players
        state.max_rounds = self.options.max_rounds
        state.skip_forced = self.options.skip_forced
        state.observe_graph = self.options.observe_graph
        state.forfeiter = NOBODY
        state.world = world
        self.spec.prepare(state, self.options, self.worlds[world])

    @property
    def rules(self) -> dict[str, Any]:
        """Every option as JSON data, the components in full, so that it needs no other file."""
        return self.options.model_dump(mode="json")

    def action_id(self, name: str, world: int) -> int | None:
        """The id that goes by a name in one world, or else in `action_names`."""
        own = self.action_ids if self.named_alike else _ids(self.names_by_world[world])
        return own.get(key := spelling(name), self.action_ids.get(key))

    def blank_game(self, world: int) -> bytearray:
        """The buffer of a game that is not dealt yet."""
        return self.game_buffer(self.templates[world])

    def game_buffer(self, state: Array, notes: Array | None = None) -> bytearray:
        """A copy of a state, followed by a copy of a journal or else an empty one."""
        buffer = bytearray(state[: self.state_size].tobytes().ljust(self.game_size, b"\0"))
        if notes is not None and len(notes):
            transcribe(notes, self.notes(buffer), self.options.max_events)
        else:
            _LIMIT.pack_into(buffer, self.state_size + _LIMIT_AT, self.options.max_events)
        return buffer

    def view_size(self, events: int) -> int:
        """The bytes of a view with room for so many events."""
        return self.known_at + self.state_size + journal_size(events)

    def notes(self, game: Buffer) -> Array:
        """The bytes of a game's journal, not a copy."""
        return np.frombuffer(game, np.int8, offset=self.state_size)

    def journal(self, game: Buffer) -> Journal:
        return Journal(game, self.state_size)

    @property
    def event_kinds(self) -> dict[int, tuple[str, ...]]:
        """For each number in a history's first column: the event's name, then its details'."""
        forms = self.spec.event_forms(self.worlds[0])
        return {int(k): (k.label, *(d.name for d in form.details)) for k, form in forms.items()}

    def __reduce__(self) -> tuple[Any, ...]:
        return _shared, (self.id, self.options)

    def __repr__(self) -> str:
        return f"<Ruleset {self.id} for {self.players} players>"


@lru_cache(maxsize=256)
def _ids(names: tuple[str, ...]) -> dict[str, int]:
    return {spelling(name): action for action, name in enumerate(names)}


_IN_USE = WeakValueDictionary[tuple[str, str], Ruleset]()
"""Equal options give one object for as long as anybody holds it, whatever the caches forget."""


def ruleset(name: str, /, **rules: Any) -> Ruleset:
    """Check a game's name and options."""
    return make_ruleset(name, rules)


def make_ruleset(name: str, rules: Mapping[str, Any]) -> Ruleset:
    """As `ruleset`, for options that come from a file."""
    game_id, _ = find_game(name)
    # Any other value might be a file, which has to be read again.
    if all(type(value) in (int, bool) for value in rules.values()):
        return _with_plain_options(game_id, **rules)
    return _validate(game_id, rules)


def make_rulesets(name: str, rules: Mapping[str, Any]) -> tuple[Ruleset, ...]:
    """One ruleset for each entry of `players`, which here may be a list."""
    counts = rules.get("players")
    if isinstance(counts, np.ndarray):
        counts = counts.tolist()
    if isinstance(counts, str) or not isinstance(counts, Sequence):
        return (make_ruleset(name, rules),)
    if len(counts) == 0:
        raise InvalidInput("players must not be an empty list.")
    return tuple(make_ruleset(name, {**rules, "players": count}) for count in counts)


@lru_cache(maxsize=256, typed=True)
def _with_plain_options(game_id: str, /, **rules: Any) -> Ruleset:
    return _validate(game_id, rules)


def _validate(game_id: str, rules: Mapping[str, Any]) -> Ruleset:
    options = find_game(game_id)[1].options
    for key in rules:
        if key not in options.model_fields:
            raise InvalidInput(f"{game_id}: {unknown('option', key, options.model_fields)}")
    return _shared(game_id, validated(options, dict(rules), game_id))


def _shared(game_id: str, options: BaseOptions) -> Ruleset:
    return _from_json(game_id, options.model_dump_json())


@lru_cache(maxsize=256)
def _from_json(game_id: str, options: str) -> Ruleset:
    if (shared := _IN_USE.get((game_id, options))) is None:
        checked = find_game(game_id)[1].options.model_validate_json(options)
        shared = _IN_USE[game_id, options] = Ruleset(game_id, checked)
    return shared
