"""Saved states at the edge of what is possible: each is refused, or stays whole as play goes on."""

import json

import pytest

import planets_env as pe


def edited(name, position, **fields):
    saved = json.loads(pe.Game.from_position(name, position).to_json())
    saved["state"] |= fields
    return pe.Game.from_json(json.dumps(saved))


def test_the_count_of_chance_draws_wraps_at_its_limit():
    battle = {"ships": {1: "p1"}, "turn_dice": ["red"]}
    game = edited("space_pirates", battle, draws=2**56 - 1)
    game.step("fly:p1")
    assert json.loads(game.to_json())["state"]["draws"] < 10


def test_a_turn_cannot_have_begun_before_its_seat_came_up():
    with pytest.raises(pe.InvalidInput, match="more turns than the rounds allow"):
        edited("space_pirates", {}, turns=2)


def test_an_empty_seats_astronaut_is_on_the_roulette_too():
    with pytest.raises(pe.InvalidInput, match="off the roulette"):
        edited("mission_planets", {}, astronaut=[0, 0, 20, 0, 0, 0])


def test_a_state_with_the_most_events_loads_again_after_more_play():
    game = pe.Game("mission_planets")
    saved = json.loads(game.to_json())
    more = 2**62 - 128
    saved["journal"]["written"] += more
    saved["journal"]["read"] = [read + more for read in saved["journal"]["read"]]
    loaded = pe.Game.from_json(json.dumps(saved))
    for _ in range(200):
        for each in (game, loaded):
            each.step(each.legal_actions()[0])
    assert json.loads(game.to_json())["journal"]["written"] > 128
    assert pe.Game.from_json(loaded.to_json()).view(0).events == game.view(0).events != ()
