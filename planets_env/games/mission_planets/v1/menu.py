"""The candidate offers that an env lists under `whole_offers=True`, with their previews.

A *side* is a set of one or two cards: bit `card` for the first of a kind, and bit
`CARD_KINDS + card` for a second. So two sides share a kind only if they share a bit.
"""

from collections.abc import Mapping
from typing import Any

from planets_env.games.mission_planets.actions import Action
from planets_env.games.mission_planets.outlook import POINT, outlook, reach_and_outlook
from planets_env.games.mission_planets.previews import MOST_QUARTERS, QUARTER, stand
from planets_env.games.mission_planets.routes import STANDING_SIZE, STANDING_WORDS, Standing
from planets_env.games.mission_planets.state import CARD_KINDS, MAX_PLAYERS, Card, Phase
from planets_env.games.mission_planets.v1.actions import Haggle
from planets_env.games.mission_planets.v1.proposals import Proposal
from planets_env.games.mission_planets.v1.state import State
from planets_env.kit import (
    Array,
    Features,
    Grid,
    MenuSpec,
    Row,
    below,
    bit,
    count,
    flags,
    ints,
    is_legal,
    lowest,
    part,
    rest,
    rule,
    scratch,
    seat_after,
    steps_to,
    tally,
    with_at_least,
)

OFFERS, MOST_CARDS = 20, 2
UNCHANGED, STEP = 16, POINT // 16
_SIDE_BITS = 2 * CARD_KINDS


class Offers(Features):
    offer_partner: Grid = flags(OFFERS, MAX_PLAYERS, doc="To whom each listed offer goes.")
    offer_give: Grid = ints(OFFERS, CARD_KINDS, high=MOST_CARDS, doc="The cards that it gives.")
    offer_want: Grid = ints(OFFERS, CARD_KINDS, high=MOST_CARDS, doc="The cards that it wants.")
    offer_reach: Row = ints(
        OFFERS, high=MOST_QUARTERS, doc="Quarter points that the deal adds to the seat's reach."
    )
    offer_outlook: Row = ints(
        OFFERS, high=2 * UNCHANGED, doc="16, plus the 1/16 points that it adds to its outlook."
    )
    offer_partner_outlook: Row = ints(
        OFFERS, high=2 * UNCHANGED, doc="The same for the partner, by its counted cards."
    )


@rule
def fill_menu(state: State, out: Array, steps: Array) -> None:
    """The rivals take the places in turn. A seat that answers has them all for counter-offers."""
    if is_legal(state.legal, Haggle.COUNTER):
        _list_offers(state, state.turn_seat, 0, 1, Offers(out), steps)
    elif state.phase == Phase.ACT and is_legal(state.legal, Action.WANT):
        for first in range(state.players - 1):
            rival = seat_after(state, state.to_act, first + 1)
            _list_offers(state, rival, first, state.players - 1, Offers(out), steps)


