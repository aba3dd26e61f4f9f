"""How cards move between the bank, the deck and the hands."""

from planets_env.games.mission_planets.actions import Event
from planets_env.games.mission_planets.rules.counting import (
    count_discard,
    count_gain,
    count_open_loss,
    count_toll,
    whole_table,
)
from planets_env.games.mission_planets.state import (
    CARD_KINDS,
    MAX_DECK,
    NO_CARD,
    PLANET_KINDS,
    State,
)
from planets_env.kit import Row, bit, rule, tell, whisper, with_at_least


@rule
def cards_held(state: State, seat: int) -> int:
    return with_at_least(state.hand[seat], CARD_KINDS, 1)


@rule
def receive(state: State, seat: int, card: int, witnesses: int) -> None:
    count_gain(state, seat, card, witnesses)
    _change_hand(state, seat, card, 1)


@rule
def take_from_bank(state: State, seat: int, card: int) -> None:
    if state.bank[card]:
        state.bank[card] -= 1
        receive(state, seat, card, whole_table(state))
        tell(state, Event.TAKE, seat, card)


@rule
def draw_space_card(state: State, seat: int) -> None:
    """Whoever saw the card go under the deck knows it when it comes up."""
    if state.deck_size == 0:
        return
    card = state.deck[0]
    receive(state, seat, card, state.deck_seen_by[0] | bit(seat))
    state.deck_size -= 1
    _drop_top(state.deck, NO_CARD)
    _drop_top(state.deck_seen_by, 0)
    tell(state, Event.DRAW, seat)
    whisper(state, card, bit(seat))


@rule
def give_up(state: State, seat: int, card: int) -> None:
    """Return a card face up, to the bank or to the bottom of the deck."""
    count_open_loss(state, seat, card)
    _change_hand(state, seat, card, -1)
    if card < PLANET_KINDS:
        state.bank[card] += 1
    else:
        _put_under_deck(state, card, whole_table(state))


@rule
def play_card(state: State, card: int) -> None:
    give_up(state, state.turn_seat, card)
    tell(state, Event.PLAY, state.turn_seat, card)


@rule
def discard(state: State, seat: int, card: int) -> None:
    if card < PLANET_KINDS:
        give_up(state, seat, card)
        tell(state, Event.DISCARD, seat, card)
    else:
        _put_under_deck(state, card, count_discard(state, seat, card))
        _change_hand(state, seat, card, -1)
        tell(state, Event.DISCARD_UNSEEN, seat)
        whisper(state, card, bit(seat))


@rule
def pass_openly(state: State, giver: int, taker: int, card: int) -> None:
    count_open_loss(state, giver, card)
    _change_hand(state, giver, card, -1)
    receive(state, taker, card, whole_table(state))
    tell(state, Event.HAND_OVER, giver, taker, card)


@rule
def pass_secretly(state: State, giver: int, taker: int, card: int) -> None:
    count_toll(state, giver, taker, card)
    _change_hand(state, giver, card, -1)
    _change_hand(state, taker, card, 1)


@rule
def _change_hand(state: State, seat: int, card: int, amount: int) -> None:
    state.hand[seat, card] += amount
    state.hand_size[seat] += amount


@rule
def _drop_top(deck: Row, blank: int) -> None:
    """Moving the blanks below the deck too makes this one memory move of a fixed size."""
    for index in range(MAX_DECK - 1):
        deck[index] = deck[index + 1]
    deck[MAX_DECK - 1] = blank


@rule
def _put_under_deck(state: State, card: int, witnesses: int) -> None:
    state.deck[state.deck_size] = card
    state.deck_seen_by[state.deck_size] = witnesses
    state.deck_size += 1
