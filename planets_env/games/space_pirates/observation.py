"""What an agent observes. Rows by seat start with the observer and go onward from there."""

from planets_env.games.space_pirates.rules.secrets import unseen
from planets_env.games.space_pirates.rules.treasures import points
from planets_env.games.space_pirates.state import (
    ABOARD,
    ASTEROID_ROLL,
    FARTHEST,
    MAX_COLORS,
    MAX_FACES,
    MAX_PLACES,
    MAX_PLANETS,
    MAX_PLAYERS,
    TREASURE_KINDS,
    Phase,
    State,
)
from planets_env.kit import (
    Array,
    Features,
    Grid,
    Row,
    copy,
    count,
    everybody,
    flags,
    has,
    ints,
    lowest,
    rest,
    rule,
    seat_after,
    spread,
    steps_to,
    template_of,
)

PHASES = len(Phase)
ROUNDS_SHOWN = 100


class Observation(Features):
    phase: Row = flags(PHASES, doc="Move, attack, Bang, Bang after a hold, answer to a Bang.")
    seats: Row = flags(MAX_PLAYERS, doc="The seats in play.")
    turn: Row = flags(MAX_PLAYERS, doc="Whose turn it is.")
    to_act: Row = flags(MAX_PLAYERS, doc="Who decides now.")
    rounds_left: int = ints(high=ROUNDS_SHOWN, doc="Rounds until truncation, capped.")
    roll: Row = flags(ASTEROID_ROLL + 1, doc="The color rolled; the last cell is the asteroid.")
    defender: Row = flags(MAX_PLAYERS, doc="Who is attacked, during a battle.")
    battle_dice: Row = ints(2, high=6, doc="The attacker's and the defender's die.")

    points: Row = ints(MAX_PLAYERS, high=MAX_PLANETS, doc="Each seat's points.")
    hand_size: Row = ints(MAX_PLAYERS, high=MAX_PLANETS, doc="Face-down treasures.")
    hands: Grid = ints(
        MAX_PLAYERS,
        TREASURE_KINDS,
        high=MAX_PLANETS,
        doc="Face-down treasures by kind: the observer's own, and the least that others hold.",
    )
    used: Grid = ints(MAX_PLAYERS, TREASURE_KINDS, high=MAX_PLANETS, doc="Used treasures by kind.")
    unseen: Row = ints(TREASURE_KINDS, high=MAX_PLANETS, doc="Treasures the observer cannot place.")
    treasures_left: int = ints(high=MAX_PLANETS, doc="Treasures still on planets.")
    on_foot: Row = flags(MAX_PLAYERS, doc="Whose pirate has crossed a bridge.")

    ships: Grid = flags(MAX_PLAYERS, MAX_PLACES, doc="Where each ship is. The harbor is last.")
    pirates: Grid = flags(MAX_PLAYERS, MAX_PLACES, doc="Where each pirate on foot is.")
    treasure: Row = flags(MAX_PLACES, doc="The places that still have a treasure.")
    treasure_distance: Row = ints(
        MAX_PLACES, high=FARTHEST, doc="Paths from each place to the nearest treasure, capped."
    )
    treasure_odds: Row = ints(
        MAX_PLACES, high=MAX_FACES, doc="Die faces that would fly from each place to a treasure."
    )
    bridge_to_treasure: Row = flags(MAX_PLACES, doc="Places with a bridge to a treasure.")


class Graph(Features):
    paths: Grid = ints(
        MAX_PLACES, MAX_PLACES, high=MAX_FACES, doc="Die faces that fly from a place to a place."
    )
    bridges: Grid = flags(MAX_PLACES, MAX_PLACES, doc="The rope bridges.")


class Secrets(Features):
    true_hands: Grid = ints(MAX_PLAYERS, TREASURE_KINDS, high=MAX_PLANETS, doc="Every hand.")
    buried: Grid = flags(MAX_PLANETS, TREASURE_KINDS, doc="The treasure on each planet.")


GRAPH_START = Observation.size


@rule
def observe(state: State, seat: int, out: Array) -> None:
    seen = Observation(out)
    spread(seen.seats, everybody(state))
    seen.rounds_left = min(state.max_rounds - state.round, ROUNDS_SHOWN)
    if not state.done:
        seen.phase[state.phase] = 1
        seen.turn[steps_to(state, seat, state.turn_seat)] = 1
        seen.to_act[steps_to(state, seat, state.to_act)] = 1
        seen.roll[state.roll] = 1
        if state.phase >= Phase.BANG:
            seen.defender[steps_to(state, seat, state.defender)] = 1
            seen.battle_dice[0] = state.attack_die
            seen.battle_dice[1] = state.defense_die

    for steps in range(state.players):
        other = seat_after(state, seat, steps)
        seen.points[steps] = points(state, other)
        seen.hand_size[steps] = state.hand_size[other]
        copy(seen.hands[steps], state.known[seat, other])
        copy(seen.used[steps], state.used[other])
        seen.ships[steps, state.ship[other]] = 1
        if state.pirate[other] != ABOARD:
            seen.on_foot[steps] = 1
            seen.pirates[steps, state.pirate[other]] = 1
    for kind in range(TREASURE_KINDS):
        seen.unseen[kind] = unseen(state, seat, kind)

    seen.treasures_left = count(state.stocked)
    spread(seen.treasure, state.stocked)
    copy(seen.treasure_distance, state.treasure_distance)
    copy(seen.treasure_odds, state.treasure_odds)
    spread(seen.bridge_to_treasure, state.bridge_to_treasure)
    if state.observe_graph:
        _observe_graph(state, out)


@rule
def _observe_graph(state: State, out: Array) -> None:
    graph, board = Graph(out, GRAPH_START), template_of(state)
    for place in range(MAX_PLACES):
        spread(graph.bridges[place], board.bridges[place])
        for color in range(MAX_COLORS):
            ends = board.paths[place, color]
            while ends:
                graph.paths[place, lowest(ends)] += state.faces_of[color]
                ends = rest(ends)


@rule
def expose(state: State, seat: int, out: Array) -> None:
    secrets = Secrets(out)
    for steps in range(state.players):
        copy(secrets.true_hands[steps], state.hand[seat_after(state, seat, steps)])
    for planet in range(MAX_PLANETS):
        secrets.buried[planet, state.treasure[planet]] = has(state.stocked, planet)
