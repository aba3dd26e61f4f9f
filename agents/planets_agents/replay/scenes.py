"""The positions of a recorded game, one at a time: each holds the game's whole history."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from planets_agents._story import Entry, Turn, forfeit_event, in_turns
from planets_env import Game, Move, Record, View
from planets_env.kit import FORFEIT
from planets_env.utils.checks import integer

Viewer = int | None
"""A seat, or `None` for a spectator who sees everything."""

Turns = tuple[int, int | None] | None
"""The first and the last turn to show, where `None` is the end; or `None` for the whole game."""


class Scene(NamedTuple):
    """A position, with what led to it and the step that follows.

    A step is one move, or a whole draft with the move that ends it. So all viewers see the same
    steps, and none can count the moves of a secret draft.
    """

    steps: int
    moves: int
    """How many have been made, forced ones included. That is not for a seat to know."""
    game: Game
    entries: list[Entry]
    coming: Sequence[Move] = ()

    def view(self, viewer: Viewer) -> View:
        return self.game.spectate() if viewer is None else self.game.view(viewer)


def scenes(record: Record, turns: Turns = None) -> Iterator[Scene]:
    """The deal, then the position after every step."""
    first, last = _bounds(record, turns)
    turn = 0
    for scene in _every_scene(record):
        entries = []
        for entry in scene.entries:
            turn = entry.number if isinstance(entry, Turn) else turn
            if first <= turn <= last:
                entries.append(entry)
        if turn >= first:
            yield scene._replace(entries=entries)
        if turn > last:  # This scene has shown what came of the last turn's last move.
            return


def _every_scene(record: Record) -> Iterator[Scene]:
    game = record.start()
    scene = Scene(0, 0, game, in_turns(game.events, 0, game.spectate()))
    for step, entries in _steps(record):
        moves, game = scene.moves + len(step), step[-1].game
        if entries is None:
            scene = scene._replace(moves=moves, game=game)
        else:
            yield scene._replace(coming=step)
            scene = Scene(scene.steps + 1, moves, game, entries)
    yield scene


def _steps(record: Record) -> Iterator[tuple[list[Move], list[Entry] | None]]:
    """Each step's moves and entries. A secret draft that the record ends in has `None`."""
    before = record.start()
    step: list[Move] = []
    entries: list[Entry] = []
    for move in record.moves():
        step.append(move)
        if move.action == FORFEIT:
            entries.append(forfeit_event(move.seat, record.agents))
        entries += in_turns(move.events, before.turns, move.game.view(0))
        if move.action == FORFEIT or not before.view(move.seat).explain(move.action).draft:
            yield step, entries
            step, entries = [], []
        before = move.game
    if step:
        yield step, entries or None


def _bounds(record: Record, turns: Turns) -> tuple[int, int]:
    first, last = turns or (0, None)
    first = integer("The first turn", first, 0, record.standing.turns)
    return first, record.standing.turns if last is None else integer("The last turn", last, first)


def thinned(record: Record, turns: Turns, most: int) -> tuple[int, Iterator[Scene]]:
    """How many scenes, and which, if there may be only so many. No event is lost.

    They are all, or the last of each turn, or that of every few turns.
    """
    numbers = [scene.game.turns for scene in scenes(record, turns)]
    kept = list(range(len(numbers)))
    if len(kept) > most:
        closings = [at for at, (now, then) in enumerate(pairwise(numbers)) if now != then]
        kept = sorted({0, *closings, len(numbers) - 1})
    if len(kept) > most:
        kept = [kept[step * (len(kept) - 1) // (most - 1)] for step in range(most)]
    return len(kept), _merged(scenes(record, turns), set(kept))


def _merged(every: Iterator[Scene], kept: set[int]) -> Iterator[Scene]:
    entries: list[Entry] = []
    for at, scene in enumerate(every):
        entries += scene.entries
        if at in kept:
            yield scene._replace(entries=entries)
            entries = []


def checked_viewer(record: Record, seat: Viewer) -> Viewer:
    return None if seat is None else integer("seat", seat, 0, record.ruleset.players - 1)
