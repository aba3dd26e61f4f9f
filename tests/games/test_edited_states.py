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


def test_sorted_keys_cannot_silently_renumber_a_boards_places():
    resaved = json.dumps(json.loads(pe.Game("space_pirates").to_json()), sort_keys=True)
    with pytest.raises(pe.InvalidInput, match="another order"):
        pe.Game.from_json(resaved)
