"""One seat's standing. It reads the hands as the state has them, whole or as far as counted."""

from planets_agents._games.space_pirates.afterstates.cases import Moment
from planets_agents.knowledge.seat_network import clamp, mark
from planets_env.games.space_pirates.rules.battle import adversary
from planets_env.games.space_pirates.rules.treasures import points
from planets_env.games.space_pirates.state import (
    ABOARD,
    FARTHEST,
    MAX_COLORS,
    MAX_PLACES,
    MAX_PLANETS,
    TREASURE_KINDS,
    Phase,
    State,
    Treasure,
)
from planets_env.kit import (
    Array,
    bit,
    count,
    has,
    lowest,
    meeting,
    rest,
    rule,
    scratch,
    seat_after,
    steps_to,
    total,
)

_RINGS = 5
_PLACE_AND_PLANET = MAX_PLACES * MAX_PLANETS


@rule
def describe(state: State, seat: int, moment: int, at_home: bool, out: Array) -> int:
    wait, on_foot = steps_to(state, state.turn_seat, seat), state.pirate[seat] != ABOARD
    out[0] = 0
    at = mark(out, 0, ((state.players - 2) * 4 + wait) * 2 + on_foot, 24)
    at = _mark_score(out, at, state, seat)
    at = _mark_battle(out, at, state, seat, moment)
    at = _mark_surroundings(out, at, state, seat)
    at = _mark_race(out, at, state, seat)

    ship, rival = state.ship[seat], state.ship[seat_after(state, seat, 1)]
    at = mark(out, at, 1 + ship * MAX_PLACES + rival if at_home else 0, 1 + MAX_PLACES**2)
    stocked = state.stocked * at_home
    while stocked:
        mark(out, at, ship * MAX_PLANETS + lowest(stocked), _PLACE_AND_PLANET)
        stocked = rest(stocked)
    return at + _PLACE_AND_PLANET


@rule
def _mark_score(out: Array, at: int, state: State, seat: int) -> int:
    hand, size, left, best = state.hand[seat], state.hand_size[seat], count(state.stocked), 0
    for other in range(state.players):
        best = max(best, points(state, other) * (other != seat))
    lead = points(state, seat) - best
    at = mark(out, at, lead + 9, 19)
    at = mark(out, at, left, 21)
    at = mark(out, at, clamp(lead + 4, 9) * 8 + clamp(left if left < 6 else 4 + left // 3, 8), 72)
    at = mark(out, at, size, 13)
    at = mark(out, at, size - total(hand, 0, TREASURE_KINDS), 11)
    for kind in range(Treasure.SPACESHIP, TREASURE_KINDS):
        unseen = state.supply[kind]
        for holder in range(state.players):
            unseen -= state.hand[holder, kind] + state.used[holder, kind]
        at = mark(out, at, clamp(hand[kind], 4) * 4 + clamp(unseen, 4), 16)
    return at


@rule
def _mark_battle(out: Array, at: int, state: State, seat: int, moment: int) -> int:
    attacks = seat == state.turn_seat
    if state.phase == Phase.ATTACK:
        mark(out, at, attacks, 2)
    elif state.phase != Phase.MOVE and (attacks or seat == state.defender):
        other, stage = adversary(state, seat), int(attacks)
        if moment != Moment.BEFORE_DICE:
            tied = state.attack_die == state.defense_die and state.phase != Phase.ANSWER_BANG
            stage = (state.phase - Phase.BANG) * 2 + tied
            stage = 2 + (stage * 2 + (seat == state.to_act)) * 2 + (moment == Moment.BANGING)
        bangs = (state.hand[seat, Treasure.BANG] > 0) * 2 + (state.hand[other, Treasure.BANG] > 0)
        loot = (state.hand_size[seat] > 0) * 2 + (state.hand_size[other] > 0)
        mark(out, at + 2, stage * 4 + bangs, 104)
        mark(out, at + 106, stage * 4 + loot, 104)
    return at + 210


@rule
def _mark_surroundings(out: Array, at: int, state: State, seat: int) -> int:
    """What each color of the die would bring."""
    ship, rivals = state.ship[seat], 0
    for other in range(state.players):
        rivals |= bit(state.ship[other]) * (other != seat and state.pirate[other] == ABOARD)
    last = count(state.stocked) == 1
    way = clamp(state.treasure_distance[ship], FARTHEST) * 5 + clamp(state.treasure_odds[ship], 5)
    at = mark(out, at, way * 2 + last, FARTHEST * 10)
    bridged = clamp(count(state.bridges[ship] & state.stocked), 3) * state.advanced
    at = mark(out, at, bridged * 2 + (state.bridges[ship] & rivals != 0), 6)
    for color in range(MAX_COLORS):
        flights = state.paths[ship, color]
        if flights:
            finds, prospect = flights & state.stocked != 0, 0
            meets = flights & rivals != 0
            while flights:
                place = lowest(flights)
                flights = rest(flights)
                near = 3 - clamp(state.treasure_distance[place], 4)
                onward = clamp(state.treasure_odds[place], 3) * 2
                prospect = max(prospect, near + onward + has(state.bridge_to_treasure, place))
            mark(out, at, (2 if finds else meets) * 9 + prospect, 27)
    return at + 27


@rule
def _mark_race(out: Array, at: int, state: State, seat: int) -> int:
    """For each treasure, how far the seat is from it, and how far the nearest rival."""
    own, theirs, rings = bit(state.ship[seat]), 0, scratch(2 * _RINGS)
    for other in range(state.players):
        theirs |= bit(state.ship[other]) * (other != seat)
    for ring in range(_RINGS - 1):
        own |= meeting(state.neighbors, own)
        theirs |= meeting(state.neighbors, theirs)
        rings[ring], rings[_RINGS + ring] = own, theirs
    stocked = state.stocked
    few = count(stocked) <= 3
    while stocked:
        planet, away, rivals_away = lowest(stocked), 0, 0
        stocked = rest(stocked)
        for ring in range(_RINGS - 1):
            away += not has(rings[ring], planet)
            rivals_away += not has(rings[_RINGS + ring], planet)
        beside = clamp(count(state.neighbors[planet] & state.stocked), 3)
        mark(out, at, ((away * _RINGS + rivals_away) * 3 + beside) * 2 + few, 6 * _RINGS**2)
    return at + 6 * _RINGS**2
