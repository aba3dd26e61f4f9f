"""The meteorite and the alien invasion."""

from planets_env.games.mission_planets.actions import Action, Event
from planets_env.games.mission_planets.rules.bases import owners_of
from planets_env.games.mission_planets.rules.cards import play_card
from planets_env.games.mission_planets.rules.duels import duel
from planets_env.games.mission_planets.rules.scoring import set_bases
from planets_env.games.mission_planets.state import MAX_PLAYERS, Card, State
from planets_env.kit import allow_each, bit, has, lowest, rule, seat_after, seen_from, tell, when


@rule
def allow_attacks(state: State) -> None:
    seat = state.turn_seat
    opposing = 0
    for other in range(MAX_PLAYERS):
        opposing |= when(other != seat, state.bases[other])
    built = opposing | state.bases[seat]
    allow_each(state, Action.METEORITE, when(state.hand[seat, Card.METEORITE], built))
    allow_each(state, Action.INVADE, when(state.hand[seat, Card.ALIEN_INVASION], opposing))


@rule
def hurl_meteorite(state: State, planet: int) -> None:
    play_card(state, Card.METEORITE)
    _destroy_bases(state, planet)


@rule
def invade(state: State, planet: int) -> None:
    """The first alien must win. Then the second's duel, or a deciding one, takes the planet."""
    seat = state.turn_seat
    play_card(state, Card.ALIEN_INVASION)
    opponents = seen_from(state, seat, owners_of(state, planet) & ~bit(seat))
    defender = seat_after(state, seat, lowest(opponents))
    tell(state, Event.INVADE, seat, planet, defender)
    if duel(state, seat, defender) and (duel(state, seat, defender) or duel(state, seat, defender)):
        _destroy_bases(state, planet)
    else:
        tell(state, Event.REPELLED, defender, planet)


@rule
def _destroy_bases(state: State, planet: int) -> None:
    tell(state, Event.DESTROY, state.turn_seat, planet, owners_of(state, planet))
    for seat in range(state.players):
        if has(state.bases[seat], planet):
            set_bases(state, seat, state.bases[seat] & ~bit(planet))
