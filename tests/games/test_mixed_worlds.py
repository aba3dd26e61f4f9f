"""Boards and universes of different sizes, and with other names, under one ruleset."""

import json

import numpy as np
import pytest
from match_agents import GreedyInBatches, OneByOne, same_games
from resaving import TOOLS

import planets_env as pe
from planets_agents import balance, match, tournament
from planets_agents.bots import GreedyBot
from planets_agents.policies.features import Featurizer, legal_pairs
from planets_env.games.space_pirates.generator import random_board

PIRATES, MISSION = "space_pirates_advanced", "mission_planets"
OWN = {
    "die": ["red"],
    "places": {"harbor": [0, 0], "vega": [1, 1], "7": [1, -1], "deneb": [2, 0]},
    "paths": [["harbor", "vega", "red"], ["harbor", "7", "red"], ["vega", "deneb", "red"]],
    "treasures": {"plain": 3},
}
BOARDS = {"board": ["small", OWN, {"planets": [4, 30], "count": 2}]}
UNIVERSES = {"universe": ["default", "small", {"planet_tiles": [9, 16], "count": 2}]}
MIXES = pytest.mark.parametrize(("name", "rules"), [(PIRATES, BOARDS), (MISSION, UNIVERSES)])


def world_of(game):
    return game.ruleset.worlds.index(game.view(0).world)


def a_game_in_each_world(name, rules):
    """Each with the rules that have its world alone."""
    ruleset, [option] = pe.ruleset(name, **rules), rules
    games = {world_of(game := pe.Game(ruleset, seed)): game for seed in range(30)}
    assert len(games) == len(ruleset.worlds) == 4
    return [(game, pe.ruleset(name, **{option: game.view(0).world})) for game in games.values()]


def play(game, moves):
    for move in range(moves):
        if not game.done:
            game.step(game.action_names[(legal := game.legal_actions())[move % len(legal)]])
    return game


def test_seeds_take_the_sizes_in_turn():
    ruleset = pe.ruleset(PIRATES, board={"planets": range(5, 8), "seed": 4, "count": 4})
    assert ruleset.worlds == [random_board(*each) for each in [(6, 4), (7, 5), (5, 6), (6, 7)]]
    assert ruleset.rules["board"]["planets"] == [5, 6, 7]
    assert ruleset.action_names == pe.ruleset(PIRATES, board={"planets": 7}).action_names


def test_a_list_of_one_is_its_entry():
    assert pe.ruleset(PIRATES, board=["small"]) is pe.ruleset(PIRATES, board="small")


def test_an_id_that_worlds_name_differently_goes_by_its_number():
    ruleset = pe.ruleset(PIRATES, **BOARDS)
    assert [ruleset.action_names[a] for a in (0, 29, 30)] == ["fly:#0", "fly:p30", "fly:harbor"]
    assert len(ruleset.action_ids) == ruleset.action_count
    for game, _ in a_game_in_each_world(PIRATES, BOARDS):
        assert [game.action_id(name) for name in ruleset.action_names] == list(range(159))


@MIXES
def test_a_game_in_a_mix_is_the_game_in_its_world_alone(name, rules):
    for game, alone in a_game_in_each_world(name, rules):
        twin = play(pe.Game(alone, game.seed), 12)
        play(game, 12)
        assert game.action_names == game.view(0).action_names == alone.action_names
        assert (game.history, game.events) == (twin.history, twin.events)
        assert game.view(0).text() == twin.view(0).text()
        assert game.spectate().svg() == twin.spectate().svg()


@MIXES
@pytest.mark.parametrize("resave", TOOLS[:2])
def test_states_and_records_keep_their_world_through_other_tools(name, rules, resave):
    for game, _ in a_game_in_each_world(name, rules):
        view = play(game, 6).view(0)
        assert pe.Game.from_json(resave(game.to_json())).view(0) == view
        assert pe.Record.from_json(resave(game.record().to_json())).replay().view(0) == view


def test_a_state_whose_later_board_lost_its_order_is_refused():
    saved = json.loads(pe.Game(PIRATES, **BOARDS).to_json())
    del saved["exact"]["/rules/board/1/places"]
    with pytest.raises(pe.InvalidInput, match="another order"):
        pe.Game.from_json(json.dumps(saved, sort_keys=True))


