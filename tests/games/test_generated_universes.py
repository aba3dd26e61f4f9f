"""The universe generator."""

import hashlib

import numpy as np
import pytest

import planets_env as pe
from planets_agents import match
from planets_env.games.mission_planets.generator import random_universe

EVERY_SIZE = {"planet_tiles": range(6, 17), "count": 22}


def is_connected(spots):
    reached, steps = [spots[0]], ((2, 0), (1, 1))
    for x, y in reached:
        near = {(u, v) for u, v in spots if (abs(u - x), abs(v - y)) in steps}
        reached += near - set(reached)
    return len(reached) == len(spots)


def test_a_seed_gives_the_same_universe_for_good():
    universes = [random_universe(size, seed) for size in range(6, 17) for seed in (0, 1, 2**62)]
    text = "".join(universe.model_dump_json() for universe in universes)
    assert hashlib.sha256(text.encode()).hexdigest()[:16] == "2f9171eff51a913a"


def test_seeds_vary_every_component_and_keep_the_default_planets():
    universes = [random_universe(12, seed) for seed in range(20)]
    dumps = [universe.model_dump() for universe in universes]
    fixed = {key for key in dumps[0] if all(dump[key] == dumps[0][key] for dump in dumps)}
    assert fixed == {"space_tiles", "bases"}
    usual = pe.ruleset("mission_planets").worlds[0].tile_names
    assert all(universe.tile_names == usual for universe in universes)


@pytest.mark.parametrize("space_tiles", [2, 5, 8])
@pytest.mark.parametrize("size", range(6, 17))
def test_a_universe_has_all_that_a_game_needs(size, space_tiles):
    for seed in range(3):
        universe = random_universe(size, seed, space_tiles=space_tiles)
        universe.check_enough_for(min(space_tiles, 6))
        assert len(universe.planet_kinds) == size
        assert set(universe.planets) <= set(universe.roulette)
        worth = sorted(universe.planets[kind].points for kind in universe.planet_kinds.values())
        assert sum(worth[-universe.bases :]) >= 8
        assert universe.alien_tiles <= 1
        for alien in universe.spots:
            assert is_connected([spot for spot in universe.spots if spot != alien])


@pytest.mark.parametrize("players", [2, 6])
def test_greedy_finishes_in_every_universe(players):
    result = match("mission_planets", ["greedy"] * players, 200 * players, universe=EVERY_SIZE)
    assert result.truncated == 0
    assert len(np.unique(result.outcomes.world)) == 22


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"planet_tiles": 5}, "planet_tiles: .*from 6 to 16, not 5"),
        ({"planet_tiles": [6, 17], "count": 2}, "planet_tiles: .*not 17"),
        ({"planet_tiles": [6, 7, 8]}, "count: must be at least 3"),
        ({"planet_tiles": 8, "count": 2001}, "count: .*2000"),
        ({"planet_tiles": 8, "space_tiles": 2}, "3 players need one each, not 2"),
        ({"planets": 8, "count": 4}, "Did you mean 'planet_tiles'"),
    ],
)
def test_bad_settings_are_refused(settings, message):
    with pytest.raises(pe.InvalidInput, match=f"universe.*{message}"):
        pe.Game("mission_planets", players=3, universe=settings)
