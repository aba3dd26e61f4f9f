"""The set of legal actions, kept in the state as bits."""

from planets_env.core.engine._numba.compiler import rule
from planets_env.core.engine._numba.native import bit, count, lowest, part, u64
from planets_env.core.engine._numba.vectors import spread
from planets_env.core.engine.state import MAX_ACTIONS, BaseState
from planets_env.core.engine.streams import pick
from planets_env.core.engine.structs import Row
from planets_env.utils.arrays import Array

WORD_BITS = 64
WORDS = MAX_ACTIONS // WORD_BITS
_WORD = 2**WORD_BITS - 1


@rule
def allow_each(state: BaseState, first: int, targets: int) -> None:
    """Allow action `first + target` for every member of the set `targets`."""
    word, shift = first >> 6, first & 63
    state.legal[word] |= (u64(targets) << u64(shift)) & u64(_WORD)
    if shift and word + 1 < WORDS:
        state.legal[word + 1] |= u64(targets) >> u64(WORD_BITS - shift)


@rule
def allow(state: BaseState, action: int) -> None:
    state.legal[action >> 6] |= u64(1) << u64(action & 63)


@rule
def allow_if(state: BaseState, action: int, condition: int) -> None:
    """Unlike an `if`, this leaves the processor nothing to guess."""
    state.legal[action >> 6] |= u64(condition != 0) << u64(action & 63)


@rule
def is_legal(legal: Row, action: int) -> bool:
    return (u64(legal[action >> 6]) >> u64(action & 63)) & u64(1) != 0


@rule
def legal_count(legal: Row) -> int:
    total = 0
    for word in range(WORDS):
        total += count(legal[word])
    return total


@rule
def nth_legal(legal: Row, index: int) -> int:
    """The legal action that has `index` legal actions before it."""
    # With no branch and no computed address, a batch draws for several games at once.
    members, position, left = u64(legal[0]), 0, index
    for word in range(1, WORDS):
        left -= count(legal[word - 1])
        members = u64(legal[word]) if left >= 0 else members
        position = word * WORD_BITS if left >= 0 else position
        index = left if left >= 0 else index
    for halving in range(5, -1, -1):
        width = 1 << halving
        low = count(members & u64(bit(width) - 1))
        beyond = low <= index
        members = members >> u64(width * beyond)
        position += width * beyond
        index -= low * beyond
    return position


@rule
def only_legal(legal: Row) -> int:
    """The legal action, when there is just one."""
    members, first = u64(0), 0
    for word in range(WORDS):
        members |= u64(legal[word])
        first += word * WORD_BITS * count(legal[word])
    return first + lowest(members)


@rule
def next_legal(legal: Row, start: int) -> int:
    """The first legal action from `start` onward, or `MAX_ACTIONS` if there is none."""
    while start < MAX_ACTIONS:
        members = u64(legal[start >> 6]) >> u64(start & 63)
        if members:
            return start + lowest(members)
        start = (start | 63) + 1
    return MAX_ACTIONS


@rule
def random_legal(legal: Row, number: int) -> int:
    """A uniformly random legal action, given a derived number."""
    return nth_legal(legal, pick(number, legal_count(legal)))


@rule
def list_actions(legal: Row, actions: Row) -> int:
    """Write out the legal actions in rising order, and return how many there are."""
    found = 0
    for word in range(WORDS):
        members = u64(legal[word])
        while members:
            actions[found] = word * WORD_BITS + lowest(members)
            members &= members - u64(1)
            found += 1
    return found


@rule
def write_mask(legal: Row, mask: Array, action_count: int) -> None:
    for word in range(WORDS):
        start = word * WORD_BITS
        if start < action_count:
            spread(part(mask, start, min(WORD_BITS, action_count - start)), legal[word])
