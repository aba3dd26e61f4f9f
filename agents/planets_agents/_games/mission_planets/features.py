"""Features of Mission Planets. Seats are counted onward from the observer, who is seat 0.

`rules` is a state that was never dealt: it holds the options and components, and nothing else.
"""

import numpy as np

from planets_agents.knowledge.feature_writing import put, put_one_hot, put_steps
from planets_env import InvalidInput, Ruleset
from planets_env.games.mission_planets.actions import KIND_OF, Action
from planets_env.games.mission_planets.observation import Observation
from planets_env.games.mission_planets.rules.bases import CARDS_FOR_A_BASE
from planets_env.games.mission_planets.state import (
    CARD_KINDS,
    FARTHEST,
    FIRST_SPACE_TILE,
    MAX_PLANETS,
    MAX_PLAYERS,
    MAX_TILES,
    NO_CARD,
    PLANET_KINDS,
    Card,
    Phase,
    State,
)
from planets_env.kit import Array, Row, count, has, lowest, rest, rule, total

KINDS = len(Action)
PHASES = len(Phase)
KIND_NUMBER = np.unique(KIND_OF, return_inverse=True)[1]
NO_TILE = -1
RINGS = 4
PROSPECT_CELLS = 8
CARD_CELLS = CARD_KINDS + 8 + PROSPECT_CELLS
PLANET_CELLS = PLANET_KINDS + 13
TILE_CELLS = 12 + PLANET_CELLS


def components(ruleset: Ruleset) -> Array:
    """A template for each number of planets, since an observation shows that and not their kinds.

    The planets' kinds are all that the features read of a universe.
    """
    templates = np.repeat(ruleset.templates[:1], MAX_PLANETS + 1, axis=0)
    kinds_by_size: dict[int, dict[str, str]] = {}
    for universe, template in zip(ruleset.worlds, ruleset.templates, strict=True):
        kinds = universe.planet_kinds
        if kinds_by_size.setdefault(len(kinds), kinds) != kinds:
            raise InvalidInput(
                f"Two universes have {len(kinds)} planets, but of other kinds, "
                "and this network cannot tell them apart."
            )
        templates[len(kinds)] = template
    if len(kinds_by_size) == 1:
        templates[:] = ruleset.templates[0]
    elif not all(each.planets["new_earth"].points for each in ruleset.worlds):
        raise InvalidInput("To tell universes apart, this network needs points on new_earth.")
    return templates


@rule
def planet_count(seen: Observation) -> int:
    """The last planet is a New Earth, on which the observer has a base or would gain by one."""
    planets = MAX_PLANETS
    while planets and not (seen.base_gain[planets - 1] or seen.bases[0, planets - 1]):
        planets -= 1
    return planets


@rule
def _ship(seen: Observation, seat: int) -> int:
    for tile in range(MAX_TILES):
        if seen.ships[seat, tile]:
            return tile
    return NO_TILE


@rule
def _leader(seen: Observation) -> int:
    """The opponent with the most points."""
    leader = 1
    for seat in range(2, MAX_PLAYERS):
        if seen.points[seat] > seen.points[leader]:
            leader = seat
    return leader


@rule
def counterpart(seen: Observation) -> int:
    """The seat that proposes the open offer or receives the open toll, or else the leader."""
    for seat in range(1, MAX_PLAYERS):
        if seen.turn[seat] or seen.toll_owner[seat]:
            return seat
    return _leader(seen)


@rule
def first_card(cards: Row) -> int:
    for card in range(CARD_KINDS):
        if cards[card]:
            return card
    return NO_CARD


@rule
def _set_share(seen: Observation, rules: State, seat: int, kind: int) -> float:
    """On how many of a kind's planets a seat has a base, from 0 to 1."""
    planets, bases = rules.planets_of[kind], 0
    while planets:
        bases += seen.bases[seat, lowest(planets)]
        planets = rest(planets)
    return bases / count(rules.planets_of[kind])


