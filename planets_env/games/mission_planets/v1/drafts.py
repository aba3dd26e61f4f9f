"""Building the terms of an offer or a counter-offer.

A draft tells no event and changes no count, so the others cannot even tell that there is one.
"""

from planets_env.games.mission_planets.actions import Action, Event
from planets_env.games.mission_planets.rules import secrets, trade, turn
from planets_env.games.mission_planets.state import CARD_KINDS, Phase
from planets_env.games.mission_planets.v1.actions import Haggle
from planets_env.games.mission_planets.v1.state import Drafting, State
from planets_env.kit import (
    Row,
    allow,
    allow_each,
    allow_if,
    below,
    copy,
    fill,
    rule,
    tell,
    total,
    when,
    with_at_least,
)


@rule
def is_drafting(state: State) -> bool:
    return state.phase == Drafting.OFFER or state.phase == Drafting.COUNTER


@rule
def public_phase(state: State) -> int:
    """The phase as the others see it: the one in which a draft was begun."""
    if state.phase == Drafting.OFFER:
        return Phase.ACT
    return Phase.ANSWER if state.phase == Drafting.COUNTER else state.phase


@rule
def allow_drafting(state: State) -> None:
    """Cards come in any order, and no kind is on both sides."""
    give, want = state.draft_give, state.draft_want
    given, wanted = total(give, 0, CARD_KINDS), total(want, 0, CARD_KINDS)
    to_give = trade.spare_cards(state.hand[state.to_act], give)
    to_give &= ~with_at_least(want, CARD_KINDS, 1)
    to_want = below(CARD_KINDS) & ~with_at_least(give, CARD_KINDS, 1)
    allow_each(state, Action.GIVE, when(given < state.max_trade_cards, to_give))
    allow_each(state, Action.WANT, when(wanted < state.max_trade_cards, to_want))
    allow_if(state, Action.PROPOSE, given + wanted)
    opponents = below(state.players - 1)
    allow_each(state, Haggle.PROPOSE_TO, when(state.phase == Drafting.OFFER, opponents))
    allow(state, Haggle.CANCEL)


@rule
def add_card(state: State, side: Row, card: int) -> None:
    """Outside a draft, the first card begins an offer."""
    side[card] += 1
    state.phase = Drafting.OFFER if state.phase == Phase.ACT else state.phase


@rule
def publish_draft(state: State, give: Row, want: Row) -> None:
    """Say the terms aloud, which shows that the cards to give are held."""
    copy(give, state.draft_give)
    copy(want, state.draft_want)
    drop_draft(state)
    trade.show_cards(state, state.to_act, give)
    if state.narrating:
        _tell_cards(state, Event.GIVE, give)
        _tell_cards(state, Event.WANT, want)


@rule
def _tell_cards(state: State, event: int, cards: Row) -> None:
    for card in range(CARD_KINDS):
        for _ in range(cards[card]):
            tell(state, event, state.to_act, card)


@rule
def drop_draft(state: State) -> None:
    fill(state.draft_give, 0)
    fill(state.draft_want, 0)
    state.phase = public_phase(state)


@rule
def conceal(state: State, seat: int) -> None:
    secrets.conceal(state, seat)
    if seat != state.to_act:
        drop_draft(state)


@rule
def finish(state: State, winners: int) -> None:
    """A forfeit can end the game within a draft."""
    drop_draft(state)
    turn.finish(state, winners)