@rule
def _list_offers(
    state: State, partner: int, first: int, stride: int, seen: Offers, steps: Array
) -> None:
    """Fill every `stride`-th place with the exchanges that bring both seats the most."""
    own = Standing(part(scratch(STANDING_WORDS), 0, STANDING_SIZE))
    theirs = Standing(part(scratch(STANDING_WORDS), 0, STANDING_SIZE))
    stand(state, state.to_act, own)
    stand(state, partner, theirs)
    reach, own_now = reach_and_outlook(state, own)
    theirs_now = outlook(state, theirs)

    ranks, pairs = scratch(OFFERS + 1), scratch(OFFERS + 1)
    places, listed = (OFFERS - first + stride - 1) // stride, 0
    give = _next_side(state, own.hand, 0)
    while give:
        want = _next_side(state, theirs.hand, 0)
        while want:
            if not give & want:
                gain, cards = _after(state, own, give, want)[1] - own_now, count(give | want)
                if listed < places or _rank(gain, gain, cards) > ranks[places - 1]:
                    their_gain = _after(state, theirs, want, give)[1] - theirs_now
                    pair = give << _SIDE_BITS | want
                    _insert(ranks, pairs, listed, _rank(gain, their_gain, cards), pair)
                    listed = min(listed + 1, places)
            want = _next_side(state, theirs.hand, want)
        give = _next_side(state, own.hand, give)

    for number in range(listed):
        place = first + number * stride
        give, want = pairs[number] >> _SIDE_BITS, pairs[number] & below(_SIDE_BITS)
        new_reach, own_then = _after(state, own, give, want)
        seen.offer_reach[place] = max(0, min((new_reach - reach) // QUARTER, MOST_QUARTERS))
        seen.offer_outlook[place] = _as_cell(own_then - own_now)
        their_gain = _after(state, theirs, want, give)[1] - theirs_now
        seen.offer_partner_outlook[place] = _as_cell(their_gain)
        _write_terms(state, partner, give, want, place, seen, steps[place])


@rule
def _next_side(state: State, hand: Row, side: int) -> int:
    """Goes through the sides that a hand can give, from 0 back to 0."""
    kinds = with_at_least(hand, CARD_KINDS, 1)
    if side:
        card = lowest(side)
        kinds &= ~below(card + 1)
        seconds = kinds | bit(CARD_KINDS + card) * (hand[card] > 1)
        if rest(side):
            seconds &= ~below(lowest(rest(side)) + 1)
        if seconds and state.max_trade_cards > 1:
            return bit(card) | bit(lowest(seconds))
    return bit(lowest(kinds)) if kinds else 0


@rule
def _add(cards: Row, side: int, amount: int) -> None:
    while side:
        cards[lowest(side) % CARD_KINDS] += amount
        side = rest(side)


@rule
def _after(state: State, standing: Standing, gives: int, gets: int) -> tuple[int, int]:
    """The reach and the outlook after an exchange. The standing stays as it is."""
    _add(standing.hand, gives, -1)
    _add(standing.hand, gets, 1)
    both = reach_and_outlook(state, standing)
    _add(standing.hand, gives, 1)
    _add(standing.hand, gets, -1)
    return both


@rule
def _rank(gain: int, their_gain: int, cards: int) -> int:
    """By the sum of both gains, with the partner's capped at the seat's. Then by fewer cards."""
    return (gain + min(their_gain, gain)) * 2 * MOST_CARDS - cards


@rule
def _insert(ranks: Row, pairs: Row, listed: int, rank: int, pair: int) -> None:
    place = listed
    while place > 0 and ranks[place - 1] < rank:
        ranks[place], pairs[place] = ranks[place - 1], pairs[place - 1]
        place -= 1
    ranks[place], pairs[place] = rank, pair


@rule
def _as_cell(gain: int) -> int:
    return max(0, min(UNCHANGED + (gain + STEP // 2) // STEP, 2 * UNCHANGED))


@rule
def _write_terms(
    state: State, partner: int, give: int, want: int, place: int, seen: Offers, steps: Array
) -> None:
    onward = steps_to(state, state.to_act, partner)
    seen.offer_partner[place, onward] = 1
    _add(seen.offer_give[place], give, 1)
    _add(seen.offer_want[place], want, 1)
    counters = int(partner == state.turn_seat)
    steps[0] = Haggle.COUNTER  # An offer's first card overwrites it.
    last = _write_steps(steps, _write_steps(steps, counters, Action.GIVE, give), Action.WANT, want)
    steps[last] = Action.PROPOSE if counters else Haggle.PROPOSE_TO + onward - 1


@rule
def _write_steps(steps: Array, at: int, kind: int, side: int) -> int:
    while side:
        steps[at] = kind + lowest(side) % CARD_KINDS
        side = rest(side)
        at += 1
    return at


def read_offer(features: Mapping[str, Array], place: int, view: Any) -> Proposal:
    give, want = (tally(Card, features[side][place]) for side in ("offer_give", "offer_want"))
    if view.seat != view.turn_seat:
        return Proposal(give, want, counter=True)
    return Proposal(give, want, to=int(features["offer_partner"][place].argmax()))


MENU = MenuSpec(
    size=OFFERS,
    most_steps=2 * MOST_CARDS + 2,
    replaces=(*range(Action.GIVE, Action.PROPOSE), Haggle.COUNTER),
    features=Offers,
    fill=fill_menu,
    read=read_offer,
)
