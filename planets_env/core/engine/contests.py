"""Dice that are rolled again on a tie.

A script cannot list rolls without end, so it chooses how the contest ends, with the probabilities
that all those rolls sum to.
"""

from functools import cache
from math import comb

import numpy as np

from planets_env.core.engine._numba.compiler import rule
from planets_env.core.engine._numba.native import bit, count, lowest
from planets_env.core.engine.dice import DIE_FACES, chance, roll_die
from planets_env.core.engine.script import draw_weighted, follows_script, script_of
from planets_env.core.engine.sets import has, rest
from planets_env.core.engine.state import MAX_SEATS, BaseState
from planets_env.utils.arrays import Array


@cache
def _winning_faces(dice: int) -> Array:
    """The probability of each face to be the one that decides a roll-off among so many dice."""
    lower = np.arange(DIE_FACES)
    ways = dice * lower ** (dice - 1.0)
    for tied in range(2, dice):
        ways += comb(dice, tied) * (lower ** (dice - tied)).sum() * _winning_faces(tied)
    probabilities: Array = ways / ways.sum()
    return probabilities


_WINNING_WEIGHTS = np.array(
    [_winning_faces(max(dice, 2)) * 2**56 for dice in range(MAX_SEATS + 1)], np.int64
)


@rule
def roll_unequal(state: BaseState) -> tuple[int, int]:
    """Two dice, both rolled again until they differ."""
    if follows_script(state):
        first, second = 1 + chance(state, DIE_FACES), 1 + chance(state, DIE_FACES - 1)
        return first, second + (second >= first)
    first = second = 0
    while first == second:
        first = roll_die(state)
        second = roll_die(state)
    return first, second


@rule
def roll_highest(state: BaseState, seats: int) -> tuple[int, int]:
    """The one of a set of seats that rolls highest, and its die. Those tied for it roll again.

    They roll by rising seat. A lone one need not, and its die is 0.
    """
    if follows_script(state) and count(seats) > 1:
        return _choose_highest(state, seats)
    highest = 0
    while count(seats) > 1:
        highest, leaders = 0, 0
        for seat in range(state.players):
            if has(seats, seat):
                pips = roll_die(state)
                if pips > highest:
                    highest, leaders = pips, 0
                if pips == highest:
                    leaders |= bit(seat)
        seats = leaders
    return lowest(seats), highest


@rule
def _choose_highest(state: BaseState, seats: int) -> tuple[int, int]:
    for face in range(DIE_FACES):
        script_of(state).weights[face] = _WINNING_WEIGHTS[count(seats), face]
    pips = 1 + draw_weighted(state, DIE_FACES)
    for _ in range(chance(state, count(seats))):
        seats = rest(seats)
    return lowest(seats), pips
