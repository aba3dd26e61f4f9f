"""Trade: proposing an offer, the answers and counter-offers, and closing the deal."""

from planets_env.games.mission_planets.actions import Action, Event
from planets_env.games.mission_planets.rules import trade
from planets_env.games.mission_planets.rules.cards import cards_held
from planets_env.games.mission_planets.state import CARD_KINDS, Phase
from planets_env.games.mission_planets.v1.actions import Haggle, HaggleEvent
from planets_env.games.mission_planets.v1.drafts import drop_draft, publish_draft
from planets_env.games.mission_planets.v1.state import Drafting, State
from planets_env.kit import (
    allow,
    allow_each,
    allow_if,
    below,
    bit,
    copy,
    everybody,
    fill,
    has,
    lowest,
    rest,
    rule,
    seat_after,
    seen_from,
    steps_to,
    tell,
)


@rule
def allow_new_offer(state: State) -> None:
    if state.offers_made < state.max_offers:
        allow_each(state, Action.GIVE, cards_held(state, state.turn_seat))
        allow_each(state, Action.WANT, below(CARD_KINDS))


@rule
def propose(state: State) -> None:
    seat = state.to_act
    if state.phase == Drafting.OFFER:
        _put_offer(state, everybody(state) & ~bit(seat))
        tell(state, Event.PROPOSE, seat)
    else:
        publish_draft(state, state.counter_give[seat], state.counter_want[seat])
        state.countered |= bit(seat)
        tell(state, HaggleEvent.COUNTER, seat, state.turn_seat)
    _ask_next(state)


@rule
def propose_to(state: State, opponent: int) -> None:
    _put_offer(state, bit(opponent))
    tell(state, HaggleEvent.PROPOSE_TO, state.turn_seat, opponent)
    _ask_next(state)


@rule
def _put_offer(state: State, seats: int) -> None:
    publish_draft(state, state.give, state.want)
    state.addressed = seats
    state.offers_made += 1


@rule
def cancel(state: State) -> None:
    """A dropped offer counts toward the limit, and a dropped counter-offer is a `decline`."""
    drop_draft(state)
    if state.phase == Phase.ANSWER:
        decline(state)
    else:
        state.offers_made += 1
        tell(state, HaggleEvent.CANCEL, state.turn_seat)


@rule
def allow_answers(state: State) -> None:
    allow_if(state, Action.ACCEPT, trade.covers(state.hand[state.to_act], state.want))
    allow(state, Action.DECLINE)
    allow_if(state, Haggle.COUNTER, state.counters)


@rule
def accept(state: State) -> None:
    trade.note_acceptance(state)
    _ask_next(state)


@rule
def decline(state: State) -> None:
    if state.phase == Phase.ANSWER:
        tell(state, Event.DECLINE, state.to_act)
        _ask_next(state)
    else:
        tell(state, Event.NO_DEAL, state.turn_seat)
        _close_offer(state)


@rule
def _ask_next(state: State) -> None:
    proposer = state.turn_seat
    done = below(steps_to(state, proposer, state.to_act) + 1)
    waiting = seen_from(state, proposer, state.addressed) & ~done
    state.to_act = seat_after(state, proposer, lowest(waiting)) if waiting else proposer
    state.phase = Phase.ANSWER if waiting else Phase.PARTNER


@rule
def allow_partners(state: State) -> None:
    """Those who accepted, and those whose counter-offers the proposer can pay."""
    partners, others = state.accepted, state.countered
    while others:
        other = lowest(others)
        others = rest(others)
        partners |= bit(other) * trade.covers(
            state.hand[state.turn_seat], state.counter_want[other]
        )
    allow_each(state, Action.PARTNER, seen_from(state, state.turn_seat, partners) >> 1)
    allow(state, Action.DECLINE)


@rule
def trade_with(state: State, partner: int) -> None:
    if has(state.countered, partner):
        copy(state.give, state.counter_want[partner])
        copy(state.want, state.counter_give[partner])
    trade.swap_cards(state, partner)
    _close_offer(state)


@rule
def _close_offer(state: State) -> None:
    trade.close_offer(state)
    state.addressed = state.countered = 0
    fill(state.counter_give, 0)
    fill(state.counter_want, 0)
