"""One game, stepped from Python."""

from array import array
from collections.abc import Iterator, Mapping, Sequence
from threading import RLock
from typing import TYPE_CHECKING, Any, NoReturn, Self

import numpy as np

from planets_env.core.definition.events import Event, read_events
from planets_env.core.engine.dice import drop_rolls_ahead, world_for
from planets_env.core.engine.game_kernels import REFUSED
from planets_env.core.engine.journal import MAX_EVENTS, collect_events
from planets_env.core.engine.legal import list_actions
from planets_env.core.engine.play import NO_ACTION, forced_action, forfeit, refresh_legal
from planets_env.core.engine.sets import listed
from planets_env.core.engine.state import EVENT_WIDTH, NOBODY, Narration, is_truncated
from planets_env.core.engine.successors import (
    MAX_SUCCESSORS,
    TOO_MANY,
    Successors,
    TooManySuccessors,
)
from planets_env.core.journals import journal_size, rows_since
from planets_env.core.ruleset import Ruleset, make_ruleset
from planets_env.core.seeds import Domain, domain_seed, resolve_seed
from planets_env.core.state_format import dump_game, load_game
from planets_env.core.view import CompoundAction, View, look
from planets_env.utils.arrays import Array
from planets_env.utils.checks import as_integer, integer, validated
from planets_env.utils.errors import GameOver, IllegalAction, InvalidInput, unknown

if TYPE_CHECKING:
    from planets_env.core.records import Record

FORFEIT = -1
"""Stands in `Game.history` for a forfeit."""

_USUAL_SUCCESSORS = 64
_INT8 = np.dtype(np.int8)
_ACTION_ID = "h"  # A history of these is cloned as plain memory, however long the game.


