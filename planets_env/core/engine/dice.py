"""A game's three sources of chance: the set-up, the turn dice, and everything else.

They are separate streams, so one seed deals the same board and turn dice whatever is played.
A state with a script takes the outcomes of all three from that.
"""

from planets_env.core.engine._numba.compiler import Code, rule
from planets_env.core.engine._numba.native import fill
from planets_env.core.engine.script import (
    MAX_CHOICES,
    MAX_WEIGHTS,
    draw,
    draw_weighted,
    follows_script,
    script_of,
)
from planets_env.core.engine.sets import total
from planets_env.core.engine.state import (
    MAX_CHANCE_DRAWS,
    MAX_SEATS,
    ROUNDS_AHEAD,
    BaseState,
    Narration,
)
from planets_env.core.engine.streams import derive, pick, shuffle
from planets_env.core.engine.structs import Row

DIE_FACES = 6


class Stream(Code):
    SETUP = 0
    TURN_DICE = 1
    CHANCE = 2
    WORLD = 3


STREAMS = len(Stream)


@rule
def _number(seed: int, stream: int, index: int) -> int:
    return derive(seed, index * STREAMS + stream)


@rule
def world_for(seed: int, worlds: int) -> int:
    """Which of a ruleset's worlds a seed deals."""
    return pick(_number(seed, Stream.WORLD, 0), worlds)


@rule
def setup_number(state: BaseState, index: int) -> int:
    """A script has to choose a whole seed for this, so shuffle with `shuffle_pile`."""
    if follows_script(state) and state.seed == 0:
        state.seed = 1 + draw(state, MAX_CHOICES)
    return _number(state.seed, Stream.SETUP, index)


@rule
def shuffle_pile(state: BaseState, cells: Row, length: int, pile: int) -> None:
    """Shuffle the first `length` cells in the set-up. Give each pile a number of its own."""
    if not follows_script(state):
        shuffle(cells, length, setup_number(state, pile))
        return
    for last in range(length - 1, 0, -1):
        other = _pick_cell(state, cells, last + 1)
        cells[last], cells[other] = cells[other], cells[last]


@rule
def _pick_cell(state: BaseState, cells: Row, length: int) -> int:
    """To a script, the cells with one value are one outcome: the first of them."""
    if not follows_script(state) or length > MAX_WEIGHTS:
        return chance(state, length)
    weights = script_of(state).weights
    for cell in range(length):
        first = weights[cell] = 0
        while cells[first] != cells[cell]:
            first += 1
        weights[first] += 1
    return draw_weighted(state, length)


@rule
def roll_turn_die(state: BaseState, faces: int) -> int:
    """The face, from 0, that this seat rolls in this round."""
    if follows_script(state):
        return draw(state, faces)
    if state.loaded_turn_dice_left:
        state.loaded_turn_dice_left -= 1
        return state.loaded_turn_dice[state.loaded_turn_dice_left]
    if state.round >= state.rolled_rounds:
        # A single game keeps no rolls, so that equal games have equal bytes.
        if state.narrating == Narration.GAME:
            return _turn_die(state.seed, state.round, state.turn_seat, faces)
        _roll_ahead(state, faces)
    return state.turn_dice[state.turn_seat * ROUNDS_AHEAD + (state.round & (ROUNDS_AHEAD - 1))]


@rule
def _turn_die(seed: int, in_round: int, seat: int, faces: int) -> int:
    return pick(_number(seed, Stream.TURN_DICE, in_round * MAX_SEATS + seat), faces)


@rule
def _roll_ahead(state: BaseState, faces: int) -> None:
    """Many rolls at once cost little more than one, which every turn would have to wait for."""
    seed, first = state.seed, state.round & -ROUNDS_AHEAD
    for cell in range(state.players * ROUNDS_AHEAD):
        seat, later = cell // ROUNDS_AHEAD, cell % ROUNDS_AHEAD
        state.turn_dice[cell] = _turn_die(seed, first + later, seat, faces)
    state.rolled_rounds = first + ROUNDS_AHEAD


@rule
def drop_rolls_ahead(state: BaseState) -> None:
    """The seed gives the same rolls again."""
    state.rolled_rounds = 0
    fill(state.turn_dice, 0)


@rule
def chance(state: BaseState, choices: int) -> int:
    """One of 0 to `choices - 1`, all equally likely."""
    if follows_script(state):
        return draw(state, choices)
    state.draws = (state.draws + 1) & MAX_CHANCE_DRAWS  # A loaded state may start at the limit.
    return pick(_number(state.seed, Stream.CHANCE, state.draws), choices)


@rule
def blind_pick(state: BaseState, pile: Row, first: int, stop: int) -> int:
    """The kind of a random item, from `first` to `stop - 1`, in a pile of counts by kind."""
    if follows_script(state) and stop - first <= MAX_WEIGHTS:
        for kind in range(first, stop):
            script_of(state).weights[kind - first] = pile[kind]
        return first + draw_weighted(state, stop - first)
    ticket, kind = chance(state, total(pile, first, stop)), first
    for earlier in range(first, stop - 1):  # No processor could guess where a search would end.
        ticket -= pile[earlier]
        kind += ticket >= 0
    return kind


@rule
def roll_die(state: BaseState) -> int:
    """1 to 6."""
    if state.loaded_dice_left:
        state.loaded_dice_left -= 1
        return state.loaded_dice[state.loaded_dice_left]
    return 1 + chance(state, DIE_FACES)


@rule
def forget_dice(state: BaseState) -> None:
    """Erase everything from which a future roll could be told."""
    state.seed = 0
    state.draws = 0
    state.loaded_dice_left = 0
    state.loaded_turn_dice_left = 0
    drop_rolls_ahead(state)
    fill(state.loaded_dice, 0)
    fill(state.loaded_turn_dice, 0)
