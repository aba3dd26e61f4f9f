"""A seat's view of Space Pirates, as named facts."""

from collections.abc import Sequence
from typing import NamedTuple

from planets_env.games.space_pirates import text
from planets_env.games.space_pirates.board import Board
from planets_env.games.space_pirates.names import face_name
from planets_env.games.space_pirates.state import ABOARD, Phase, Treasure
from planets_env.kit import Event, Meaning, Rulebook, View, listed, seat_names, tally


class Battle(NamedTuple):
    """A battle whose dice are on the table."""

    attacker: int
    defender: int
    attack_die: int
    defense_die: int


class SpacePiratesView(View):
    """What a seat knows of a game of Space Pirates. Tuples have one entry a seat."""

    __slots__ = ()

    turn_openers = ("roll", "walk_back")

    @property
    def board(self) -> Board:
        """The places, paths, bridges and die."""
        board: Board = self.world
        return board

    @property
    def advanced(self) -> bool:
        """Whether this is the advanced mode."""
        return bool(self._state.advanced)

    @property
    def phase(self) -> str:
        """`move`, `attack`, `bang`, `bang_after_hold` or `answer_bang`."""
        return Phase(self._state.phase).label

    @property
    def roll(self) -> str:
        """The face that the color die shows."""
        return face_name(self.board, self._state.roll)

    @property
    def ships(self) -> tuple[str, ...]:
        """Where each ship is."""
        return tuple(self.board.place_names[at] for at in list(self._state.ship)[: self.players])

    @property
    def pirates(self) -> tuple[str | None, ...]:
        """The planet where each pirate is on foot, or `None` for one aboard."""
        names, planets = self.board.place_names, list(self._state.pirate)[: self.players]
        return tuple(None if at == ABOARD else names[at] for at in planets)

    @property
    def treasures(self) -> dict[str, str | None]:
        """The planets that still have a treasure. Only a spectator sees its kind."""
        state, names = self._state, self.board.place_names
        return {
            names[planet]: Treasure(state.treasure[planet]).label if self.all_seeing else None
            for planet in listed(state.stocked)
        }

    @property
    def hand(self) -> dict[str, int]:
        """This seat's face-down treasures."""
        return self.hands[self.seat]

    @property
    def hands(self) -> tuple[dict[str, int], ...]:
        """The least number of each kind that this seat knows to lie face down with each seat."""
        return tuple(tally(Treasure, self._state.hand[seat]) for seat in range(self.players))

    @property
    def hand_sizes(self) -> tuple[int, ...]:
        """How many face-down treasures each seat has."""
        return tuple(self._state.hand_size)[: self.players]

    @property
    def used(self) -> tuple[dict[str, int], ...]:
        """The treasures that each seat has used."""
        return tuple(tally(Treasure, self._state.used[seat]) for seat in range(self.players))

    @property
    def battle(self) -> Battle | None:
        """The battle that is being fought, if any."""
        state = self._state
        if state.phase < Phase.BANG:
            return None
        return Battle(state.turn_seat, state.defender, state.attack_die, state.defense_die)

    def situation(self) -> str:
        return text.situation(self)

    def split_situation(self) -> tuple[str, str]:
        return text.split_situation(self)

    def rules_text(self) -> str:
        return self.rulebook().text()

    def rulebook(self) -> Rulebook:
        return text.describe_rules(self)

    def narrate(self, event: Event, names: Sequence[str] | None = None) -> str:
        return text.narrate(event, seat_names(self, names))

    def question(self, names: Sequence[str] | None = None) -> str:
        return text.question(self, seat_names(self, names))

    def explain(self, action: int, names: Sequence[str] | None = None) -> Meaning:
        return text.explain(self, action, seat_names(self, names))

    def svg(self, names: Sequence[str] = ()) -> str:
        from planets_env.games.space_pirates.drawing import draw

        return draw(self, names)