@rule
def _put_prospects(
    out: Array, at: int, seen: Observation, rules: State, kind: int, other: int
) -> None:
    """What a kind of planet still offers to the observer, and to one other seat."""
    planets, nearest, gain, other_is_there = rules.planets_of[kind], FARTHEST, 0, 0
    while planets:
        planet = lowest(planets)
        planets = rest(planets)
        other_is_there += seen.ships[other, planet] > seen.bases[other, planet]
        if not seen.bases[0, planet]:
            nearest, gain = min(nearest, seen.distance[planet]), max(gain, seen.base_gain[planet])
    own, theirs = _set_share(seen, rules, 0, kind), _set_share(seen, rules, other, kind)
    at = put(out, at, (gain / 2, own, theirs, other_is_there / 1))
    put(out, at, (nearest == 0, nearest <= 1, nearest <= 2, theirs == 1))


@rule
def _put_card(out: Array, at: int, seen: Observation, rules: State, card: int, other: int) -> None:
    at = put_one_hot(out, at, card, CARD_KINDS)
    at = put_steps(out, at, seen.hands[0, card], 1, 4)
    at = put_steps(out, at, seen.hands[other, card], 1, 2)
    holders = 0
    for seat in range(1, MAX_PLAYERS):
        holders += seen.hands[seat, card] > seen.want[card]
    at = put(out, at, (min(holders, 1) / 1, (seen.give[card] + seen.want[card]) / 2))
    if card < PLANET_KINDS:
        _put_prospects(out, at, seen, rules, card, other)


@rule
def _put_tile(out: Array, at: int, seen: Observation, rules: State, tile: int) -> None:
    for cards in range(CARDS_FOR_A_BASE + 1):
        jumps = seen.distance_by_cards[cards, tile]
        at = put(out, at, (jumps == 0, jumps <= 1, jumps <= 2, jumps <= 3))
    if tile >= MAX_PLANETS:
        return
    kind, leader, owners = rules.kind_of[tile], _leader(seen), 0
    for seat in range(1, MAX_PLAYERS):
        owners += seen.bases[seat, tile]
    free, led = 1 - seen.bases[0, tile], seen.bases[leader, tile]
    gain, own = free * seen.base_gain[tile], _set_share(seen, rules, 0, kind)
    theirs = _set_share(seen, rules, leader, kind)
    paid = seen.cards_for[tile] >= CARDS_FOR_A_BASE
    wins = gain > 0 and seen.points[0] + gain >= rules.points_to_win
    at = put_one_hot(out, at, kind, PLANET_KINDS)
    at = put_steps(out, at, seen.cards_for[tile], 1, 3)
    at = put(out, at, (gain / 2, paid * gain / 2, own, owners / 2, led * theirs))
    put(out, at, (free == 0, owners > 0, led > 0, led > 0 and theirs == 1, wins))


@rule
def _put_reach(out: Array, at: int, seen: Observation, rules: State) -> int:
    """The best base on offer, by the cards held for it and by the jumps to it."""
    table = (CARDS_FOR_A_BASE + 1) * RINGS
    for planet in range(MAX_PLANETS):
        if has(rules.planets, planet) and not seen.bases[0, planet]:
            cards = min(seen.cards_for[planet], CARDS_FOR_A_BASE)
            cell = at + cards * RINGS + min(seen.distance[planet], RINGS - 1)
            out[cell] = max(out[cell], seen.base_gain[planet] / 2)
            if seen.points[0] + seen.base_gain[planet] >= rules.points_to_win:
                out[cell + table] = 1
    return at + 2 * table


@rule
def _put_standing(out: Array, at: int, seen: Observation, rules: State, seat: int) -> int:
    cards, points = seen.hand_size[seat], seen.points[seat]
    at = put(out, at, (points / 4, cards / 5, seen.space_cards[seat] / 3))
    return put_steps(out, at, points - rules.points_to_win, -4, 0)


@rule
def describe_situation(observation: Array, templates: Array, out: Array) -> int:
    seen = Observation(observation)
    return put_situation(out, seen, State(templates[planet_count(seen)]))


