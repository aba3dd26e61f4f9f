"""Records: the few facts from which a game replays exactly."""

import json
import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

from planets_env.core.definition.events import Event
from planets_env.core.game import FORFEIT, Game
from planets_env.core.record_format import (
    MAX_BYTES,
    Labels,
    Standing,
    dump_record,
    first_altered_move,
    parse_record,
    ruleset_of,
)
from planets_env.core.ruleset import Ruleset
from planets_env.utils.checks import validated
from planets_env.utils.errors import IllegalAction, InvalidInput, brief
from planets_env.utils.files import read_text, write_atomically

FORFEIT_NAME = "forfeit"


class Move(NamedTuple):
    """One action of a replay, and the game right after it."""

    game: Game
    """A copy of its own."""
    seat: int
    action: int
    """The action's id, or -1 for a forfeit."""
    name: str
    chosen: bool
    """False if the action was forced and played automatically."""
    events: tuple[Event, ...]
    """With their secrets. `Event.seen_by` reduces one to what a seat saw."""
    decision: int
    """The index in `Record.actions` of this move or, if it was forced, of the last chosen one."""


@dataclass(frozen=True, eq=False)
class Record:
    """A game, finished or not, as its rules, its seed and the actions that were chosen.

    The seed gives away every secret and all future dice, so keep a running game's record from
    its players. Make one with `Game.record`, `load` or `from_json`.

    Attributes:
        ruleset: The game and its options.
        seed: What `Game` deals it from.
        actions: The chosen actions by name, without forced ones. The last may be `"forfeit"`.
        standing: The turns, scores and winners after the last action.
        agents: Who sat in each seat, if that is known.
        notes: Any JSON data of your own.
    """

    ruleset: Ruleset
    seed: int
    actions: tuple[str, ...] = field(repr=False)
    standing: Standing
    agents: tuple[str, ...] = ()
    notes: Mapping[str, Any] = field(default_factory=dict, repr=False)

    @classmethod
    def from_game(
        cls, game: Game, agents: Sequence[str] = (), notes: Mapping[str, Any] | None = None
    ) -> Self:
        """The record of a game so far, with a name for each seat if you like."""
        if game.seed is None:
            raise InvalidInput(
                "Only a game that was dealt from a seed has a record. Save one that began at a "
                "position, in a batch or as a sample with to_json()."
            )
        labels = validated(Labels, {"agents": agents, "notes": notes or {}}, "record")
        labels.check_seats(game.players, "record")
        record = cls._of(game, game.seed, labels)
        record.replay()  # A loaded state's history may have been edited.
        return record

    @classmethod
    def _of(cls, game: Game, seed: int, labels: Labels) -> Self:
        names = game.action_names
        actions = tuple(FORFEIT_NAME if a == FORFEIT else names[a] for a in game.history)
        return cls(game.ruleset, seed, actions, Standing.of(game), labels.agents, labels.notes)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Read a file that `save` wrote. A damaged or edited one raises `InvalidInput`."""
        return cls.from_json(read_text(path, MAX_BYTES), str(path))

    @classmethod
    def from_json(cls, text: str, source: str = "record") -> Self:
        """Read what `to_json` wrote, and check it move by move. Errors begin with `source`."""
        saved = parse_record(text, source)
        altered = first_altered_move(saved)
        if altered == 0:
            hint = (
                " Tools like jq alter numbers in a version 1 record." if saved.version < 2 else ""
            )
            raise InvalidInput(
                f"{source}: fails before move 1: its game, rules or seed changed.{hint}"
            )
        game = Game(ruleset_of(saved, source), saved.seed)
        saved.check_seats(game.players, source)
        for number, name in enumerate(saved.actions, 1):
            _play(game, number, name, source)
            if number == altered:
                raise InvalidInput(
                    f"{source}: fails at move {number}: {brief(name)} was not played."
                )
        if altered is not None:
            raise InvalidInput(f"{source}: fails at move {altered}: it is missing.")
        _check_standing(game, saved.standing, source)
        return cls._of(game, saved.seed, saved)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the record as a JSON file."""
        write_atomically(path, self.to_json())

    def to_json(self) -> str:
        """The record as text. A custom board or universe is in it, so it needs no other file."""
        return dump_record(
            self.ruleset, self.seed, self.actions, self.standing, self.agents, self.notes
        )

    def start(self) -> Game:
        """The game as it was dealt."""
        return Game(self.ruleset, self.seed)

    def replay(self) -> Game:
        """The game after the last action."""
        game = self.start()
        for number, name in enumerate(self.actions, 1):
            _play(game, number, name, "record")
        _check_standing(game, self.standing, "record")
        return game

    def moves(self) -> Iterator[Move]:
        """Every single move in turn, forced ones included."""
        game = self.start()
        for decision, name in enumerate(self.actions):
            seat = game.to_act
            if name == FORFEIT_NAME:
                game.forfeit()
                yield Move(game.clone(), seat, FORFEIT, name, True, game.events, decision)
                continue
            action, chosen = game.action_id(name), True
            for events in game.unfold(action):
                played = game.action_names[action]
                yield Move(game.clone(), seat, action, played, chosen, events, decision)
                if not game.done:  # If a move follows, it is the only legal one.
                    seat, action, chosen = game.to_act, game.legal_actions()[0], False

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Record):
            return NotImplemented
        return bool(json.loads(self.to_json()) == json.loads(other.to_json()))

    def __hash__(self) -> int:
        return hash((self.ruleset.id, self.seed, self.actions))


def _play(game: Game, number: int, name: str, source: str) -> None:
    try:
        if name.strip().lower() == FORFEIT_NAME:
            game.forfeit()
        else:
            game.step(name)
    except IllegalAction as error:
        raise InvalidInput(f"{source}: fails at move {number}: {error}") from None


def _check_standing(game: Game, recorded: Standing, source: str) -> None:
    for (key, reached), (_, expected) in zip(Standing.of(game), recorded, strict=True):
        if reached != expected:
            raise InvalidInput(
                f"{source}: fails after move {len(game.history)}, the last: "
                f"the replay ends with {key} = {reached}, but the record says {brief(expected)}."
            )
