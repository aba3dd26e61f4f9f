"""The positions of a recorded game, and what one viewer sees of them."""

from itertools import pairwise
from typing import NamedTuple

from planets_env import Event, Game, Move, Record, View
from planets_env._util.checks import integer

Viewer = int | None
"""A seat, or `None` for a spectator who sees everything."""

Turns = tuple[int, int | None] | None
"""The first and the last turn to show, where `None` is the end; or `None` for the whole game."""


class Scene(NamedTuple):
    """A position, with what led to it and the move that follows."""

    moves: int
    """How many have been made, forced ones included."""
    game: Game
    events: tuple[Event, ...]
    coming: Move | None

    def view(self, viewer: Viewer) -> View:
        return self.game.spectate() if viewer is None else self.game.view(viewer)

    def news(self, view: View) -> list[str]:
        """A sentence for each event, with only the secrets that a view saw."""
        viewer = None if view.all_seeing else view.seat
        return [view.narrate(event.seen_by(viewer)) for event in self.events]


def scenes(record: Record, turns: Turns = None) -> list[Scene]:
    """The deal, then the position after every move."""
    game = record.start()
    events, every = game.events, []
    for number, move in enumerate(record.moves()):
        every.append(Scene(number, game, events, move))
        game, events = move.game, move.events
    every.append(Scene(len(every), game, events, None))
    if turns is None:
        return every
    first = integer("The first turn", turns[0], 0, game.turns)
    last = game.turns if turns[1] is None else integer("The last turn", turns[1], first)
    # The scene that follows shows what came of the last turn's last move.
    start = next(at for at, scene in enumerate(every) if scene.game.turns >= first)
    stop = next((at for at, scene in enumerate(every) if scene.game.turns > last), len(every))
    return every[start : stop + 1]


def thinned(every: list[Scene], most: int) -> list[Scene]:
    """At most so many scenes: all, or one a turn, or one every few turns. No event is lost."""
    if len(every) <= most:
        return every
    turns = [scene.game.turns for scene in every]
    openings = [at for at, (was, now) in enumerate(pairwise(turns), 1) if now != was]
    kept = sorted({0, *openings, len(every) - 1})
    if len(kept) > most:
        kept = [kept[step * (len(kept) - 1) // (most - 1)] for step in range(most)]
    return [
        every[at]._replace(
            events=tuple(event for scene in every[before + 1 : at + 1] for event in scene.events)
        )
        for before, at in pairwise([-1, *kept])
    ]


def checked_viewer(record: Record, seat: Viewer) -> Viewer:
    return None if seat is None else integer("seat", seat, 0, record.ruleset.players - 1)
