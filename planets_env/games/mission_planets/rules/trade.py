"""Trade: building an offer, the answers, and closing the deal."""

from planets_env.games.mission_planets.actions import Action, Event
from planets_env.games.mission_planets.rules.cards import cards_held, pass_openly
from planets_env.games.mission_planets.rules.counting import count_shown
from planets_env.games.mission_planets.state import CARD_KINDS, Phase, State
from planets_env.kit import (
    Row,
    allow,
    allow_each,
    below,
    bit,
    fill,
    rule,
    seat_after,
    seen_from,
    tell,
    total,
    with_at_least,
)


@rule
def allow_new_offer(state: State) -> None:
    if state.offers_made < state.max_offers:
        allow_each(state, Action.GIVE, cards_held(state, state.turn_seat))


@rule
def allow_building_offer(state: State) -> None:
    """First the cards to give, then the cards wanted, then `propose`. There is no way back."""
    if state.phase == Phase.GIVE and total(state.give, 0, CARD_KINDS) < state.max_trade_cards:
        allow_each(state, Action.GIVE, spare_cards(state.hand[state.turn_seat], state.give))
    if total(state.want, 0, CARD_KINDS) < state.max_trade_cards:
        given = with_at_least(state.give, CARD_KINDS, 1)
        allow_each(state, Action.WANT, below(CARD_KINDS) & ~given)
    if state.phase == Phase.WANT:
        allow(state, Action.PROPOSE)


@rule
def spare_cards(hand: Row, give: Row) -> int:
    """The kinds of which a hand has more than it offers."""
    spare = 0
    for card in range(CARD_KINDS):
        spare |= bit(card) * (hand[card] > give[card])
    return spare


@rule
def offer_card(state: State, card: int) -> None:
    if state.phase == Phase.ACT:
        state.offers_made += 1
    state.phase = Phase.GIVE
    state.give[card] += 1
    count_shown(state, state.turn_seat, card, state.give[card])
    tell(state, Event.GIVE, state.turn_seat, card)


@rule
def want_card(state: State, card: int) -> None:
    state.phase = Phase.WANT
    state.want[card] += 1
    tell(state, Event.WANT, state.turn_seat, card)


@rule
def propose(state: State) -> None:
    tell(state, Event.PROPOSE, state.turn_seat)
    _ask_next(state)


@rule
def covers(hand: Row, cards: Row) -> bool:
    missing = 0
    for card in range(CARD_KINDS):
        missing += hand[card] < cards[card]
    return missing == 0


@rule
def allow_answers(state: State) -> None:
    allow(state, Action.DECLINE)
    if state.phase == Phase.PARTNER:
        allow_each(state, Action.PARTNER, seen_from(state, state.turn_seat, state.accepted) >> 1)
    elif covers(state.hand[state.to_act], state.want):
        allow(state, Action.ACCEPT)


@rule
def accept(state: State) -> None:
    note_acceptance(state)
    _ask_next(state)


@rule
def note_acceptance(state: State) -> None:
    state.accepted |= bit(state.to_act)
    show_cards(state, state.to_act, state.want)
    tell(state, Event.ACCEPT, state.to_act)


@rule
def show_cards(state: State, seat: int, cards: Row) -> None:
    for card in range(CARD_KINDS):
        count_shown(state, seat, card, cards[card])


@rule
def decline(state: State) -> None:
    if state.phase == Phase.ANSWER:
        tell(state, Event.DECLINE, state.to_act)
        _ask_next(state)
    else:
        tell(state, Event.NO_DEAL, state.turn_seat)
        close_offer(state)


@rule
def trade_with(state: State, partner: int) -> None:
    swap_cards(state, partner)
    close_offer(state)


@rule
def swap_cards(state: State, partner: int) -> None:
    seat = state.turn_seat
    tell(state, Event.TRADE, seat, partner)
    for card in range(CARD_KINDS):
        for _ in range(state.give[card]):
            pass_openly(state, seat, partner, card)
        for _ in range(state.want[card]):
            pass_openly(state, partner, seat, card)


@rule
def _ask_next(state: State) -> None:
    state.to_act = seat_after(state, state.to_act, 1)
    state.phase = Phase.PARTNER if state.to_act == state.turn_seat else Phase.ANSWER


@rule
def close_offer(state: State) -> None:
    fill(state.give, 0)
    fill(state.want, 0)
    state.accepted = 0
    state.phase = Phase.ACT
