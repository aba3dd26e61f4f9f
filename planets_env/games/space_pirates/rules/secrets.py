"""Hiding what a seat may not know, and sampling it anew."""

from planets_env.games.space_pirates.state import MAX_PLANETS, MAX_PLAYERS, TREASURE_KINDS, State
from planets_env.kit import Row, blind_pick, copy, fill, has, rule, scratch, total


@rule
def conceal(state: State, seat: int) -> None:
    """Hands shrink to what the seat has counted, and the others know what everybody knows."""
    fill(state.treasure, 0)
    copy(state.hand, state.known[seat])
    for observer in range(state.players):
        if observer != seat:
            copy(state.known[observer], state.known[state.players])


@rule
def unseen(state: State, seat: int, kind: int) -> int:
    """How many of a kind the seat cannot place: they lie on planets or in other hands."""
    left = state.supply[kind]
    for holder in range(MAX_PLAYERS):
        left -= state.known[seat, holder, kind] + state.used[holder, kind]
    return left


@rule
def sample_hidden(state: State, seat: int) -> None:
    """Deal the unseen treasures at random to the unknown places in hands and to the planets."""
    pile = scratch(TREASURE_KINDS)
    for kind in range(TREASURE_KINDS):
        pile[kind] = unseen(state, seat, kind)
    for holder in range(state.players):
        for _ in range(state.hand_size[holder] - total(state.hand[holder], 0, TREASURE_KINDS)):
            state.hand[holder, _take(state, pile)] += 1
        copy(state.known[holder, holder], state.hand[holder])
    _bury(state, pile)


@rule
def reshuffle(state: State) -> None:
    """Deal the face-down treasures to their planets anew."""
    pile = scratch(TREASURE_KINDS)
    for planet in range(MAX_PLANETS):
        pile[state.treasure[planet]] += has(state.stocked, planet)
    _bury(state, pile)


@rule
def _bury(state: State, pile: Row) -> None:
    for planet in range(MAX_PLANETS):
        if has(state.stocked, planet):
            state.treasure[planet] = _take(state, pile)


@rule
def _take(state: State, pile: Row) -> int:
    kind = blind_pick(state, pile, 0, TREASURE_KINDS)
    pile[kind] -= 1
    return kind
