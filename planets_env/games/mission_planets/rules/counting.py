"""Card counting: the least number of each card that each observer knows a hand to hold.

Call these before the hand itself changes.
"""

from planets_env.games.mission_planets.state import (
    ANY_PLANET_CARD,
    ANY_SPACE_CARD,
    CARD_KINDS,
    COUNT_CELLS,
    PLANET_KINDS,
    State,
)
from planets_env.kit import Row, below, bit, has, rule, total


@rule
def whole_table(state: State) -> int:
    """Every observer: the seats, and the one who stands for common knowledge."""
    return below(state.players + 1)


@rule
def back_of(card: int) -> int:
    return ANY_PLANET_CARD if card < PLANET_KINDS else ANY_SPACE_CARD


@rule
def count_shown(state: State, holder: int, card: int, amount: int) -> None:
    """Everybody learns that a hand has at least so many of a card."""
    if state.known[state.players, holder, card] < amount:
        for observer in range(state.players + 1):
            _raise_to(state.known[observer, holder], card, amount)


@rule
def count_gain(state: State, holder: int, card: int, witnesses: int) -> None:
    """The witnesses see the card, and the others its back."""
    for observer in range(state.players + 1):
        state.known[observer, holder, card] += has(witnesses, observer)
        state.known[observer, holder, back_of(card)] += 1


@rule
def count_open_loss(state: State, holder: int, card: int) -> None:
    for observer in range(state.players + 1):
        _lose_seen(state.known[observer, holder], card)


@rule
def count_discard(state: State, holder: int, card: int) -> int:
    """A space card goes face down. Return who can tell which it was."""
    witnesses = 0
    for observer in range(state.players + 1):
        count = state.known[observer, holder]
        only_candidate = count[card] == state.hand_size[holder] - count[ANY_PLANET_CARD]
        if observer == holder or only_candidate:
            _lose_seen(count, card)
            witnesses |= bit(observer)
        else:
            _doubt(count, PLANET_KINDS, CARD_KINDS)
            _doubt(count, ANY_SPACE_CARD, COUNT_CELLS)
    return witnesses


@rule
def count_toll(state: State, payer: int, owner: int, card: int) -> None:
    """Only the two parties see the card. Others can tell only what the hand left no doubt of."""
    size = state.hand_size[payer]
    for observer in range(state.players + 1):
        count = state.known[observer, payer]
        if has(bit(payer) | bit(owner), observer) or count[card] == size:
            _lose_seen(count, card)
            state.known[observer, owner, card] += 1
            state.known[observer, owner, back_of(card)] += 1
        else:
            state.known[observer, owner, back_of(card)] += count[back_of(card)] == size
            _doubt(count, 0, COUNT_CELLS)


@rule
def _raise_to(count: Row, card: int, amount: int) -> None:
    if count[card] < amount:
        count[card] = amount
        count[ANY_PLANET_CARD] = max(count[ANY_PLANET_CARD], total(count, 0, PLANET_KINDS))
        count[ANY_SPACE_CARD] = max(count[ANY_SPACE_CARD], total(count, PLANET_KINDS, CARD_KINDS))


@rule
def _lose_seen(count: Row, card: int) -> None:
    _raise_to(count, card, 1)
    count[card] -= 1
    count[back_of(card)] -= 1


@rule
def _doubt(count: Row, first: int, stop: int) -> None:
    """Any of these may have been the card that left."""
    for cell in range(first, stop):
        count[cell] = max(0, count[cell] - 1)