def test_a_batch_steps_puts_and_copies_across_sizes():
    batch = pe.Batch(PIRATES, 12, observe_graph=True, **BOARDS)
    for _ in range(60):
        batch.step(batch.random_actions())
    games = [batch.game(slot) for slot in range(12)]
    assert len(set(map(world_of, games))) > 2
    batch.copy_from(batch, np.arange(12)[::-1])
    batch.put(0, games[0])
    games = [games[0].clone(), *games[-2::-1]]
    actions = batch.random_actions()
    batch.step(actions)
    for slot, game in enumerate(games):
        game.step(actions[slot])
        there = batch.final_game(slot) if game.done else batch.game(slot)
        assert np.array_equal(there.full_state(), game.full_state())
    assert batch.worlds.tolist() == [world_of(batch.game(slot)) for slot in range(12)]


def test_the_scorer_describes_each_game_by_its_own_universe():
    def describe(game):
        observation, mask = game.observe(game.to_act)
        return Featurizer(game.ruleset)(observation[None], *legal_pairs(mask[None]))

    for game, alone in a_game_in_each_world(MISSION, UNIVERSES):
        twin, bot = pe.Game(alone, game.seed), GreedyBot()
        while not game.done:
            if len(game.history) % 10 == 0:
                assert all(map(np.array_equal, describe(game), describe(twin)))
            game.step(action := bot.act(game.view(game.to_act)))
            twin.step(action)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"fire": {"tiles": 2}, "gas": {"tiles": 2}}, "Two universes have 12 planets"),
        ({"new_earth": {"points": 0}}, "points on new_earth"),
    ],
)
def test_the_scorer_refuses_universes_that_it_cannot_tell_apart(changes, message):
    odd = pe.ruleset(MISSION).rules["universe"]
    for kind, change in changes.items():
        odd["planets"][kind] |= change
    Featurizer(pe.ruleset(MISSION, universe=odd))
    with pytest.raises(pe.InvalidInput, match=message):
        Featurizer(pe.ruleset(MISSION, universe=["default", "small", odd]))


def test_outcomes_name_each_games_world_at_every_speed(tmp_path):
    played = match(PIRATES, ["greedy", "random"], 24, records=tmp_path, max_rounds=20, **BOARDS)
    worlds = [world_of(pe.Record.load(file).replay()) for file in sorted(tmp_path.iterdir())]
    assert played.outcomes.world.tolist() == worlds
    assert len(set(worlds)) > 2
    for agent in ("greedy", GreedyInBatches, OneByOne(bot=GreedyBot)):
        assert same_games(played, match(PIRATES, [agent, "random"], 24, max_rounds=20, **BOARDS))
    assert balance(PIRATES, games=12, **BOARDS).outcomes.world.tolist() == worlds[::2]


def test_a_tournament_names_the_worlds_when_it_is_resumed_too(tmp_path, monkeypatch):
    monkeypatch.setattr("planets_agents.TournamentResult.plot", lambda *_: None)
    monkeypatch.setattr("planets_agents._evaluation.tournaments.ratings.RESAMPLES", 10)
    agents = ["greedy", "greedy:bridges=false", "random"]
    for resume in (False, True):
        result = tournament(PIRATES, agents, 20, out=tmp_path, resume=resume, **BOARDS)
        games = result.outcomes.part(40, 60)
        alone = match(PIRATES, result.lineups[2], 20, **BOARDS).outcomes
        assert all(map(np.array_equal, games, alone))


@pytest.mark.parametrize(
    ("name", "rules", "message"),
    [
        (PIRATES, {"board": []}, "board: must not be an empty list"),
        (PIRATES, {"board": ["small", "smal"]}, "board: entry 2: Unknown preset 'smal'"),
        (PIRATES, {"board": ["small", {"planets": 1}]}, "board: entry 2: planets: .*not 1"),
        (PIRATES, {"board": ["small", ["small"]]}, "board: entry 2: "),
        (PIRATES, {"board": [{"planets": 5, "count": 2000}, OWN]}, "more than 2,000 worlds"),
        (PIRATES, {"board": {"planets": range(10**30)}}, "1 to 100 sizes"),
        (PIRATES, {"board": {"planets": [3, 4], "count": 2, "treasures": {"plain": 3}}}, "for 4"),
        (MISSION, {"universe": ["default", "small"], "players": 5}, "entry 2: small: space_tiles"),
    ],
)
def test_bad_lists_are_refused(name, rules, message):
    with pytest.raises(pe.InvalidInput, match=message):
        pe.ruleset(name, **rules)