class Game:
    """A whole game, hidden parts included. Hand agents its views, never the game itself.

    Threads that share one take turns: each call is played whole, or refused.

    Args:
        name: `space_pirates`, `space_pirates_advanced` or `mission_planets`; or a `Ruleset`.
        seed: Fixes the deal and all dice. `None` draws one.
        **rules: The game's options, such as `players=4`.
    """

    __slots__ = ("_buffer", "_history", "_lock", "_ruleset", "_seed", "_to_act")

    def __init__(self, name: str | Ruleset, seed: int | None = 0, **rules: Any) -> None:
        if isinstance(name, Ruleset) and rules:
            raise InvalidInput("A ruleset has its options already. Pass a game's name instead.")
        ruleset = name if isinstance(name, Ruleset) else make_ruleset(name, rules)
        seed = resolve_seed(seed)
        self._ruleset = ruleset
        self._seed: int | None = seed
        self._history, self._lock = array(_ACTION_ID), RLock()
        self._buffer = ruleset.blank_game(_world(ruleset, seed))
        self._to_act = ruleset.kernels.start(self._buffer, seed)

    @classmethod
    def from_position(
        cls, name: str, position: Mapping[str, Any], seed: int | None = 0, **rules: Any
    ) -> Self:
        """Start from a position of your own, with chosen dice. Each game's page lists the keys."""
        ruleset, seed = make_ruleset(name, rules), resolve_seed(seed)
        if ruleset.spec.position is None:
            raise InvalidInput(f"{ruleset.id} has no positions to start from. Deal it from a seed.")
        chosen = validated(ruleset.spec.position, position, "position")
        buffer = ruleset.blank_game(_world(ruleset, seed))
        chosen.set_up(ruleset, ruleset.engine.state(buffer), seed)
        return cls.from_buffer(ruleset, buffer)

    @classmethod
    def from_buffer(cls, ruleset: Ruleset, buffer: bytearray, to_act: int | None = None) -> Self:
        """For the library's own use: adopt a valid state and journal, which are not checked.

        Pass `to_act` if a kernel has returned it, and so has listed the legal actions already.
        """
        game = cls.__new__(cls)
        game._ruleset, game._buffer, game._seed = ruleset, buffer, None
        game._history, game._lock = array(_ACTION_ID), RLock()
        if to_act is None:
            game._settle()
        else:
            game._to_act = to_act
        return game

    def _settle(self) -> None:
        """Do after a change made in Python what the step kernel does after its own."""
        state, journal = self._state, self._ruleset.journal(self._buffer)
        state.narrating = Narration.GAME
        drop_rolls_ahead(state)
        refresh_legal(state, self._ruleset.engine.rules.allow_actions)
        collect_events(state, self._notes)
        journal.choice_count = list_actions(state.legal, journal.choices)
        self._to_act = state.to_act

    @classmethod
    def from_json(cls, text: str, ruleset: Ruleset | None = None) -> Self:
        """Load what `to_json` wrote. A damaged or impossible state raises `InvalidInput`.

        The `ruleset` serves a text that was written without its rules.
        """
        ruleset, buffer, seed, history = load_game(text, ruleset)
        game = cls.from_buffer(ruleset, buffer)
        game._seed, game._history = seed, array(_ACTION_ID, history)
        return game

    def to_json(self, with_rules: bool = True) -> str:
        """The whole game as text, hidden parts and future dice included.

        Who keeps many games of one ruleset may leave out the rules, which hold all its worlds.
        """
        with self._lock:
            history = self._history.tolist()
            return dump_game(self._ruleset, self._buffer, self._seed, history, with_rules)

    def record(
        self, agents: Sequence[str] = (), notes: Mapping[str, Any] | None = None
    ) -> "Record":
        """The game so far as a `Record`, with a name for each seat and JSON notes if you like."""
        from planets_env.core.records import Record

        return Record.from_game(self.clone(), agents, notes)

    def clone(self) -> Self:
        """An independent copy that will see the same dice."""
        twin = object.__new__(type(self))
        twin._ruleset, twin._lock = self._ruleset, self._lock  # Quicker than a new lock.
        with self._lock:
            twin._buffer, twin._history = self._buffer[:], self._history[:]
            twin._seed, twin._to_act = self._seed, self._to_act
        return twin

    __copy__ = clone

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self.clone()

    def __reduce__(self) -> tuple[Any, ...]:
        return self.from_json, (self.to_json(),)

    def step(self, action: int | str | CompoundAction) -> None:
        """Play an action, by id or by name, for the seat to act, then any forced ones.

        A compound action, such as a whole offer, is played as its `steps_of`.

        Raises:
            IllegalAction: If it cannot be played. The game is unchanged.
        """
        ruleset = self._ruleset
        if type(action) is not int or not 0 <= action < ruleset.action_count:
            if not isinstance(action, np.integer):  # Most learners' are, so they go a short way.
                self._step_in_parts(action)
                return
            action = self.action_id(action)
        with self._lock:
            to_act = ruleset.kernels.step(self._buffer, action, True)
            if to_act == REFUSED:
                self._refuse(f"{self.action_names[action]!r} (id {action}) is not legal now.")
            self._to_act = to_act
            self._history.append(action)

    def _step_in_parts(self, action: Any) -> None:
        with self._lock:
            for step in self._compound_steps(action) or [self.action_id(action)]:
                self.step(step)

    def steps_of(self, action: int | str | CompoundAction) -> list[int]:
        """The ids that `step` would add to the history, or its error. The game is unchanged."""
        if type(action) is int and action in self.legal_actions():
            return [action]
        with self._lock:
            return self._compound_steps(action) or [legal_id(self, action)]

    def _compound_steps(self, action: Any) -> list[int]:
        """Empty for a plain action. They are tried on a clone, so that all are played or none."""
        if self.done:
            return []
        if isinstance(action, str) and self._ruleset.action_id(action, self._state.world) is None:
            action = self.view(self._to_act).read_compound(action)
        if not hasattr(action, "steps"):
            return []
        steps: list[int] = action.steps(self.view(self._to_act))
        trial = self.clone()
        for step in steps:
            trial.step(step)
        return steps

    def unfold(self, action: int | str) -> Iterator[tuple[Event, ...]]:
        """Do what `step` does a move at a time, pausing with the events of each. Exhaust it."""
        journal = self._ruleset.journal(self._buffer)
        with self._lock:
            action = legal_id(self, action)
            journal.read[self._to_act] = journal.written
            self._history.append(action)
            events, action, played = *self._move(action), len(self._history)
        yield events
        while action != NO_ACTION:
            with self._lock:
                if len(self._history) != played:
                    raise IllegalAction("The game was stepped while a move was still unfolding.")
                events, action = self._move(action)
            yield events

    def _move(self, action: int) -> tuple[tuple[Event, ...], int]:
        """Play one legal action, and return its events and the forced action that follows."""
        told = self._ruleset.journal(self._buffer).written
        self._to_act = self._ruleset.kernels.step(self._buffer, action, False)
        return self._events_since(told), forced_action(self._state)

    def successors(self, action: int | str) -> list[tuple[float, Self]]:
        """Every position that an action can lead to, each after its probability.

        They reach to the next decision, even a forced one. Every die is open, whatever the seed or
        a position's chosen dice would give, and piles keep their order. Equal positions are
        merged, with the events of one way there. This game is unchanged, and they have no record.

        Raises:
            IllegalAction: If the action cannot be played.
            InvalidInput: If it leads to more than 16,384 positions.
        """
        start = self.clone()
        action, engine = legal_id(start, action), self._ruleset.engine
        for capacity in (_USUAL_SUCCESSORS, MAX_SUCCESSORS):
            found = Successors.of(engine.state, capacity)
            count = engine.chance_kernels.successors(found, start.state_bytes, action)
            if count != TOO_MANY:
                break
        else:
            raise TooManySuccessors(repr(self.action_names[action]))
        start._seed = None
        start._history.append(action)
        games = [start.clone() for _ in range(count)]
        for game, state, events in zip(games, found.states, found.event_counts, strict=False):
            game._to_act = engine.chance_kernels.adopt(game._buffer, state, events)
        return list(zip(found.probabilities[:count].tolist(), games, strict=True))

    def forfeit(self) -> None:
        """End the game as a loss for the seat to act. The others share the win."""
        with self._lock:
            if self.done:
                self._refuse("Nobody can forfeit.")
            journal = self._ruleset.journal(self._buffer)
            journal.read[self._to_act] = journal.written
            forfeit(self._state, self._ruleset.engine.rules.finish)
            self._settle()
            self._history.append(FORFEIT)

    def reroll(self, seed: int | None = None) -> None:
        """Draw new future dice, and a new order for what nobody has seen. Every hand stays.

        The game no longer follows from a seed then, and so has no record.
        """
        drawn = domain_seed(Domain.REROLLS, seed)
        with self._lock:
            if not self.done:
                self._ruleset.kernels.reroll(self._buffer, drawn)
                self._seed = None

    def action_id(self, action: Any) -> int:
        """The id of an action, legal or not. A name's case and spacing do not matter."""
        ruleset = self._ruleset
        if isinstance(action, str):
            number = ruleset.action_id(action, self._state.world)
            if number is None:
                self._refuse(unknown("action", action, self.action_names))
        elif (number := as_integer(action)) is None:
            self._refuse(f"An action is a whole number or a name, not {action!r}.")
        elif not 0 <= number < ruleset.action_count:
            self._refuse(f"Action {number} is outside 0 to {ruleset.action_count - 1}.")
        return number

    def _refuse(self, reason: str) -> NoReturn:
        if self.done:
            raise GameOver("The game is over, so nothing more can be played.")
        legal = ", ".join(f"{self.action_names[a]} ({a})" for a in self.legal_actions())
        raise IllegalAction(f"{reason} Seat {self._to_act} may play: {legal}.")

    def legal_actions(self) -> list[int]:
        """The legal action ids of the seat to act, in rising order."""
        buffer, start = self._buffer, self._ruleset.choices_at
        return list(buffer[start : start + buffer[self._ruleset.choice_count_at]])

    def view(self, seat: int) -> View:
        """What a seat may know."""
        ruleset = self._ruleset
        if type(seat) is not int or not 0 <= seat < ruleset.players:
            seat = self._check_seat(seat)
        return look(ruleset, self._buffer, seat)

    def spectate(self) -> View:
        """A view whose named facts show everything, for drawings and replays. Not for agents."""
        with self._lock:
            ruleset, seat = self._ruleset, max(self._to_act, 0)
            observation, mask = self.observe(seat)
            gap = np.zeros(ruleset.known_at - ruleset.observation_end, _INT8)
            used = ruleset.state_size + journal_size(ruleset.journal(self._buffer).held)
            data = np.concatenate(
                [mask, observation, gap, np.frombuffer(self._buffer, _INT8, used)]
            )
        return (ruleset.spec.view or View)(ruleset, seat, data, int(mask.sum()), all_seeing=True)

    def observe(self, seat: int) -> tuple[Array, Array]:
        """A seat's observation and mask as new arrays: faster than `view`."""
        ruleset = self._ruleset
        if type(seat) is not int or not 0 <= seat < ruleset.players:
            seat = self._check_seat(seat)
        actions = ruleset.action_count
        both = np.empty(actions + ruleset.observation.size, _INT8)
        ruleset.kernels.observe(self._buffer, seat, both)
        return both[actions:], both[:actions]

    def full_state(self, seat: int = 0) -> Array:
        """A seat's observation followed by what it hides, for a critic. Dice are left out."""
        secrets = np.empty(self._ruleset.engine.secrets.size, _INT8)
        with self._lock:
            self._ruleset.kernels.expose(self._buffer, self._check_seat(seat), secrets)
            return np.concatenate([self.observe(seat)[0], secrets])

    def witnessed(self, seat: int, rows: int) -> tuple[Array, int, bool]:
        """A seat's `history`, `history_lengths` and `history_overflow`, as a `Batch` gives them."""
        view, rows = self.view(seat), integer("rows", rows, 0, MAX_EVENTS)
        news, history = view.event_rows, np.zeros((rows, EVENT_WIDTH), _INT8)
        history[: len(news)] = news[max(len(news) - rows, 0) :]
        return history, min(len(news), rows), len(news) > rows or view.missed_events > 0

    def _check_seat(self, seat: Any) -> int:
        return integer("seat", seat, 0, self._ruleset.players - 1)

    def _events_since(self, first: int) -> tuple[Event, ...]:
        forms = self._ruleset.spec.event_forms(self._ruleset.worlds[self._state.world])
        return read_events(rows_since(self._notes, first), forms)

    @property
    def _notes(self) -> Array:
        return self._ruleset.notes(self._buffer)

    @property
    def _state(self) -> Any:
        return self._ruleset.engine.state(self._buffer)

    @property
    def ruleset(self) -> Ruleset:
        """The game's name, options, action names and layouts."""
        return self._ruleset

    @property
    def state_bytes(self) -> Array:
        """A copy of the engine's state, as compiled code reads it."""
        return np.frombuffer(self._buffer[: self._ruleset.state_size], _INT8)

    @property
    def players(self) -> int:
        """The number of seats."""
        return self._ruleset.players

    @property
    def action_names(self) -> tuple[str, ...]:
        """The name of each action id in this game's world."""
        ruleset = self._ruleset
        return ruleset.names_by_world[0 if ruleset.named_alike else self._state.world]

    @property
    def observation_layout(self) -> Mapping[str, slice]:
        """Where each named feature lies in an observation."""
        return self._ruleset.observation.slices

    @property
    def seed(self) -> int | None:
        """The seed from which `history` replays, or `None` if the game began at a position."""
        return self._seed

    @property
    def history(self) -> tuple[int, ...]:
        """The actions that were chosen, without the forced ones that were skipped."""
        return tuple(self._history)

    @property
    def events(self) -> tuple[Event, ...]:
        """The events of the latest step, secrets included: at most `max_events` events."""
        return self._events_since(max(self._ruleset.journal(self._buffer).read))

    @property
    def to_act(self) -> int:
        """Who decides now, or -1 after the end."""
        return self._to_act

    @property
    def turns(self) -> int:
        """Player turns begun so far."""
        return int(self._state.turns)

    @property
    def done(self) -> bool:
        """Whether the game has ended, in any way."""
        return self._to_act == NOBODY

    @property
    def truncated(self) -> bool:
        """Whether the game ran out of rounds."""
        return is_truncated(self._state)

    @property
    def winners(self) -> tuple[int, ...]:
        """The seats that share the win. Empty during the game and after truncation."""
        return listed(self._state.winners)

    @property
    def forfeiter(self) -> int | None:
        """The seat that forfeited, if one did."""
        seat = int(self._state.forfeiter)
        return None if seat == NOBODY else seat

    @property
    def scores(self) -> tuple[int, ...]:
        """Each seat's points, secret ones included."""
        score, state = self._ruleset.engine.rules.score, self._state
        return tuple(score(state, seat) for seat in range(self.players))

    @property
    def rewards(self) -> tuple[float, ...]:
        """Each seat's final reward. They sum to zero, and are zero until somebody wins."""
        payoff, state = self._ruleset.engine.rules.payoff, self._state
        return tuple(
            float(payoff(state, seat)) if self.done else 0.0 for seat in range(self.players)
        )

    def _repr_svg_(self) -> str | None:
        return self.spectate()._repr_svg_()

    def __repr__(self) -> str:
        stage = "over" if self.done else f"seat {self._to_act} to act"
        return f"<Game {self._ruleset.id}, {self.players} players, turn {self.turns}, {stage}>"


def legal_id(game: Game, action: Any) -> int:
    """The id of a plain action, or the error that `step` has for it. The game is unchanged."""
    if type(action) is int and action in game.legal_actions():
        return action
    number = game.action_id(action)
    if number not in game.legal_actions():
        game.step(number)  # Raises.
    return number


def _world(ruleset: Ruleset, seed: int) -> int:
    return world_for(seed, len(ruleset.worlds)) if len(ruleset.worlds) > 1 else 0
