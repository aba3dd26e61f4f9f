"""Making and judging offers. An opponent's gain is judged from the cards counted in its hand."""

from planets_agents._games.mission_planets.greedy.attacks import is_near_the_win
from planets_agents._games.mission_planets.greedy.worth import (
    ANY_CARD,
    NEVER,
    best_planets,
    card_worth,
    share_of_planets,
)
from planets_env.games.mission_planets.actions import Action
from planets_env.games.mission_planets.rules.scoring import points_known
from planets_env.games.mission_planets.state import CARD_KINDS, NO_CARD, PLANET_KINDS, State
from planets_env.kit import (
    Row,
    below,
    bit,
    has,
    lowest,
    rest,
    rule,
    scratch,
    seat_after,
    with_at_least,
)

WORTH_THE_BOTHER = 5


@rule
def _agrees(state: State, own_gain: int, other_gain: int, other_is_near_the_win: bool) -> bool:
    """A trade must help, and not help the other much more. With more seats that matters less."""
    tolerance = 1 if other_is_near_the_win else state.players
    return (own_gain >= WORTH_THE_BOTHER) & (own_gain * tolerance >= other_gain)


@rule
def _gain(state: State, seat: int, gets: Row, gives: Row) -> int:
    cards, gain = state.known[state.to_act, seat], 0
    for card in range(CARD_KINDS):
        for extra in range(gets[card]):
            gain += card_worth(state, seat, cards, card, cards[card] + extra + 1)
        for fewer in range(gives[card]):
            gain -= card_worth(state, seat, cards, card, cards[card] - fewer)
    return gain


@rule
def should_accept(state: State, other: int, gets: Row, gives: Row) -> bool:
    seat = state.to_act
    own, theirs = _gain(state, seat, gets, gives), _gain(state, other, gives, gets)
    return _agrees(state, own, theirs, is_near_the_win(state, seat, other))


@rule
def choose_partner(state: State) -> int:
    """Among those who accepted, the one with the fewest points."""
    seat = state.turn_seat
    action, fewest = int(Action.DECLINE), -NEVER
    for steps in range(1, state.players):
        other = seat_after(state, seat, steps)
        if has(state.accepted, other) and points_known(state, seat, other) < fewest:
            action, fewest = Action.PARTNER + steps - 1, points_known(state, seat, other)
    return action


@rule
def _appraise(state: State, seat: int, kinds: int, worths: Row) -> None:
    """For a set of cards: what one more of each would add, then what one fewer would cost."""
    cards = state.known[state.to_act, seat]
    while kinds:
        card, kinds = lowest(kinds), rest(kinds)
        if card < PLANET_KINDS:
            best, second = best_planets(state, seat, cards, card)
            worths[card] = ANY_CARD + share_of_planets(best, second, cards[card] + 1)
            worths[CARD_KINDS + card] = ANY_CARD + share_of_planets(best, second, cards[card])
        else:
            worths[card] = card_worth(state, seat, cards, card, cards[card] + 1)
            worths[CARD_KINDS + card] = card_worth(state, seat, cards, card, cards[card])


@rule
def _find_swaps(state: State, wants: Row, gains: Row) -> None:
    """For each card held, the best card to ask for it that somebody should agree to."""
    seat = state.turn_seat
    own, theirs = scratch(2 * CARD_KINDS), scratch(2 * CARD_KINDS)
    held, appraised = with_at_least(state.hand[seat], CARD_KINDS, 1), 0
    near_the_win = is_near_the_win(state, seat, seat)
    for steps in range(1, state.players):
        other = seat_after(state, seat, steps)
        counted = with_at_least(state.known[seat, other], CARD_KINDS, 1)
        if not counted:
            continue
        _appraise(state, seat, (held | counted) & ~appraised, own)
        _appraise(state, other, held | counted, theirs)
        appraised |= held | counted
        other_near_the_win, to_give = is_near_the_win(state, seat, other), held
        while to_give:
            give, to_give = lowest(to_give), rest(to_give)
            to_want = counted & ~bit(give)
            while to_want:
                want, to_want = lowest(to_want), rest(to_want)
                gain = own[want] - own[CARD_KINDS + give]
                their_gain = theirs[give] - theirs[CARD_KINDS + want]
                suits_us = _agrees(state, gain, their_gain, other_near_the_win)
                suits_them = _agrees(state, their_gain, gain, near_the_win)
                if suits_us & suits_them & (gain > gains[give]):
                    wants[give], gains[give] = want, gain


@rule
def card_to_offer(state: State) -> int:
    """The card to give in the best swap, or in the next best for each offer made already."""
    wants, gains = scratch(CARD_KINDS), scratch(CARD_KINDS)
    _find_swaps(state, wants, gains)
    best = NO_CARD
    for _ in range(state.offers_made + 1):
        best, most = NO_CARD, 0
        for card in range(CARD_KINDS):
            if gains[card] > most:
                best, most = card, gains[card]
        if best == NO_CARD:
            break
        gains[best] = 0
    return best


@rule
def card_to_want(state: State, give: Row) -> int:
    wants, gains = scratch(CARD_KINDS), scratch(CARD_KINDS)
    _find_swaps(state, wants, gains)
    given = with_at_least(give, CARD_KINDS, 1)
    if gains[lowest(given)] and not has(given, wants[lowest(given)]):
        return int(wants[lowest(given)])

    # Somebody else began this offer, as in a search: ask for whatever helps most.
    own = scratch(2 * CARD_KINDS)
    _appraise(state, state.turn_seat, below(CARD_KINDS), own)
    best = lowest(below(CARD_KINDS) & ~given)
    for card in range(CARD_KINDS):
        if own[card] > own[best] and not given & bit(card):
            best = card
    return best
