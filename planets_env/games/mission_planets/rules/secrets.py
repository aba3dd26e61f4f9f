"""Hiding what a seat may not know, and sampling it anew."""

from planets_env.games.mission_planets.rules.scoring import points, points_known, secret_points
from planets_env.games.mission_planets.rules.turn import bases_at_last_check, win_is_overdue
from planets_env.games.mission_planets.state import (
    ANY_PLANET_CARD,
    ANY_SPACE_CARD,
    CARD_KINDS,
    NO_CARD,
    PLANET_KINDS,
    Card,
    State,
)
from planets_env.kit import (
    Row,
    below,
    bit,
    blind_pick,
    copy,
    has,
    holding,
    lowest,
    rest,
    rule,
    scratch,
    total,
)

_MOST_DEALS = 10_000


@rule
def conceal(state: State, seat: int) -> None:
    """Hands shrink to what the seat has counted, and the others know what everybody knows."""
    for other in range(state.players):
        copy(state.hand[other], state.known[seat, other])
        if other != seat:
            copy(state.known[other], state.known[state.players])
    for index in range(state.deck_size):
        seen_by = state.deck_seen_by[index]
        if not has(seen_by, seat):
            state.deck[index] = NO_CARD
        state.deck_seen_by[index] = seen_by if has(seen_by, state.players) else seen_by & bit(seat)


@rule
def sample_hidden(state: State, seat: int) -> None:
    """Deal the unseen cards again and again, until the points fit what the seat has seen."""
    pile = scratch(CARD_KINDS)
    for deals in range(_MOST_DEALS + 1):
        conceal(state, seat)
        _gather_unseen(state, pile)
        if deals < _MOST_DEALS:
            _deal_at_random(state, seat, pile)
        else:
            _deal_fewest_points(state, seat, pile)
        if _points_fit(state, seat):
            break
    for holder in range(state.players):
        know_own_hand(state, holder)


@rule
def reshuffle(state: State) -> None:
    """Shuffle the cards of the deck that nobody has seen."""
    pile = scratch(CARD_KINDS)
    unseen = holding(state.deck_seen_by, 0) & below(state.deck_size)
    while unseen:
        pile[state.deck[lowest(unseen)]] += 1
        state.deck[lowest(unseen)] = NO_CARD
        unseen = rest(unseen)
    _fill_deck(state, pile)


@rule
def know_own_hand(state: State, seat: int) -> None:
    count = state.known[seat, seat]
    for card in range(CARD_KINDS):
        count[card] = state.hand[seat, card]
    count[ANY_PLANET_CARD] = total(count, 0, PLANET_KINDS)
    count[ANY_SPACE_CARD] = total(count, PLANET_KINDS, CARD_KINDS)


@rule
def _gather_unseen(state: State, pile: Row) -> None:
    for card in range(CARD_KINDS):
        pile[card] = state.supply[card] - (state.bank[card] if card < PLANET_KINDS else 0)
        for holder in range(state.players):
            pile[card] -= state.hand[holder, card]
    for index in range(state.deck_size):
        if state.deck[index] != NO_CARD:
            pile[state.deck[index]] -= 1


@rule
def _deal_at_random(state: State, seat: int, pile: Row) -> None:
    """Places that take only one sort of card are filled first, so that the rest always fits."""
    _fill_deck(state, pile)
    for holder in range(state.players):
        count = state.known[seat, holder]
        _top_up(state, holder, pile, 0, PLANET_KINDS, count[ANY_PLANET_CARD])
        _top_up(state, holder, pile, PLANET_KINDS, CARD_KINDS, count[ANY_SPACE_CARD])
    for holder in range(state.players):
        _top_up(state, holder, pile, 0, CARD_KINDS, state.hand_size[holder])


@rule
def _fill_deck(state: State, pile: Row) -> None:
    gaps = holding(state.deck, NO_CARD) & below(state.deck_size)
    while gaps:
        card = blind_pick(state, pile, PLANET_KINDS, CARD_KINDS)
        state.deck[lowest(gaps)] = card
        pile[card] -= 1
        gaps = rest(gaps)


@rule
def _top_up(state: State, holder: int, pile: Row, first: int, stop: int, amount: int) -> None:
    for _ in range(amount - total(state.hand[holder], first, stop)):
        card = blind_pick(state, pile, first, stop)
        pile[card] -= 1
        state.hand[holder, card] += 1


@rule
def _deal_fewest_points(state: State, seat: int, pile: Row) -> None:
    """A deal that fits whenever any does, for universes so rich in secret points that luck fails.

    The hands with least room for them choose first, and the deck takes what is left.
    """
    for holder in range(state.players):
        _top_up(state, holder, pile, 0, PLANET_KINDS, state.known[seat, holder, ANY_PLANET_CARD])
    pressed = bit(state.turn_seat)
    if state.done:
        pressed = 0
        for holder in range(state.players):
            pressed |= bit(holder) * (state.bases[holder] & state.planets_of[Card.SAND] != 0)
    for holders in (pressed, ~pressed):
        for holder in range(state.players):
            if has(holders, holder):
                space_cards = state.known[seat, holder, ANY_SPACE_CARD]
                _top_up_cheaply(state, holder, pile, PLANET_KINDS, space_cards)
                _top_up_cheaply(state, holder, pile, 0, state.hand_size[holder])
    _fill_deck(state, pile)


@rule
def _top_up_cheaply(state: State, holder: int, pile: Row, first: int, amount: int) -> None:
    hand = state.hand[holder]
    bases = state.bases[holder] if state.done else bases_at_last_check(state, holder)
    for _ in range(amount - total(hand, first, CARD_KINDS)):
        cheapest, least = NO_CARD, 0
        for card in range(first, CARD_KINDS):
            hand[card] += 1
            worth = secret_points(state, bases, hand)
            hand[card] -= 1
            if pile[card] and (cheapest == NO_CARD or worth < least):
                cheapest, least = card, worth
        pile[cheapest] -= 1
        hand[cheapest] += 1


@rule
def _points_fit(state: State, seat: int) -> bool:
    if not state.done:
        return not win_is_overdue(state)
    hidden = 0
    for holder in range(state.players):
        hidden += points(state, holder) - points_known(state, seat, holder)
    return hidden == 0
