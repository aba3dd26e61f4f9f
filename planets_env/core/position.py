"""Positions that users set up by hand."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any

from pydantic import Field

from planets_env.core.engine.state import MAX_LOADED_DICE, BaseState, Narration
from planets_env.core.engine.structs import Row
from planets_env.core.ruleset import Ruleset
from planets_env.utils.checks import Model, Whole
from planets_env.utils.errors import InvalidInput, unknown

Seat = Annotated[Whole, Field(ge=0)]
Pips = Annotated[Whole, Field(ge=1, le=6)]


class BasePosition(Model):
    """The keys of every game's positions. A position stands at the start of a turn."""

    turn: Seat = Field(0, description="The seat whose turn begins.")
    dice: tuple[Pips, ...] = Field(
        (), max_length=MAX_LOADED_DICE, description="The next rolls, other than turn rolls."
    )

    def set_up(self, ruleset: Ruleset, state: BaseState, seed: int) -> None:
        """Turn a template into this position. What it leaves unsaid comes from the seed."""
        state.seed = seed
        state.narrating = Narration.GAME
        state.loaded_dice_left = load_dice(state.loaded_dice, self.dice)
        check_seats(state, "turn", [self.turn])
        self.arrange(state, ruleset.worlds[state.world])
        self.begin(state)
        ruleset.spec.restore(state)

    def arrange(self, state: Any, world: Any) -> None:
        """Lay out the pieces."""
        raise NotImplementedError

    def begin(self, state: Any) -> None:
        """Start the turn."""
        raise NotImplementedError


def load_dice(loaded: Row, rolls: Sequence[int]) -> int:
    """Stack rolls so that the first comes up first, and return how many there are."""
    for index, roll in enumerate(reversed(rolls)):
        loaded[index] = roll
    return len(rolls)


def check_seats(state: BaseState, key: str, seats: Any) -> None:
    """Refuse seats that this game does not have."""
    for seat in seats:
        if seat >= state.players:
            raise InvalidInput(f"position: {key}: no seat {seat} with {state.players} players.")


def look_up(kind: str, name: str, numbers: Mapping[str, int]) -> int:
    """The number that the engine uses for a name."""
    if name not in numbers:
        raise InvalidInput(f"position: {unknown(kind, name, numbers)}")
    return numbers[name]
