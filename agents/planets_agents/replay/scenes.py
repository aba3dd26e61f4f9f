"""The positions of a recorded game, one at a time: each holds the game's whole history."""

from collections.abc import Iterator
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
    """A position, with what led to it and the move that follows."""

    moves: int
    """How many have been made, forced ones included."""
    game: Game
    entries: list[Entry]
    coming: Move | None
    drafter: int | None = None
    """The seat that alone knows of the last move, if that went into a secret draft."""

    def view(self, viewer: Viewer) -> View:
        return self.game.spectate() if viewer is None else self.game.view(viewer)

    def is_seen_by(self, viewer: Viewer) -> bool:
        return viewer is None or self.drafter in (None, viewer)


def scenes(record: Record, viewer: Viewer = None, turns: Turns = None) -> Iterator[Scene]:
    """The deal, then the position after every move that the viewer can know of."""
    first, last = _bounds(record, turns)
    seen = (scene for scene in _every_scene(record) if scene.is_seen_by(viewer))
    turn = 0
    for moves, scene in enumerate(seen):
        entries = []
        for entry in scene.entries:
            turn = entry.number if isinstance(entry, Turn) else turn
            if first <= turn <= last:
                entries.append(entry)
        if turn >= first:
            yield scene._replace(moves=moves, entries=entries)
        if turn > last:  # This scene has shown what came of the last turn's last move.
            return


def _every_scene(record: Record) -> Iterator[Scene]:
    game = record.start()
    scene = Scene(0, game, in_turns(game.events, 0, game.spectate()), None)
    for move in record.moves():
        yield scene._replace(coming=move)
        entries: list[Entry] = list(move.events)
        if move.action == FORFEIT:
            entries.insert(0, forfeit_event(move.seat, record.agents))
        elif move.game.turns > scene.game.turns:
            entries = in_turns(move.events, scene.game.turns, move.game.view(0))
        secret = not entries and scene.game.view(move.seat).explain(move.action).draft
        scene = Scene(scene.moves + 1, move.game, entries, None, move.seat if secret else None)
    yield scene


def _bounds(record: Record, turns: Turns) -> tuple[int, int]:
    first, last = turns or (0, None)
    first = integer("The first turn", first, 0, record.standing.turns)
    return first, record.standing.turns if last is None else integer("The last turn", last, first)


def thinned(record: Record, viewer: Viewer, turns: Turns, most: int) -> tuple[int, Iterator[Scene]]:
    """How many scenes, and which, if there may be only so many. No event is lost.

    They are all, or the last of each turn, or that of every few turns.
    """
    numbers = [scene.game.turns for scene in scenes(record, viewer, turns)]
    kept = list(range(len(numbers)))
    if len(kept) > most:
        closings = [at for at, (now, then) in enumerate(pairwise(numbers)) if now != then]
        kept = sorted({0, *closings, len(numbers) - 1})
    if len(kept) > most:
        kept = [kept[step * (len(kept) - 1) // (most - 1)] for step in range(most)]
    return len(kept), _merged(scenes(record, viewer, turns), set(kept))


def _merged(every: Iterator[Scene], kept: set[int]) -> Iterator[Scene]:
    entries: list[Entry] = []
    for at, scene in enumerate(every):
        entries += scene.entries
        if at in kept:
            yield scene._replace(entries=entries, drafter=None if entries else scene.drafter)
            entries = []


def checked_viewer(record: Record, seat: Viewer) -> Viewer:
    return None if seat is None else integer("seat", seat, 0, record.ruleset.players - 1)
