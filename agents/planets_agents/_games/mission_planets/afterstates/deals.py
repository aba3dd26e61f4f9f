"""Finding and judging terms of trade. Terms are the change to the hand of the seat to act.

A deal is one integer: the partner, then two cards to give and two to want, four bits each.
"""

import math

from planets_agents._games.mission_planets.afterstates.appraisal import feared_worth, rivalry, worth
from planets_agents.knowledge.seat_network import Appraiser
from planets_env.games.mission_planets.rules.cards import cards_held
from planets_env.games.mission_planets.state import CARD_KINDS, MAX_PLAYERS, State
from planets_env.kit import Row, bit, fill, has, lowest, rest, rule, scratch

MARGIN = 0.03
"""The least gain worth a trade. The network errs, and the partner knows its own hand."""
_CAUTION, _SUSPICION = 0.3, 0.45
"""What is asked on top of that, of our terms and of a sole rival's. No trade helps both of two."""
_DOUBT = 0.1
"""About how far a partner's own judgment lies from the network's."""
_LEAST_HOPE = 0.1
_SHORTLIST = 8
_NONE = CARD_KINDS
_CELLS = CARD_KINDS + 1

# The notes begin with each seat's prices. Three rows about the shortlist follow.
_RANKS = 2 * MAX_PLAYERS * _CELLS
_OWN_GAINS = _RANKS + _SHORTLIST + 1
_THEIR_GAINS = _OWN_GAINS + _SHORTLIST


@rule
def advantage(appraiser: Appraiser, state: State, partner: int, terms: Row, ours: bool) -> float:
    """What some terms gain the seat to act, once the partner's gain is counted as a loss.

    A partner who agrees knows its own hand. Unless the terms are `ours`, it has also picked them
    from hundreds, so it is taken not to lose by them, whatever the network says.
    """
    seat = state.to_act
    share = rivalry(appraiser, seat, partner)
    own = worth(appraiser, state, seat, terms, 1) - (_CAUTION if ours else _SUSPICION) * share**2
    if own <= MARGIN and not ours:
        return own
    theirs = feared_worth(appraiser, state, partner, terms, -1)
    return own - share * (theirs if ours else max(theirs, 0.0))


@rule
def _promise(
    appraiser: Appraiser, seat: int, partner: int, own: float, theirs: float, attempt: int
) -> float:
    """The gain times the hope of a yes.

    A first offer is for a partner who heeds half of what it concedes, a later one for the wary.
    """
    gain = own - rivalry(appraiser, seat, partner) * theirs - MARGIN
    if gain <= 0:
        return 0.0
    appeal = theirs - (1.0 if attempt else 0.5) * rivalry(appraiser, partner, seat) * max(own, 0.0)
    hope = 1 / (1 + math.exp(min(-appeal / _DOUBT, 50.0)))
    return gain * hope * (hope >= _LEAST_HOPE)


@rule
def _part(deal: int, place: int) -> int:
    return deal >> 4 * place & 15


@rule
def _write_terms(deal: int, terms: Row) -> None:
    fill(terms, 0)
    for place in range(1, 5):
        if _part(deal, place) != _NONE:
            terms[_part(deal, place)] += 1 if place > 2 else -1


@rule
def _price(appraiser: Appraiser, seat: int, gets: int, gives: int) -> float:
    """The sum of the single cards' prices. Each side is two cards, as in a deal."""
    notes, at = appraiser.notes, 2 * seat * _CELLS
    price = 0.0
    for place in range(2):
        price += notes[at + _part(gets, place)] + notes[at + _CELLS + _part(gives, place)]
    return price


@rule
def _seconds(state: State, seat: int, first: int) -> int:
    """What may follow a first card on one side: nothing, the same again, or a later kind."""
    later = cards_held(state, seat) & -bit(first + 1)
    later |= bit(first) * (state.hand[seat, first] > 1)
    return bit(_NONE) | later * (state.max_trade_cards > 1)


