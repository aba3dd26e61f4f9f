"""Observations say what the named facts say, from every seat alike."""

import json

import numpy as np
import pytest
from corpus import RULESETS, every_ruleset, from_each_phase
from invariants import CARDS, TREASURES

import planets_env as pe

SEATS = ("starter", "turn_seat", "to_act", "defender", "toll_owner")
SETS_OF_SEATS = ("asked", "winners", "accepted", "addressed", "countered", "deck_seen_by")
ROWS_BY_SEAT = (
    "ship", "pirate", "astronaut", "bases", "hand", "hand_size", "used", "known", "counter_give",
    "counter_want",
)  # fmt: skip
PIRATES = [ruleset for ruleset in RULESETS if ruleset.name != "mission_planets"]
MISSIONS = [ruleset for ruleset in RULESETS if ruleset.name == "mission_planets"]
FARTHEST = 7


def rotated(game):
    """The same game with everybody moved one seat onward."""
    saved, players = json.loads(game.to_json()), game.players
    state = saved["state"]

    def shift(rows):
        return [rows[players - 1], *rows[: players - 1], *rows[players:]]

    def shift_set(seats):
        return sum(
            bit << seat for seat, bit in enumerate(shift([seats >> s & 1 for s in range(7)]))
        )

    for name, value in state.items():
        if name in SEATS and value >= 0:
            state[name] = (value + 1) % players
        elif name in SETS_OF_SEATS:
            state[name] = shift_set(value) if isinstance(value, int) else [*map(shift_set, value)]
        elif name in ROWS_BY_SEAT:
            state[name] = shift([*map(shift, value)] if name == "known" else value)
    return pe.Game.from_json(json.dumps(saved))


@every_ruleset
def test_rotating_the_seats_rotates_observations_masks_and_full_states(ruleset):
    for game in from_each_phase(ruleset):
        moved = rotated(game)
        for seat in range(game.players):
            onward = (seat + 1) % game.players
            assert np.array_equal(game.full_state(seat), moved.full_state(onward))
            assert np.array_equal(game.observe(seat)[1], moved.observe(onward)[1])


def views_of(ruleset):
    """Views of live games, with their named features and the seats in the observer's order."""
    for index, game in enumerate(from_each_phase(ruleset)):
        if not game.done:
            view = game.view(index % game.players)
            seats = [(view.seat + steps) % game.players for steps in range(game.players)]
            yield view, ruleset.observation.split(view.observation), seats


def lit(flags):
    return np.flatnonzero(flags).tolist()


def check_seats(view, seen, seats, kinds, most=127):
    assert lit(seen["seats"]) == list(range(view.players))
    assert lit(seen["turn"]) == [seats.index(view.turn_seat)]
    assert lit(seen["to_act"]) == [seats.index(view.to_act)]
    for steps, seat in enumerate(seats):
        assert seen["points"][steps] == min(view.scores[seat], most)
        assert seen["hand_size"][steps] == min(view.hand_sizes[seat], most)
        assert seen["hands"][steps].tolist() == [view.hands[seat].get(kind, 0) for kind in kinds]


def distances(neighbors, goals):
    found = dict.fromkeys(goals, 0)
    for steps in range(1, FARTHEST):
        found = {place: steps for near in found for place in neighbors[near]} | found
    return {place: found.get(place, FARTHEST) for place in neighbors}


@pytest.mark.parametrize("ruleset", PIRATES)
def test_space_pirates_features_follow_from_the_named_facts(ruleset):
    board = ruleset.options.board
    number, paths = board.place_numbers, [*board.paths, *((b, a, c) for a, b, c in board.paths)]
    neighbors = {place: {end for start, end, _ in paths if start == place} for place in number}
    for view, seen, seats in views_of(ruleset):
        check_seats(view, seen, seats, TREASURES)
        stocked = view.treasures.keys()
        assert lit(seen["treasure"]) == [number[planet] for planet in stocked]
        assert seen["unseen"].sum() == len(stocked) + sum(view.hand_sizes) - seen["hands"].sum()
        for steps, seat in enumerate(seats):
            assert lit(seen["ships"][steps]) == [number[view.ships[seat]]]
            assert lit(seen["pirates"][steps]) == [number[p] for p in [view.pirates[seat]] if p]
        for place, distance in distances(neighbors, stocked).items():
            colors = {color for start, end, color in paths if start == place and end in stocked}
            bridged = any(
                place in ends and set(ends) - {place} <= stocked for ends in board.bridges
            )
            assert seen["treasure_distance"][number[place]] == distance
            assert seen["treasure_odds"][number[place]] == len(colors)
            assert seen["bridge_to_treasure"][number[place]] == (bridged and view.advanced)
        if ruleset.options.observe_graph:
            links = sorted([number[start], number[end]] for start, end, _ in paths)
            assert np.argwhere(seen["paths"]).tolist() == links


@pytest.mark.parametrize("ruleset", MISSIONS)
def test_mission_planets_features_follow_from_the_named_facts(ruleset):
    universe = ruleset.options.universe
    number, track = universe.tile_numbers, universe.roulette
    for view, seen, seats in views_of(ruleset):
        check_seats(view, seen, seats, CARDS, most=20)
        assert seen["bank"].tolist() == list(view.bank.values())
        for steps, seat in enumerate(seats):
            assert lit(seen["ships"][steps]) == [number[t] for t in [view.ships[seat]] if t]
            assert lit(seen["bases"][steps]) == [number[planet] for planet in view.bases[seat]]
        ahead = [track[(view.astronauts[view.seat] + pips) % len(track)] for pips in range(1, 7)]
        assert seen["next_planet_card"].tolist() == [ahead.count(card) for card in CARDS[:6]]
        assert seen["next_space_card"] == sum(cell.startswith("+") for cell in ahead)
        assert seen["next_free_jump"] == (6 - ahead.index("start") if "start" in ahead else 0)

        neighbors, own = view.neighbors, view.bases[view.seat]
        ship = [tile for tile in [view.ships[view.seat]] if tile]
        for tile, distance in distances(neighbors, ship).items():
            assert seen["distance"][number[tile]] == distance
        kinds = universe.planet_kinds if len(own) < universe.bases else {}
        cards = {p: min(view.hand.get(kind, 0), 2) for p, kind in kinds.items() if p not in own}
        for amount, row in enumerate(seen["distance_by_cards"]):
            goals = [planet for planet in cards if cards[planet] == amount]
            assert all(row[number[t]] == far for t, far in distances(neighbors, goals).items())
