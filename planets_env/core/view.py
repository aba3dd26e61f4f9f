"""What one seat may know."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from planets_env._util.arrays import Array
from planets_env._util.errors import InvalidInput
from planets_env.core.definition.events import Event, read_events
from planets_env.core.definition.words import Meaning, counted
from planets_env.core.engine._numba.compiler import Code
from planets_env.core.engine.journal import REMEMBERED_EVENTS
from planets_env.core.engine.sets import listed
from planets_env.core.engine.state import is_truncated
from planets_env.core.engine.structs import Row
from planets_env.core.ruleset import Ruleset
from planets_env.core.seeds import Domain, domain_seed

if TYPE_CHECKING:
    from planets_env.core.game import Game


class View:
    """An immutable snapshot of all that a seat may know, and of nothing else.

    The hidden parts are erased from its copy of the state, so no attribute and no pickle of it
    can leak them. Each game's subclass adds named facts, such as `hand` and `ships`. Seats are
    absolute in those, and relative to the observer in `observation`.
    """

    __slots__ = ("_all_seeing", "_bytes", "_choice_count", "_ruleset", "_seat")

    def __init__(
        self, ruleset: Ruleset, seat: int, data: Array, choice_count: int, all_seeing: bool = False
    ) -> None:
        data.setflags(False)  # type: ignore[call-arg]  # By keyword it takes twice as long.
        self._ruleset = ruleset
        self._seat = seat
        self._bytes = data
        self._choice_count = choice_count
        self._all_seeing = all_seeing

    @property
    def observation(self) -> Array:
        """The flat `int8` features, read-only. `observation_layout` names their parts."""
        return self._bytes[self._ruleset.observation_at :]

    @property
    def action_mask(self) -> Array:
        """One `int8` for each action id, read-only: 1 if legal. All zero while the seat waits."""
        return self._bytes[self._ruleset.game_size : self._ruleset.observation_at]

    def legal_actions(self) -> list[int]:
        """The legal action ids in rising order. Empty while the seat waits."""
        start = self._ruleset.choices_at
        return list(self._bytes[start : start + self._choice_count].tobytes())

    @property
    def ruleset(self) -> Ruleset:
        """The game's name, options, action names and layouts."""
        return self._ruleset

    @property
    def action_names(self) -> tuple[str, ...]:
        """The name of each action id."""
        return self._ruleset.action_names

    @property
    def observation_layout(self) -> Mapping[str, slice]:
        """Where each named feature lies in `observation`."""
        return self._ruleset.observation.slices

    @property
    def state_bytes(self) -> Array:
        """The engine's state with the hidden parts erased, read-only, for compiled agents."""
        return self._bytes[: self._ruleset.state_size]

    @property
    def _state(self) -> Any:
        return self._ruleset.engine.state(self._bytes)

    @property
    def seat(self) -> int:
        """Whose view this is."""
        return self._seat

    @property
    def all_seeing(self) -> bool:
        """Whether this comes from `Game.spectate`, and so hides nothing."""
        return self._all_seeing

    @property
    def players(self) -> int:
        """The number of seats."""
        return self._ruleset.players

    @property
    def world(self) -> Any:
        """The components in play: the board or the universe."""
        return self._ruleset.worlds[self._state.world]

    @property
    def to_act(self) -> int:
        """Who decides now, or -1 after the end."""
        return int(self._state.to_act)

    @property
    def turn_seat(self) -> int:
        """Whose turn it is. Others may decide during it."""
        return int(self._state.turn_seat)

    @property
    def turns(self) -> int:
        """Player turns begun so far."""
        return int(self._state.turns)

    @property
    def done(self) -> bool:
        """Whether the game has ended, in any way."""
        return bool(self._state.done)

    @property
    def truncated(self) -> bool:
        """Whether the game ran out of rounds."""
        return is_truncated(self._state)

    @property
    def winners(self) -> tuple[int, ...]:
        """The seats that share the win."""
        return listed(self._state.winners)

    @property
    def scores(self) -> tuple[int, ...]:
        """Each seat's points, counting only the secret ones that this view knows of."""
        score, state = self._ruleset.engine.rules.score, self._state
        return tuple(score(state, seat) for seat in range(self.players))

    @property
    def events(self) -> tuple[Event, ...]:
        """What happened since this seat last chose, that choice included: the latest 128 events."""
        journal = self._ruleset.journal(self._bytes)
        forms = self._ruleset.spec.event_forms(self.world)
        return tuple(read_events(journal, journal.read[self._seat], forms))

    @property
    def missed_events(self) -> int:
        """How many events came before `events` and no longer fit."""
        journal = self._ruleset.journal(self._bytes)
        return max(0, journal.written - journal.read[self._seat] - REMEMBERED_EVENTS)

    def situation(self) -> str:
        """The position in a few lines of text."""
        raise NotImplementedError

    def rules_text(self) -> str:
        """The rules in brief, as this game's options make them."""
        raise NotImplementedError

    def narrate(self, event: Event, names: Sequence[str] | None = None) -> str:
        """One event in plain words, with as much of its secret as it holds.

        Here and below, `names` says what to call each seat.
        """
        raise NotImplementedError

    def question(self, names: Sequence[str] | None = None) -> str:
        """The open decision in words."""
        raise NotImplementedError

    def explain(self, action: int, names: Sequence[str] | None = None) -> Meaning:
        """What a legal action does."""
        raise NotImplementedError

    def text(self) -> str:
        """The situation, what happened since this seat last chose, and its legal actions."""
        reader = "You see everything." if self.all_seeing else f"You are player_{self.seat}."
        parts = f"{reader}\n{self.situation()}", self._news(), self._menu()
        return "\n\n".join(filter(None, parts))

    def _news(self) -> str:
        lines = [f"- {self.narrate(event)}" for event in self.events]
        if self.missed_events:
            lines.insert(0, f"- ({counted(self.missed_events, 'earlier event')} left out.)")
        return "\n".join(["Since you last chose, or since the start:", *lines]) if lines else ""

    def _menu(self) -> str:
        alike: dict[str, list[str]] = {}
        for action in self.legal_actions():
            alike.setdefault(self.explain(action).words, []).append(self.action_names[action])
        lines = [f"- {', '.join(names)} ({words})" for words, names in alike.items()]
        return "\n".join([self.question(), "Legal actions:", *lines]) if lines else ""

    def svg(self, names: Sequence[str] = ()) -> str:
        """The position as an SVG picture that shows no more than this view knows."""
        raise NotImplementedError

    def _repr_svg_(self) -> str | None:
        try:
            return self.svg()
        except NotImplementedError:  # A notebook then shows the `repr` of a game without art.
            return None

    def sample(self, seed: int | None = None) -> "Game":
        """A whole game that fits this view, with hidden things and future dice drawn afresh."""
        from planets_env.core.game import Game

        if self._all_seeing:
            raise InvalidInput("A spectator's view hides nothing to sample. Clone the game.")
        buffer = bytearray(self._bytes[: self._ruleset.game_size].tobytes())
        to_act = self._ruleset.kernels.sample(buffer, self._seat, domain_seed(Domain.SAMPLES, seed))
        return Game.from_buffer(self._ruleset, buffer, to_act)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, View):
            return NotImplemented
        return (
            (self._ruleset.id, self._seat) == (other._ruleset.id, other._seat)
            and np.array_equal(self._bytes, other._bytes)
            and self._ruleset.options == other._ruleset.options
        )

    def __hash__(self) -> int:
        return hash((self._seat, self._bytes.tobytes()))

    def __reduce__(self) -> tuple[Any, ...]:
        parts = self._ruleset, self._seat, self._bytes, self._choice_count, self._all_seeing
        return type(self), parts

    def __repr__(self) -> str:
        return f"<View of {self._ruleset.id} from seat {self._seat}, turn {self.turns}>"


def tally(kinds: type[Code], counts: Row) -> dict[str, int]:
    """Counts by the name of their kind, without the zeros."""
    return {kind.label: counts[kind] for kind in kinds if counts[kind]}