@rule
def put_situation(out: Array, seen: Observation, rules: State) -> int:
    at, other, players = 0, counterpart(seen), total(seen.seats, 0, MAX_PLAYERS)
    for phase in range(PHASES):
        at = put(out, at, (seen.phase[phase] > 0,))
    at = put_steps(out, at, players, 3, 5)
    at = put_steps(out, at, seen.jumps, 1, 3)
    at = put_steps(out, at, seen.offers_left, 1, 2)
    at = put_steps(out, at, seen.hand_size[0] - rules.hand_limit, -1, 2)
    at = put(out, at, (seen.may_not_found > 0, seen.bases_left == 0))
    at = put(out, at, (seen.next_space_card / 2, seen.next_free_jump / 4))
    at = _put_standing(out, at, seen, rules, 0)
    at = _put_standing(out, at, seen, rules, other)
    field = (total(seen.points, 0, MAX_PLAYERS) - seen.points[0]) / max(players - 1, 1)
    at = put(out, at, (seen.points[_leader(seen)] / 4, field / 4))
    at = put(out, at, (total(seen.give, 0, CARD_KINDS) / 2, total(seen.want, 0, CARD_KINDS) / 2))
    for card in range(CARD_KINDS):
        at = put_steps(out, at, seen.hands[0, card], 1, 3 if card <= Card.FUEL else 2)
        at = put(out, at, (seen.hands[other, card] / 2, (seen.give[card] - seen.want[card]) / 1))
    for kind in range(PLANET_KINDS):
        _put_prospects(out, at, seen, rules, kind, other)
        at = put(out, at + PROSPECT_CELLS, (seen.next_planet_card[kind] / 1,))
    return _put_reach(out, at, seen, rules)


@rule
def _tile_of(seen: Observation, kind: int, target: int) -> int:
    if kind == Action.PLACE:
        return FIRST_SPACE_TILE + target
    if kind == Action.JUMP or kind == Action.WARP:
        return target
    if kind == Action.METEORITE or kind == Action.INVADE:
        return target
    return _ship(seen, 0) if kind < Action.PAY else NO_TILE


@rule
def cards_of(seen: Observation, kind: int, target: int) -> tuple[int, int]:
    """The card that an action gains and the card that it costs. Of an offer, the first of each."""
    if kind == Action.EXTRA:
        return target, NO_CARD
    if kind == Action.SPEND or kind == Action.PAY or kind == Action.DISCARD or kind == Action.GIVE:
        return NO_CARD, target
    if kind == Action.WANT:
        return target, first_card(seen.give)
    if kind == Action.PROPOSE or kind == Action.PARTNER:
        return first_card(seen.want), first_card(seen.give)
    if kind == Action.ACCEPT:
        return first_card(seen.give), first_card(seen.want)
    return NO_CARD, NO_CARD


@rule
def describe_choice(observation: Array, templates: Array, action: int, out: Array) -> int:
    seen = Observation(observation)
    rules = State(templates[planet_count(seen)])
    kind = KIND_OF[action]
    target = action - kind
    other = target + 1 if kind == Action.PARTNER else counterpart(seen)
    at = put_one_hot(out, 0, KIND_NUMBER[action], KINDS)
    return put_choice(out, at, seen, rules, kind, target, other, cards_of(seen, kind, target))


@rule
def put_choice(
    out: Array,
    at: int,
    seen: Observation,
    rules: State,
    kind: int,
    target: int,
    other: int,
    cards: tuple[int, int],
) -> int:
    at = put(out, at, ((kind >= Action.ACCEPT) * (seen.points[other] - seen.points[0]) / 4,))
    for card in cards:
        if card != NO_CARD:
            _put_card(out, at, seen, rules, card, other)
        at += CARD_CELLS
    tile = _tile_of(seen, kind, target)
    if tile != NO_TILE:
        _put_tile(out, at, seen, rules, tile)
    return at + TILE_CELLS
