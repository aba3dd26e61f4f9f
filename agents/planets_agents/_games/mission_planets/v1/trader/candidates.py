"""Sifts the thousands of possible terms down to a few dozen, by the prices of their cards.

A side of a deal is one integer, with two bits for the amount of each card.
"""

from planets_agents._games.mission_planets.afterstates.appraisal import rivalry, worth
from planets_agents._games.mission_planets.v1.trader.memory import GRADES, grade
from planets_agents.knowledge.seat_network import clamp
from planets_agents.knowledge.trader import MOST_A_SIDE, Desk
from planets_env.games.mission_planets.state import CARD_KINDS, Card
from planets_env.games.mission_planets.v1.state import State
from planets_env.kit import Code, Row, bit, fill, has, rule, scratch, total

CANDIDATES = 3 * GRADES
"""For each partner: the best terms of each grade, with more cards given, as many, or fewer."""
_MOST_CARDS = 4
"""Sums of prices are poor guides to larger deals."""
_GIVES, _WANTS = 0, 1


class Side(Code):
    CARDS = 0
    KINDS = 1
    SIZE = 2


class Price(Code):
    OWN = 0
    THEIRS = 1
    RANK = 2


@rule
def may_hold(state: State, seat: int, card: int) -> int:
    """What is counted, and one more fuel if any card is not: no other hidden card is as common."""
    uncounted = state.hand_size[seat] - total(state.hand[seat], 0, CARD_KINDS)
    return state.hand[seat, card] + (card == Card.FUEL and uncounted > 0)


@rule
def gain_of(desk: Desk, state: State, seat: int, sign: int) -> float:
    """What a seat gains by `sign` times the terms. It is taken to hold the cards that it gives."""
    missing = scratch(CARD_KINDS)
    for card in range(CARD_KINDS):
        missing[card] = max(-sign * desk.terms[card] - state.hand[seat, card], 0)
        state.hand[seat, card] += missing[card]
    gain = worth(desk.appraiser, state, seat, desk.terms, sign)
    if total(missing, 0, CARD_KINDS):
        gain -= worth(desk.appraiser, state, seat, desk.terms, 0)
    for card in range(CARD_KINDS):
        state.hand[seat, card] -= missing[card]
    return gain


@rule
def write_terms(gives: int, wants: int, terms: Row) -> None:
    for card in range(CARD_KINDS):
        terms[card] = (wants >> 2 * card & 3) - (gives >> 2 * card & 3)


@rule
def _price_cards(desk: Desk, state: State, partners: int) -> None:
    """Note what each amount of each card is worth, to each seat that could get or give it."""
    seat, most = state.to_act, min(state.max_trade_cards, MOST_A_SIDE)
    fill(desk.terms, 0)
    for card in range(CARD_KINDS):
        on_offer = 0
        for partner in range(state.players):
            if has(partners, partner):
                on_offer = max(on_offer, may_hold(state, partner, card))
        for who in range(state.players):
            if who == seat:
                fewer, more = state.hand[seat, card], on_offer
            elif has(partners, who):
                fewer, more = may_hold(state, who, card), state.hand[seat, card]
            else:
                continue
            for amount in range(-min(fewer, most), min(more, most) + 1):
                if amount:
                    desk.terms[card] = amount
                    desk.prices[who, card, MOST_A_SIDE + amount] = gain_of(desk, state, who, 1)
        desk.terms[card] = 0


@rule
def _list_sides(desk: Desk, state: State, partner: int, side: int) -> int:
    """List all that one of the two could hand over, with its prices, and return how many."""
    seat, most = state.to_act, min(state.max_trade_cards, MOST_A_SIDE)
    sides, prices, listed = desk.sides[side], desk.side_prices[side], 1
    fill(sides[0], 0)
    fill(prices[0], 0)
    for card in range(CARD_KINDS):
        held = state.hand[seat, card] if side == _GIVES else may_hold(state, partner, card)
        for earlier in range(listed if held else 0):
            for amount in range(1, min(held, most - sides[earlier, Side.SIZE]) + 1):
                got = -amount if side == _GIVES else amount
                sides[listed, Side.CARDS] = sides[earlier, Side.CARDS] | amount << 2 * card
                sides[listed, Side.KINDS] = sides[earlier, Side.KINDS] | bit(card)
                sides[listed, Side.SIZE] = sides[earlier, Side.SIZE] + amount
                own = desk.prices[seat, card, MOST_A_SIDE + got]
                theirs = desk.prices[partner, card, MOST_A_SIDE - got]
                prices[listed, Price.OWN] = prices[earlier, Price.OWN] + own
                prices[listed, Price.THEIRS] = prices[earlier, Price.THEIRS] + theirs
                listed += 1
    return listed


@rule
def _sift(desk: Desk, state: State, partner: int) -> float:
    """Keep a partner's candidates. Return the most that the seat gains by terms that help both."""
    gives, wants = desk.sides[_GIVES], desk.sides[_WANTS]
    give_prices, want_prices = desk.side_prices[_GIVES], desk.side_prices[_WANTS]
    kept, kept_prices = desk.candidates[partner], desk.candidate_prices[partner]
    share, prospect, counts = rivalry(desk.appraiser, state.to_act, partner), 0.0, scratch(2)
    for side in range(2):
        counts[side] = _list_sides(desk, state, partner, side)
    for give in range(counts[_GIVES]):
        for want in range(counts[_WANTS]):
            own = give_prices[give, Price.OWN] + want_prices[want, Price.OWN]
            theirs = give_prices[give, Price.THEIRS] + want_prices[want, Price.THEIRS]
            given, wanted = gives[give, Side.SIZE], wants[want, Side.SIZE]
            gain = own - share * theirs
            if gain <= 0 or given + wanted > _MOST_CARDS:
                continue
            if gives[give, Side.KINDS] & wants[want, Side.KINDS]:
                continue
            if theirs > 0:
                prospect = max(prospect, gain)
            place = 3 * grade(theirs) + clamp(given - wanted + 1, 3)
            if gain > kept_prices[place, Price.RANK]:
                kept[place, 0], kept[place, 1] = gives[give, Side.CARDS], wants[want, Side.CARDS]
                kept_prices[place, Price.OWN], kept_prices[place, Price.THEIRS] = own, theirs
                kept_prices[place, Price.RANK] = gain
    return prospect


@rule
def find_candidates(desk: Desk, state: State, partners: int) -> float:
    """Fill `desk.candidates`. A place whose rank is 0 is empty. Return the best prospect."""
    prospect = 0.0
    fill(desk.candidate_prices, 0)
    _price_cards(desk, state, partners)
    for partner in range(state.players):
        if has(partners, partner):
            prospect = max(prospect, _sift(desk, state, partner))
    return prospect


@rule
def take_best(desk: Desk, state: State) -> bool:
    """Write the terms of the highest rank that is left, if any, and strike them off everywhere."""
    gives, wants, highest = 0, 0, 0.0
    for partner in range(state.players):
        for place in range(CANDIDATES):
            if desk.candidate_prices[partner, place, Price.RANK] > highest:
                highest = desk.candidate_prices[partner, place, Price.RANK]
                gives, wants = (
                    desk.candidates[partner, place, 0],
                    desk.candidates[partner, place, 1],
                )
    for partner in range(state.players):
        for place in range(CANDIDATES):
            sides = desk.candidates[partner, place]
            if sides[0] == gives and sides[1] == wants:
                desk.candidate_prices[partner, place, Price.RANK] = 0
    write_terms(gives, wants, desk.terms)
    return highest > 0
