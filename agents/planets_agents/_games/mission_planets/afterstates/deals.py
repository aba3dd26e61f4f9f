"""Finding and judging terms of trade. Terms are the change to the hand of the seat to act.

A deal is one integer: the partner, then two cards to give and two to want, four bits each.
"""

import math

from planets_agents._games.mission_planets.afterstates.appraisal import rivalry, worth
from planets_agents._games.seat_network import Appraiser
from planets_env.games.mission_planets.state import CARD_KINDS, MAX_PLAYERS, State
from planets_env.kit import Row, bit, fill, has, lowest, rest, rule, scratch, with_at_least

MARGIN = 0.03
"""The least gain worth a trade. The network errs, and the partner knows its own hand."""
_DOUBT = 0.1
"""About how far a partner's own judgment lies from the network's."""
_LEAST_HOPE = 0.1
_SHORTLIST = 8
_NONE = CARD_KINDS
_CELLS = CARD_KINDS + 1
_PRICES = 2 * MAX_PLAYERS * _CELLS
"""The notes hold what one more and one fewer of each card do for each seat, then the shortlist."""


@rule
def advantage(judged_by: Appraiser, state: State, partner: int, terms: Row) -> float:
    """What some terms gain the seat to act, once the partner's gain is counted as a loss."""
    seat, gain = state.to_act, 0.0
    for side in range(2):
        who, weight = (partner, -rivalry(judged_by, seat, partner)) if side else (seat, 1.0)
        gain += weight * worth(judged_by, state, who, terms, 1 - 2 * side)
    return gain


@rule
def _promise(
    judged_by: Appraiser, seat: int, partner: int, own: float, theirs: float, attempt: int
) -> float:
    """The gain times the hope of a yes.

    A first offer is for a partner who heeds half of what it concedes, a later one for the wary.
    """
    gain = own - rivalry(judged_by, seat, partner) * theirs - MARGIN
    if gain <= 0:
        return 0.0
    appeal = theirs - (1.0 if attempt else 0.5) * rivalry(judged_by, partner, seat) * max(own, 0.0)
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
def _price(judged_by: Appraiser, seat: int, gets: int, gives: int) -> float:
    """The sum of the single cards' prices. Each side is two cards, as in a deal."""
    notes, at = judged_by.notes, 2 * seat * _CELLS
    gained = notes[at + _part(gets, 0)] + notes[at + _part(gets, 1)]
    return float(
        gained + notes[at + _CELLS + _part(gives, 0)] + notes[at + _CELLS + _part(gives, 1)]
    )


@rule
def _seconds(state: State, seat: int, first: int) -> int:
    """What may follow a first card on one side: nothing, the same again, or a later kind."""
    later = with_at_least(state.hand[seat], CARD_KINDS, 1) & -bit(first + 1)
    later |= bit(first) * (state.hand[seat, first] > 1)
    return bit(_NONE) | later * (state.max_trade_cards > 1)


@rule
def _shortlist_with(
    judged_by: Appraiser, state: State, partner: int, gives: int, deals: Row
) -> None:
    """Rank the deals that give these cards and have at most three in all, by their prices."""
    seat, ranks = state.to_act, judged_by.notes[_PRICES:]
    given = bit(_part(gives, 0)) | bit(_part(gives, 1)) * (_part(gives, 1) != _NONE)
    for first in range(CARD_KINDS):
        if not state.hand[partner, first] or has(given, first):
            continue
        seconds = bit(_NONE) if _part(gives, 1) != _NONE else _seconds(state, partner, first)
        seconds &= ~given
        while seconds:
            gets = first | lowest(seconds) << 4
            seconds = rest(seconds)
            own, theirs = (
                _price(judged_by, seat, gets, gives),
                _price(judged_by, partner, gives, gets),
            )
            rank, at = 0.0, _SHORTLIST
            for attempt in range(2):
                rank += _promise(judged_by, seat, partner, own, theirs, attempt)
            while at and rank > ranks[at - 1]:
                ranks[at], deals[at], at = ranks[at - 1], deals[at - 1], at - 1
            ranks[at], deals[at] = rank, partner | gives << 4 | gets << 12


@rule
def _shortlist(judged_by: Appraiser, state: State, partners: int, deals: Row) -> None:
    for partner in range(state.players):
        for first in range(CARD_KINDS):
            if has(partners, partner) and state.hand[state.to_act, first]:
                seconds = _seconds(state, state.to_act, first)
                while seconds:
                    _shortlist_with(judged_by, state, partner, first | lowest(seconds) << 4, deals)
                    seconds = rest(seconds)


@rule
def plan_deal(judged_by: Appraiser, state: State, partners: int, attempt: int, terms: Row) -> bool:
    """Write the best terms that the turn's earlier attempts have not had, if there are any.

    Single cards are priced first. The deals that look best by that are then valued as wholes.
    """
    seat, notes, deals = state.to_act, judged_by.notes, scratch(_SHORTLIST + 1)
    own_cards, their_cards = with_at_least(state.hand[seat], CARD_KINDS, 1), 0
    for partner in range(state.players):
        their_cards |= with_at_least(state.hand[partner], CARD_KINDS, 1) * has(partners, partner)
    fill(notes, 0)
    wholes = notes[_PRICES + _SHORTLIST + 1 :]

    for question in range(_PRICES + 2 * _SHORTLIST):  # One loop, so `worth` is compiled in once.
        if question < _PRICES:
            who, loses, card = question // (2 * _CELLS), question // _CELLS % 2, question % _CELLS
            if (who != seat and not has(partners, who)) or card == _NONE:
                continue
            offered = their_cards if who == seat else own_cards
            if not (state.hand[who, card] > 0 if loses else has(offered, card)):
                continue
            fill(terms, 0)
            terms[card], at = 1, question
        else:
            if question == _PRICES:
                _shortlist(judged_by, state, partners, deals)
            deal, loses = deals[(question - _PRICES) // 2], question % 2
            if not deal:
                break
            _write_terms(deal, terms)
            who, at = _part(deal, 0) if loses else seat, question + _SHORTLIST + 1
        notes[at] = worth(judged_by, state, who, terms, 1 - 2 * loses)

    chosen = 0
    for earlier in range(min(attempt, _SHORTLIST) + 1):
        best, most = _SHORTLIST, 0.0
        for place in range(_SHORTLIST):
            own, theirs = wholes[2 * place], wholes[2 * place + 1]
            promise = _promise(judged_by, seat, _part(deals[place], 0), own, theirs, earlier)
            if deals[place] and promise > most:
                best, most = place, promise
        chosen, deals[best] = deals[best] * (most > 0), 0
    _write_terms(chosen, terms)
    return chosen != 0
