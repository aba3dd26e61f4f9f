"""What one seat may know."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Protocol

import numpy as np

from planets_env.core.definition.events import Event, read_events
from planets_env.core.definition.words import Meaning, Rulebook, Section, counted, sentence
from planets_env.core.engine._numba.compiler import Code
from planets_env.core.engine.journal import Journal
from planets_env.core.engine.sets import listed
from planets_env.core.engine.state import is_truncated
from planets_env.core.engine.structs import Row
from planets_env.core.journals import rows_since
from planets_env.core.ruleset import Ruleset
from planets_env.core.seeds import Domain, domain_seed
from planets_env.utils.arrays import Array
from planets_env.utils.errors import InvalidInput

if TYPE_CHECKING:
    from planets_env.core.game import Game


_INT8 = np.dtype(np.int8)


class NoPicture(InvalidInput, NotImplementedError):
    """A picture was asked of a game that brings no drawing."""


class CompoundAction(Protocol):
    """Several actions of one seat that are chosen as one, such as a whole offer."""

    def steps(self, view: Any) -> list[int]:
        """Their ids, from the view of the seat to act. `IllegalAction` says why there are none."""
        ...


class View:
    """An immutable snapshot of all that a seat may know, and of nothing else.

    The hidden parts are erased from its copy of the state, so no attribute and no pickle of it
    can leak them. Each game's subclass adds named facts, such as `hand` and `ships`. Seats are
    absolute in those, and relative to the observer in `observation`.
    """

    __slots__ = ("_all_seeing", "_bytes", "_choice_count", "_ruleset", "_seat")

    turn_openers: ClassVar[tuple[str, ...]] = ("roll",)
    """The kinds of event that begin a turn, so that a story tells each in its own."""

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
        return self._bytes[self._ruleset.observation_cells]

    @property
    def action_mask(self) -> Array:
        """One `int8` for each action id, read-only: 1 if legal. All zero while the seat waits."""
        return self._bytes[self._ruleset.mask_cells]

    def legal_actions(self) -> list[int]:
        """The legal action ids in rising order. Empty while the seat waits."""
        start = self._ruleset.known_at + self._ruleset.choices_at
        return list(self._bytes[start : start + self._choice_count].tobytes())

    @property
    def ruleset(self) -> Ruleset:
        """The game's name, options, action names and layouts."""
        return self._ruleset

    @property
    def action_names(self) -> tuple[str, ...]:
        """The name of each action id in this game's world."""
        ruleset = self._ruleset
        return ruleset.names_by_world[0 if ruleset.named_alike else self._state.world]

    @property
    def observation_layout(self) -> Mapping[str, slice]:
        """Where each named feature lies in `observation`."""
        return self._ruleset.observation.slices

    @property
    def state_bytes(self) -> Array:
        """The engine's state with the hidden parts erased, read-only, for compiled agents."""
        start = self._ruleset.known_at
        return self._bytes[start : start + self._ruleset.state_size]

    @property
    def _notes(self) -> Array:
        return self._bytes[self._ruleset.known_at + self._ruleset.state_size :]

    @property
    def _state(self) -> Any:
        return self._ruleset.engine.state(self._bytes, self._ruleset.known_at)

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
        """What happened since this seat last chose, that choice included, up to `max_events`."""
        return read_events(self.event_rows, self._ruleset.spec.event_forms(self.world))

    @property
    def event_rows(self) -> Array:
        """The same as rows of small integers, laid out as in `Batch.history`."""
        return rows_since(self._notes, Journal(self._notes).read[self._seat])

    @property
    def missed_events(self) -> int:
        """How many events came before `events` and no longer fit."""
        journal = Journal(self._notes)
        return max(0, journal.written - journal.read[self._seat] - journal.held)

    def situation(self) -> str:
        """The position in a few lines of text. By default it lists the observation."""
        stage = "over" if self.done else f"player_{self.to_act} to act"
        parts, engine = self._ruleset.observation.split(self.observation), self._ruleset.engine
        if self._all_seeing:
            secrets = np.zeros(engine.secrets.size, _INT8)
            engine.rules.expose(self._state, self._seat, secrets)
            parts = self._ruleset.full_state.split(np.concatenate([self.observation, secrets]))
        lines = [f"{name}: {cells.tolist()}" for name, cells in parts.items()]
        heading = f"{self._ruleset.name}, turn {self.turns}: {stage}. Seat {self.seat} sees:"
        return "\n".join([heading, *lines])

    def split_situation(self) -> tuple[str, str]:
        """The same facts in two texts: those that never change in this game, and the others."""
        return "", self.situation()

    def rules_text(self) -> str:
        """The rules in brief, as this game's options make them."""
        return f"{self._ruleset.name} does not describe its rules."

    def rulebook(self) -> Rulebook:
        """The same under headings, for a page. By default `rules_text` is its only section."""
        return Rulebook([Section("", self.rules_text())])

    def narrate(self, event: Event, names: Sequence[str] | None = None) -> str:
        """One event in plain words, with as much of its secret as it holds.

        Here and below, `names` says what to call each seat.
        """
        facts = ", ".join(f"{key} {x}" for key, x in {**event.details, **event.secret}.items())
        who = names[event.seat] if names else f"player_{event.seat}"
        return sentence(f"{who}: {event.kind}" + (f" ({facts})" if facts else ""))

    def question(self, names: Sequence[str] | None = None) -> str:
        """The open decision in words."""
        return "What do you play?"

    def explain(self, action: int, names: Sequence[str] | None = None) -> Meaning:
        """What a legal action does."""
        return Meaning(self.action_names[action])

    def padding(self, action: int) -> int:
        """How many more secret steps this seat might have taken before a legal action.

        An env in which the others can count steps adds so many.
        """
        return 0

    def read_compound(self, text: str) -> CompoundAction | None:
        """The compound action that a text means, if it is one. A flaw raises `IllegalAction`."""
        return None

    def compound_form(self) -> str:
        """How to write a compound action, or `""` if none is legal now."""
        return ""

    def text(self) -> str:
        """The situation, what happened since this seat last chose, and its legal actions."""
        reader = "You see everything." if self.all_seeing else f"You are player_{self.seat}."
        parts = f"{reader}\n{self.situation()}", self.news(), self.menu()
        return "\n\n".join(filter(None, parts))

    def news(self) -> str:
        """The `events` as a list of sentences."""
        lines = [f"- {self.narrate(event)}" for event in self.events]
        if self.missed_events:
            lines.insert(0, f"- ({counted(self.missed_events, 'earlier event')} left out.)")
        return "\n".join(["Since you last chose, or since the start:", *lines]) if lines else ""

    def menu(self, compound: bool = False) -> str:
        """The question and the legal actions. With `compound`, its form stands for its steps."""
        form = self.compound_form() if compound else ""
        alike: dict[str, list[str]] = {}
        for action in self.legal_actions():
            meaning = self.explain(action)
            if not (form and meaning.draft):
                alike.setdefault(meaning.words, []).append(self.action_names[action])
        lines = [f"- {', '.join(names)} ({words})" for words, names in alike.items()]
        lines += [f"- {form}"] if form else []
        return "\n".join([self.question(), "Legal actions:", *lines]) if lines else ""

    def svg(self, names: Sequence[str] = ()) -> str:
        """The position as an SVG picture that shows no more than this view knows."""
        raise NoPicture(f"{self._ruleset.id} has no picture, so it can be shown as text only.")

    def _repr_svg_(self) -> str | None:
        try:
            return self.svg()
        except NoPicture:  # A notebook then shows the `repr` of a game without art.
            return None

    def sample(self, seed: int | None = None) -> "Game":
        """A full game consistent with this view, with hidden cards and future dice resampled."""
        from planets_env.core.game import Game

        if self._all_seeing:
            raise InvalidInput("A spectator's view hides nothing to sample. Clone the game.")
        buffer = bytearray(self._bytes[self._ruleset.known_at :].tobytes())
        buffer = buffer[: self._ruleset.game_size].ljust(self._ruleset.game_size, b"\0")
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


def tally(kinds: type[Code], counts: Row | Sequence[int]) -> dict[str, int]:
    """Counts by the name of their kind, without the zeros."""
    return {kind.label: counts[kind] for kind in kinds if counts[kind]}


def look(ruleset: Ruleset, game: bytearray, seat: int) -> View:
    """A seat's view of a game's buffer."""
    data = np.empty(ruleset.usual_view_size, _INT8)
    while (choices := ruleset.kernels.look(game, seat, ruleset.known_at, data)) < 0:
        data = np.empty(ruleset.view_size(-choices), _INT8)
    return (ruleset.spec.view or View)(ruleset, seat, data, choices)