@rule
def _shortlist_with(
    appraiser: Appraiser, state: State, partner: int, gives: int, deals: Row
) -> None:
    """Rank the deals that give these cards and have at most three in all, by their prices."""
    seat, ranks = state.to_act, appraiser.notes[_RANKS:]
    given = bit(_part(gives, 0)) | bit(_part(gives, 1)) * (_part(gives, 1) != _NONE)
    for first in range(CARD_KINDS):
        if not state.hand[partner, first] or has(given, first):
            continue
        seconds = bit(_NONE) if _part(gives, 1) != _NONE else _seconds(state, partner, first)
        seconds &= ~given
        while seconds:
            gets = first | lowest(seconds) << 4
            seconds = rest(seconds)
            own = _price(appraiser, seat, gets, gives)
            theirs = _price(appraiser, partner, gives, gets)
            rank, at = 0.0, _SHORTLIST
            for attempt in range(2):
                rank += _promise(appraiser, seat, partner, own, theirs, attempt)
            while at and rank > ranks[at - 1]:
                ranks[at], deals[at], at = ranks[at - 1], deals[at - 1], at - 1
            ranks[at], deals[at] = rank, partner | gives << 4 | gets << 12


@rule
def _shortlist(appraiser: Appraiser, state: State, partners: int, deals: Row) -> None:
    for partner in range(state.players):
        for first in range(CARD_KINDS):
            if has(partners, partner) and state.hand[state.to_act, first]:
                seconds = _seconds(state, state.to_act, first)
                while seconds:
                    _shortlist_with(appraiser, state, partner, first | lowest(seconds) << 4, deals)
                    seconds = rest(seconds)


@rule
def _price_cards(appraiser: Appraiser, state: State, partners: int) -> None:
    """Note what each seat gains by each card that it could get, and by each that it could give."""
    seat, card_alone, on_offer = state.to_act, scratch(CARD_KINDS), 0
    for partner in range(state.players):
        on_offer |= cards_held(state, partner) * has(partners, partner)
    for who in range(state.players):
        gets = on_offer if who == seat else cards_held(state, seat)
        for card in range(CARD_KINDS if who == seat or has(partners, who) else 0):
            card_alone[card] = 1
            for gives in range(2):
                if has(cards_held(state, who) if gives else gets, card):
                    price = worth(appraiser, state, who, card_alone, -1 if gives else 1)
                    appraiser.notes[(2 * who + gives) * _CELLS + card] = price
            card_alone[card] = 0


@rule
def plan_deal(appraiser: Appraiser, state: State, partners: int, attempt: int, terms: Row) -> bool:
    """Write the best terms that the turn's earlier attempts have not had, if there are any.

    Single cards are priced first. The deals that look best by that are then valued as wholes.
    """
    seat, deals, chosen = state.to_act, scratch(_SHORTLIST + 1), 0
    own, theirs = appraiser.notes[_OWN_GAINS:], appraiser.notes[_THEIR_GAINS:]
    fill(appraiser.notes, 0)
    _price_cards(appraiser, state, partners)
    _shortlist(appraiser, state, partners, deals)
    for place in range(_SHORTLIST):
        if deals[place]:
            partner = _part(deals[place], 0)
            _write_terms(deals[place], terms)
            own[place] = worth(appraiser, state, seat, terms, 1)
            theirs[place] = worth(appraiser, state, partner, terms, -1)
            share = rivalry(appraiser, seat, partner)
            at_best = own[place] - _CAUTION * share**2 - share * theirs[place]
            if at_best <= MARGIN or advantage(appraiser, state, partner, terms, True) <= MARGIN:
                deals[place] = 0

    for earlier in range(min(attempt, _SHORTLIST) + 1):
        best, most = _SHORTLIST, 0.0
        for place in range(_SHORTLIST):
            partner = _part(deals[place], 0)
            promise = _promise(appraiser, seat, partner, own[place], theirs[place], earlier)
            if deals[place] and promise > most:
                best, most = place, promise
        chosen, deals[best] = deals[best] * (most > 0), 0
    if chosen:
        _write_terms(chosen, terms)
    return chosen != 0
