"""Features of Space Pirates. Seats are counted onward from the observer, who is seat 0."""

import numpy as np

from planets_agents.knowledge.feature_writing import put, put_one_hot, put_steps
from planets_env import Game, InvalidInput, Ruleset
from planets_env.games.space_pirates.actions import KIND_OF, Action
from planets_env.games.space_pirates.observation import GRAPH_START, PHASES, Graph, Observation
from planets_env.games.space_pirates.state import (
    ASTEROID_ROLL,
    HARBOR,
    MAX_PLACES,
    MAX_PLAYERS,
    TREASURE_KINDS,
    Treasure,
)
from planets_env.kit import Array, rule

KINDS = len(Action)
KIND_NUMBER = np.unique(KIND_OF, return_inverse=True)[1]
SEAT_CELLS = 32
NO_RIVAL = 0


def components(ruleset: Ruleset) -> Array:
    """The board's graph, or nothing where each observation brings its own."""
    if ruleset.options.observe_graph:
        return np.zeros(0, np.int8)
    if len(ruleset.worlds) > 1:
        raise InvalidInput("With several boards, this network needs the rule observe_graph=true.")
    game = Game(ruleset.id, **{**ruleset.rules, "observe_graph": True})
    return np.array(game.view(0).observation[GRAPH_START:])


@rule
def _graph(observation: Array, board: Array) -> Graph:
    return Graph(board) if len(board) else Graph(observation, GRAPH_START)


@rule
def _ship(seen: Observation, seat: int) -> int:
    for place in range(HARBOR):
        if seen.ships[seat, place]:
            return place
    return HARBOR


@rule
def _lead(seen: Observation) -> int:
    best = 0
    for seat in range(1, MAX_PLAYERS):
        best = max(best, seen.points[seat])
    return int(seen.points[0] - best)


@rule
def _put_place(out: Array, at: int, seen: Observation, graph: Graph, place: int, seat: int) -> int:
    """What lies within two flights of a place, and how near the others are to it."""
    exits = next_door = beyond = bridged = contested = to_others = from_others = 0
    for other in range(MAX_PLACES):
        bridged += graph.bridges[place, other] * seen.treasure[other]
        faces = graph.paths[place, other]
        if faces:
            exits += faces
            next_door += seen.treasure[other]
            own_treasure = seen.treasure[place] * graph.paths[other, place]
            beyond += faces * max(seen.treasure_odds[other] - own_treasure, 0)
    for rival in range(MAX_PLAYERS):
        if rival != seat and seen.seats[rival]:
            ship = _ship(seen, rival)
            to_others += graph.paths[place, ship]
            from_others += graph.paths[ship, place]
            for other in range(MAX_PLACES):
                contested += (
                    graph.paths[place, other] * graph.paths[ship, other] * seen.treasure[other]
                )
    odds, distance = seen.treasure_odds[place], seen.treasure_distance[place]
    at = put(out, at, (odds / 2, next_door / 2, beyond / 6, bridged / 1, exits / 5, distance / 3))
    at = put(out, at, (contested / 2, to_others / 1, from_others / 1))
    return put(out, at, (odds > 0, distance > 2, place == HARBOR))


@rule
def _put_seat(out: Array, at: int, seen: Observation, graph: Graph, seat: int) -> None:
    ahead = seen.points[seat] - seen.points[0]
    at = put(out, at, (1.0, ahead / 3, seen.hand_size[seat] / 5, seen.on_foot[seat] / 1))
    at = put(out, at, (seen.turn[seat] > 0, seen.defender[seat] > 0))
    at = put_steps(out, at, seen.hand_size[seat], 1, 2)
    for kind in range(TREASURE_KINDS):
        at = put_steps(out, at, seen.hands[seat, kind], 1, 2)
    at = put(out, at, (seen.hands[seat, Treasure.PLAIN] / 4, seen.points[seat] / 8))
    _put_place(out, at, seen, graph, _ship(seen, seat), seat)


@rule
def describe_situation(observation: Array, board: Array, out: Array) -> int:
    seen, graph, at = Observation(observation), _graph(observation, board), 0
    for phase in range(PHASES):
        at = put(out, at, (seen.phase[phase] > 0,))
    lead, left = _lead(seen), seen.treasures_left
    tied_dice = seen.battle_dice[0] == seen.battle_dice[1]
    at = put(out, at, (seen.roll[ASTEROID_ROLL] > 0, tied_dice))
    at = put(out, at, (lead / 3, lead / (1 + left) ** 0.5, left / 10))
    at = put_steps(out, at, lead, -3, 4)
    at = put_steps(out, at, left, 2, 6)
    for kind in range(TREASURE_KINDS):
        at = put(out, at, (seen.unseen[kind] / 4,))
    for seat in range(MAX_PLAYERS):
        if seen.seats[seat]:
            _put_seat(out, at, seen, graph, seat)
        at += SEAT_CELLS
    return at


@rule
def _rival_met(seen: Observation, kind: int, target: int) -> int:
    """The seat that an action is aimed at. Among several, the one with most points."""
    if kind == Action.ATTACK:
        return target + 1
    rival = NO_RIVAL
    for seat in range(1, MAX_PLAYERS):
        if kind >= Action.WAIT:
            met = seen.defender[seat] or seen.turn[seat]
        else:
            crewed = seen.ships[seat, target] > seen.on_foot[seat]
            met = crewed or (kind == Action.BRIDGE and seen.pirates[seat, target] > 0)
        if met and (rival == NO_RIVAL or seen.points[seat] > seen.points[rival]):
            rival = seat
    return rival


@rule
def describe_choice(observation: Array, board: Array, action: int, out: Array) -> int:
    seen, graph = Observation(observation), _graph(observation, board)
    kind = KIND_OF[action]
    target = action - kind
    at = put_one_hot(out, 0, KIND_NUMBER[action], KINDS)
    at = _put_place(out, at, seen, graph, target if kind < Action.BRIDGE else _ship(seen, 0), 0)

    finds = kind <= Action.BRIDGE and seen.treasure[target] > 0
    ends, lead = finds and seen.treasures_left == 1, _lead(seen)
    at = put(out, at, (finds, ends, finds and seen.treasures_left == 2))
    at = put(out, at, (ends and lead >= -1, ends and lead >= 0, ends and lead >= 1))

    rival = _rival_met(seen, kind, target)
    meets = 1.0 * (rival != NO_RIVAL and target != HARBOR)
    loot, stake = seen.hand_size[rival], seen.hand_size[0]
    own_bang, their_bang = seen.hands[0, Treasure.BANG] > 0, seen.hands[rival, Treasure.BANG] > 0
    ahead = seen.points[rival] - seen.points[0]
    at = put(out, at, (meets, meets * (loot > 0), meets * (stake > 0), meets * loot / 5))
    return put(out, at, (meets * own_bang, meets * their_bang, meets * ahead / 3, meets * lead / 3))
