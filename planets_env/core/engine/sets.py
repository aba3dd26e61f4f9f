"""Small sets, each held in the bits of one integer, and piles, held as counts by kind."""

from planets_env.core.engine._numba.compiler import rule
from planets_env.core.engine._numba.native import bit, either, lowest
from planets_env.core.engine.structs import Row


@rule
def has(members: int, index: int) -> bool:
    return members & bit(index) != 0


@rule
def below(size: int) -> int:
    """The set of 0 to `size - 1`."""
    return bit(size) - 1


@rule
def rest(members: int) -> int:
    """A set without its least member."""
    return members & (members - 1)


@rule
def when(condition: int, members: int) -> int:
    """The set if a condition holds, and else the empty one. Like `either`, it does not branch."""
    return either(condition, members, 0)


@rule
def total(counts: Row, first: int, stop: int) -> int:
    """How many items of the kinds `first` to `stop - 1` a pile of counts has."""
    amount = 0
    for kind in range(first, stop):
        amount += counts[kind]
    return amount


@rule
def with_at_least(counts: Row, stop: int, least: int) -> int:
    """The set of kinds below `stop` of which a pile has `least` or more."""
    kinds = 0
    for kind in range(stop):
        kinds |= bit(kind) * (counts[kind] >= least)
    return kinds


def listed(members: int) -> tuple[int, ...]:
    """A set's members in rising order, for Python code."""
    found = []
    while members:
        found.append(lowest(members))
        members = rest(members)
    return tuple(found)
