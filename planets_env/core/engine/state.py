"""The part of the state that every game has, and the passing of turns."""

from planets_env.core.engine._numba.compiler import Code, rule
from planets_env.core.engine._numba.native import count
from planets_env.core.engine.sets import below, has
from planets_env.core.engine.streams import MAX_SEED
from planets_env.core.engine.structs import (
    Grid,
    Row,
    Struct,
    bit_sets,
    constant,
    flags,
    ints,
    seldom_read,
)

MAX_SEATS = 6
MAX_ACTIONS = 256
MAX_ROUNDS = 1_000_000
MAX_WORLDS = 10_000
MAX_CHANCE_DRAWS = 2**56 - 1
MAX_LOADED_DICE = 16
ROUNDS_AHEAD = 16
MAX_EVENTS_A_MOVE = 16
OUTBOX_ROWS = 2 * MAX_EVENTS_A_MOVE
"""With room to spare, a batch can collect the events of many moves at once."""
EVENT_WIDTH = 7
NOBODY = -1


class Narration(Code):
    """Whether rules report events, and to whose journal."""

    OFF = 0
    GAME = 1
    BATCH = 2


class BaseState(Struct):
    """Fields that the core reads. A game's state adds its own."""

    players: int = ints(high=MAX_SEATS, saved=False)
    max_rounds: int = ints(high=MAX_ROUNDS, saved=False)
    skip_forced: int = flags(saved=False)
    observe_graph: int = flags(saved=False)
    world: int = ints(high=MAX_WORLDS - 1, doc="which of the ruleset's worlds is in play")
    template_at: int = ints(low=-(2**62), high=2**62, saved=False, doc="see `template_of`")

    seed: int = ints(high=MAX_SEED)
    draws: int = ints(high=MAX_CHANCE_DRAWS, doc="numbers taken from the chance stream")
    loaded_dice: Row = seldom_read(ints(MAX_LOADED_DICE, high=6, doc="chosen rolls, next last"))
    loaded_dice_left: int = ints(high=MAX_LOADED_DICE)
    loaded_turn_dice: Row = seldom_read(ints(MAX_LOADED_DICE, high=127, doc="chosen turn rolls"))
    loaded_turn_dice_left: int = ints(high=MAX_LOADED_DICE)
    turn_dice: Row = ints(MAX_SEATS * ROUNDS_AHEAD, high=127, saved=False, doc="by seat")
    rolled_rounds: int = ints(
        high=MAX_ROUNDS + ROUNDS_AHEAD, saved=False, doc="`turn_dice` holds the last of these"
    )

    starter: int = ints(high=MAX_SEATS - 1)
    round: int = ints(high=MAX_ROUNDS, doc="rounds completed")
    turns: int = ints(high=MAX_ROUNDS * MAX_SEATS, doc="player turns begun")
    turn_seat: int = ints(high=MAX_SEATS - 1, doc="whose turn it is")
    to_act: int = ints(low=NOBODY, high=MAX_SEATS - 1, doc="who decides now")
    asked: int = bit_sets(of=MAX_SEATS)
    legal: Row = bit_sets(MAX_ACTIONS // 64, of=64, saved=False)

    done: int = flags()
    winners: int = bit_sets(of=MAX_SEATS)
    forfeiter: int = ints(low=NOBODY, high=MAX_SEATS - 1)

    narrating: int = ints(high=max(Narration), saved=False)
    outbox: Grid = constant(ints(OUTBOX_ROWS, EVENT_WIDTH, low=-1, high=127))  # Empty at rest.
    outbox_size: int = ints(high=OUTBOX_ROWS, saved=False)


@rule
def everybody(state: BaseState) -> int:
    return below(state.players)


@rule
def seat_after(state: BaseState, seat: int, steps: int) -> int:
    """The seat `steps` onward, for `steps` below the player count."""
    onward = seat + steps
    return onward - state.players if onward >= state.players else onward


@rule
def steps_to(state: BaseState, seat: int, other: int) -> int:
    """How many seats onward from `seat` the `other` sits."""
    return other - seat if other >= seat else other - seat + state.players


@rule
def seen_from(state: BaseState, seat: int, seats: int) -> int:
    """A set of seats, renumbered as steps onward from `seat`."""
    return ((seats | (seats << state.players)) >> seat) & everybody(state)


@rule
def open_turn(state: BaseState, seat: int) -> None:
    state.turn_seat = seat
    state.to_act = seat
    state.turns += 1


@rule
def pass_turn(state: BaseState) -> bool:
    """Open the next seat's turn, unless the last round has just ended."""
    seat = seat_after(state, state.turn_seat, 1)
    state.round += seat == state.starter
    if state.round >= state.max_rounds:
        return False
    open_turn(state, seat)
    return True


@rule
def is_truncated(state: BaseState) -> bool:
    return state.done != 0 and state.winners == 0


@rule
def win_reward(state: BaseState, seat: int) -> float:
    """A seat's pay for the result. The pays sum to zero, and are zero while nobody has won."""
    if state.winners == 0:
        return 0.0
    share = 1.0 / count(state.winners) if has(state.winners, seat) else 0.0
    return (state.players * share - 1.0) / (state.players - 1)
