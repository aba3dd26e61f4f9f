"""How a failed check says what is wrong, and where."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from planets_env.core.definition.layout import Layout
from planets_env.core.game import Game
from planets_env.core.ruleset import Ruleset
from planets_env.utils.arrays import Array

_SHOWN_ACTIONS = 12


class BrokenGame(AssertionError):
    """A game that fails `check_game`.

    Attributes:
        game: The position at which it failed, if there is one.
    """

    game: Game | None = None


def expect(holds: object, cause: str) -> None:
    if not holds:
        raise BrokenGame(cause)


def expect_same_state(ruleset: Ruleset, one: Array, other: Array, cause: str) -> None:
    """Compare the bytes of two states, and name the fields that differ."""
    if not np.array_equal(one, other):
        first, second = (ruleset.engine.state(each).record for each in (one, other))
        names = [n for n in ruleset.engine.state.fields if not np.array_equal(first[n], second[n])]
        raise BrokenGame(f"{cause} (state fields: {', '.join(names)})")


def expect_cells(layout: Layout, holds: Array, cause: str) -> None:
    """Demand something of each cell of a feature vector, and name the features that fail."""
    if not holds.all():
        names = [name for name, cells in layout.slices.items() if not holds[cells].all()]
        raise BrokenGame(f"{cause} (features: {', '.join(names)})")


@contextmanager
def checking(topic: str, ruleset: Ruleset, game: Game | None = None) -> Iterator[None]:
    """Report whatever goes wrong inside as a `BrokenGame` that says where it happened."""
    try:
        yield
    except Exception as error:
        cause = error if isinstance(error, BrokenGame) else f"{type(error).__name__}: {error}"
        where = f"{ruleset.players} players" + (f", {_way_to(game)}" if game else "")
        failure = BrokenGame(f"{ruleset.id} fails the check of {topic}: {cause}\nWith {where}.")
        failure.game = game
        raise failure from error


def _way_to(game: Game) -> str:
    history = game.history
    if len(history) > _SHOWN_ACTIONS:
        return f"seed {game.seed}, after the {len(history)} actions in this error's `game.history`"
    return f"seed {game.seed}, after the actions {[game.action_names[a] for a in history]}"
