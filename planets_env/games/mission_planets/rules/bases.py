"""Founding a base, and the toll for founding beside others."""

from planets_env.games.mission_planets.actions import Action, Event
from planets_env.games.mission_planets.rules.cards import (
    cards_held,
    give_up,
    pass_secretly,
    play_card,
    take_from_bank,
)
from planets_env.games.mission_planets.rules.duels import duel, roll_off
from planets_env.games.mission_planets.rules.scoring import set_bases
from planets_env.games.mission_planets.state import CARD_KINDS, PLANET_KINDS, Card, Phase, State
from planets_env.kit import (
    allow,
    allow_each,
    allow_if,
    bit,
    blind_pick,
    count,
    either,
    has,
    rule,
    tell,
    when,
    whisper,
    with_at_least,
)

CARDS_FOR_A_BASE = 2


@rule
def owners_of(state: State, planet: int) -> int:
    owners = 0
    for seat in range(state.players):
        owners |= bit(seat) * has(state.bases[seat], planet)
    return owners


@rule
def open_planets(state: State, seat: int) -> int:
    """Where a seat may still found, given the cards."""
    return open_beside(state, state.bases[seat])


@rule
def open_beside(state: State, bases: int) -> int:
    """Where a seat with these bases may still found."""
    has_a_base_left = count(bases) < state.base_supply
    return state.planets & ~bases if has_a_base_left else 0


@rule
def allow_building(state: State) -> None:
    seat = state.turn_seat
    here = state.ship[seat]
    may_found = has(open_planets(state, seat), here) & (not state.may_not_found)
    kind = state.kind_of[either(may_found, here, 0)]  # A space tile has no kind.
    allow_if(state, Action.FOUND, may_found & (state.hand[seat, kind] >= CARDS_FOR_A_BASE))
    in_bank = with_at_least(state.bank, PLANET_KINDS, 1)
    allow_each(state, Action.EXTRA, when(state.hand[seat, Card.EXTRA_PLANET], in_bank))


@rule
def take_extra(state: State, card: int) -> None:
    play_card(state, Card.EXTRA_PLANET)
    take_from_bank(state, state.turn_seat, card)


@rule
def found(state: State) -> None:
    """The cards are paid first, and the base stands however the toll goes."""
    seat = state.turn_seat
    planet = state.ship[seat]
    owners = owners_of(state, planet)
    for _ in range(CARDS_FOR_A_BASE):
        give_up(state, seat, state.kind_of[planet])
    set_bases(state, seat, state.bases[seat] | bit(planet))
    tell(state, Event.FOUND, seat, planet)
    if owners:
        state.toll_owner = roll_off(state, owners)
        state.phase = Phase.TOLL
        tell(state, Event.TOLL, seat, state.toll_owner)


@rule
def allow_toll(state: State) -> None:
    allow_each(state, Action.PAY, cards_held(state, state.turn_seat))
    allow(state, Action.FIGHT)


@rule
def pay_toll(state: State, card: int) -> None:
    founder, owner = state.turn_seat, state.toll_owner
    pass_secretly(state, founder, owner, card)
    tell(state, Event.PAY, founder, owner)
    whisper(state, card, bit(founder) | bit(owner))
    _close_toll(state)


@rule
def fight_toll(state: State) -> None:
    founder, owner = state.turn_seat, state.toll_owner
    if not duel(state, founder, owner) and state.hand_size[founder]:
        card = blind_pick(state, state.hand[founder], 0, CARD_KINDS)
        pass_secretly(state, founder, owner, card)
        tell(state, Event.SEIZE, owner, founder)
        whisper(state, card, bit(founder) | bit(owner))
    _close_toll(state)


@rule
def _close_toll(state: State) -> None:
    state.toll_owner = 0
    state.phase = Phase.ACT
