"""The views of many games at once."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Self

import numpy as np
from numpy.typing import ArrayLike

from planets_env.core.engine.journal import MAX_EVENTS, Journal
from planets_env.core.engine.state import Narration
from planets_env.core.journals import journal_size
from planets_env.core.ruleset import Ruleset
from planets_env.core.view import View, look
from planets_env.utils.arrays import Array
from planets_env.utils.checks import indices, integer
from planets_env.utils.errors import InvalidInput

if TYPE_CHECKING:
    from planets_env.core.batch import Batch


class Views:
    """What the seats to act in some games of a batch may know. Iterating gives each `View`.

    Attributes:
        ruleset: The batch's first. The games may differ from it in their player count.
        states: One engine state a row, with the hidden parts erased, for compiled agents.
        journals: Each seat's events as bytes, if they come from a batch that keeps a history.
    """

    def __init__(
        self, rulesets: Sequence[Ruleset], states: Array, journals: Array | None = None
    ) -> None:
        self.rulesets, self.ruleset = tuple(rulesets), rulesets[0]
        self.states = states
        self.journals = np.zeros((len(states), 0), np.int8) if journals is None else journals
        self._whole: Sequence[View] = ()

    @classmethod
    def of(cls, *views: View, rulesets: Sequence[Ruleset] | None = None) -> Self:
        """Single views of one game's kind, for an agent that is written for many.

        Iterating gives these very views, with their events. Samples of them keep no history.
        """
        rulesets = rulesets or list({view.players: view.ruleset for view in views}.values())
        joined = cls(rulesets, np.array([view.state_bytes for view in views]))
        joined._whole = views
        return joined

    @property
    def ruleset_numbers(self) -> Array:
        """Which of `rulesets` each game plays by."""
        players = self.ruleset.engine.state.column(self.states, "players")[:, None]
        numbers: Array = np.argmax(players == [each.players for each in self.rulesets], axis=1)
        return numbers

    def sample(self, seeds: ArrayLike, rows: ArrayLike | None = None) -> "Batch":
        """A batch to search in, with each game as `View.sample` gives it, and no `auto_reset`.

        Args:
            seeds: One for each game of the new batch.
            rows: The views to sample, all by default. A row may be named many times.
        """
        from planets_env.core.batch import Batch

        chosen = indices("rows", rows, len(self))
        legal = self.ruleset.engine.state.column(self.states, "legal")[chosen]
        if (waiting := ~legal.any(axis=1)).any():
            row = chosen[waiting][0]
            raise InvalidInput(f"The seat of view {row} is not to act. Use that view's own sample.")
        history = Journal(self.journals[0]).limit if self.journals.size else 0
        return Batch._from_views(self, seeds, chosen, history)

    def listening(self, history: int) -> Self:
        """The same states with blank journals, so that samples keep so many of their own events."""
        blank = np.zeros(journal_size(integer("history", history, 1, MAX_EVENTS)), np.int8)
        Journal(blank).limit = history
        return type(self)(self.rulesets, self.states, np.tile(blank, (len(self), 1)))

    def take(self, rows: ArrayLike) -> Self:
        """Some of these views. A row may be named many times."""
        chosen = indices("rows", rows, len(self))
        taken = type(self)(self.rulesets, self.states[chosen], self.journals[chosen])
        taken._whole = [self._whole[row] for row in chosen] if self._whole else ()
        return taken

    def __len__(self) -> int:
        return len(self.states)

    def __iter__(self) -> Iterator[View]:
        if self._whole:
            yield from self._whole
            return
        for number, state, news in zip(
            self.ruleset_numbers, self.states, self.journals, strict=True
        ):
            ruleset = self.rulesets[number]
            buffer = ruleset.game_buffer(state, news)
            known = ruleset.engine.state(buffer)
            known.narrating = Narration.GAME
            yield look(ruleset, buffer, known.to_act)
