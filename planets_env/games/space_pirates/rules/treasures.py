"""Finding, using and stealing treasures, and what each seat learns from it."""

from planets_env.games.space_pirates.actions import Event
from planets_env.games.space_pirates.rules.survey import resurvey
from planets_env.games.space_pirates.state import TREASURE_KINDS, State
from planets_env.kit import bit, blind_pick, has, rule, tell, whisper


@rule
def points(state: State, seat: int) -> int:
    """A used treasure lies face up and scores in the simple mode; in the advanced it is gone."""
    total = state.hand_size[seat]
    if not state.advanced:
        for kind in range(TREASURE_KINDS):
            total += state.used[seat, kind]
    return total


@rule
def find_treasure(state: State, seat: int, planet: int) -> None:
    kind = state.treasure[planet]
    state.treasure[planet] = 0
    state.stocked &= ~bit(planet)
    state.hand[seat, kind] += 1
    state.hand_size[seat] += 1
    state.known[seat, seat, kind] += 1
    tell(state, Event.FIND, seat, planet)
    whisper(state, kind, bit(seat))
    resurvey(state, planet)


@rule
def use_treasure(state: State, seat: int, kind: int) -> None:
    state.hand[seat, kind] -= 1
    state.hand_size[seat] -= 1
    state.used[seat, kind] += 1
    for observer in range(state.players + 1):
        _count_loss(state, observer, seat, kind)
    tell(state, Event.USE, seat, kind)


@rule
def steal_treasure(state: State, winner: int, loser: int) -> None:
    """The winner takes one face-down treasure blind, and only those two see it."""
    if state.hand_size[loser] == 0:
        return
    kind = blind_pick(state, state.hand[loser], 0, TREASURE_KINDS)
    witnesses = bit(winner) | bit(loser)
    for observer in range(state.players + 1):
        # Somebody who knows the whole hand to be of one kind needs no look.
        if has(witnesses, observer) or state.known[observer, loser, kind] == state.hand_size[loser]:
            _count_loss(state, observer, loser, kind)
            state.known[observer, winner, kind] += 1
        else:
            for possible in range(TREASURE_KINDS):
                _count_loss(state, observer, loser, possible)
    state.hand[loser, kind] -= 1
    state.hand_size[loser] -= 1
    state.hand[winner, kind] += 1
    state.hand_size[winner] += 1
    tell(state, Event.STEAL, winner, loser)
    whisper(state, kind, witnesses)


@rule
def _count_loss(state: State, observer: int, holder: int, kind: int) -> None:
    state.known[observer, holder, kind] = max(0, state.known[observer, holder, kind] - 1)
