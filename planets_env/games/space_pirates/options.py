"""The rule options of Space Pirates, and the template that they make."""

from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, StrictBool

from planets_env.games.space_pirates.board import ASTEROID_FACE, Board
from planets_env.games.space_pirates.generator import RandomBoards
from planets_env.games.space_pirates.rules.survey import survey
from planets_env.games.space_pirates.state import (
    ABOARD,
    ASTEROID_ROLL,
    HARBOR,
    MAX_PLAYERS,
    State,
    Treasure,
)
from planets_env.kit import (
    BaseOptions,
    Whole,
    below,
    bit,
    components_field,
    components_loader,
    tidy_keys,
    worlds_of,
)

BOARDS = Path(__file__).parent / "boards"
_Entry = Board | RandomBoards


def _board_model(data: Any) -> type[_Entry]:
    """The generator's settings ask for a number of `planets`, where a board lists `places`."""
    keys = tidy_keys(data) if isinstance(data, dict) else {}
    generated = isinstance(data, RandomBoards) or ("planets" in keys and "places" not in keys)
    return RandomBoards if generated else Board


class Options(BaseOptions):
    """The options of both modes."""

    players: Whole = Field(2, ge=2, le=MAX_PLAYERS, description="Number of seats.")
    board: Annotated[_Entry | tuple[_Entry, ...], components_loader(_board_model, BOARDS)] = (
        components_field()
    )
    may_stay: StrictBool = Field(False, description="A player who can fly may wait instead.")
    bridge_in_asteroids: StrictBool = Field(
        True, description="Advanced mode: bridges are open on an asteroid roll too."
    )


def boards(options: Options) -> list[Board]:
    """The boards that a game may be dealt on."""
    return worlds_of(options.board)


def prepare(state: State, options: Options, board: Board, *, advanced: bool) -> None:
    """Lay out the board, with the ships in the harbor and the treasures still in order."""
    state.advanced = advanced
    state.may_stay = options.may_stay
    state.bridge_in_asteroids = options.bridge_in_asteroids

    state.face_count = len(board.die)
    for face, color in enumerate(board.die):
        if color == ASTEROID_FACE:
            state.faces[face] = ASTEROID_ROLL
        else:
            state.faces[face] = board.colors.index(color)
            state.faces_of[board.colors.index(color)] += 1

    number = board.place_numbers
    for *ends, color in board.paths:
        for start, end in (ends, ends[::-1]):
            state.paths[number[start], board.colors.index(color)] |= bit(number[end])
            state.neighbors[number[start]] |= bit(number[end])
    if advanced:
        for bridge in board.bridges:
            for start, end in (bridge, bridge[::-1]):
                state.bridges[number[start]] |= bit(number[end])

    counts = board.treasures.counts()
    state.planets = state.stocked = below(sum(counts))
    in_order = [kind for kind in Treasure for _ in range(counts[kind])]
    for planet, kind in enumerate(in_order):
        state.treasure[planet] = kind
        state.mix[kind] = state.supply[kind] = counts[kind]
    for seat in range(MAX_PLAYERS):
        state.ship[seat] = HARBOR
        state.pirate[seat] = ABOARD
    survey(state)
