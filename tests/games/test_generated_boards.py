"""The board generator, a new board each episode, and the small presets."""

import hashlib
from itertools import combinations

import numpy as np
import pytest
from invariants import check_batch
from odds import assert_odds, evenly

import planets_env as pe
from planets_agents import match
from planets_env.games.space_pirates.generator import random_board

EIGHT_BOARDS = {"planets": 6, "seed": 10, "count": 8}


def crosses(first, second):
    def side(start, end, point):
        (x, y), (u, v) = np.subtract(end, start), np.subtract(point, start)
        return x * v - y * u

    return all(side(*a, b[0]) * side(*a, b[1]) < 0 for a, b in ((first, second), (second, first)))


@pytest.mark.parametrize("planets", range(2, 31))
def test_a_board_of_any_size_is_connected_and_can_be_drawn_without_crossings(planets):
    board = random_board(planets, seed=planets, colors=1 + planets % 8)
    assert (len(board.places), len(board.colors)) == (planets + 1, 1 + planets % 8)
    reached = {"harbor"}
    for _ in board.places:
        reached.update(*(path[:2] for path in board.paths if reached & set(path[:2])))
    assert reached == board.places.keys()

    links = [frozenset(link[:2]) for link in (*board.paths, *board.bridges)]
    assert len(set(links)) == len(links)
    lines = [[board.places[end] for end in link] for link in links]
    assert not any(crosses(*pair) for pair in combinations(lines, 2))
    assert all(np.hypot(*np.subtract(*line)) < 1.1 for line in lines)
    assert all(np.hypot(*np.subtract(*two)) > 0.9 for two in combinations(board.places.values(), 2))


def test_a_seed_gives_the_same_board_for_good():
    boards = [random_board(planets, seed) for planets in (2, 12, 30) for seed in (0, 2**62)]
    text = "".join(board.model_dump_json() for board in boards)
    assert hashlib.sha256(text.encode()).hexdigest()[:16] == "235115ce1283a97f"


def test_seeds_give_different_boards_with_the_usual_treasures():
    boards = [random_board(20, seed) for seed in range(50)]
    assert len({board.paths for board in boards}) == 50
    assert boards[0].treasures == pe.ruleset("space_pirates").worlds[0].treasures
    assert all(board.bridges for board in boards)
    assert random_board(3, treasures={"bang": 3}).treasures.bang == 3


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"planets": 31}, "planets: .*30"),
        ({"planets": 5, "count": 2001}, "count: .*2000"),
        ({"planets": 5, "seed": -1}, "seed"),
        ({"planets": 5, "colours": 3}, "Did you mean 'colors'"),
        ({"planets": 5, "treasures": {"bang": 1}}, "treasures: there are 1 for 5 planets"),
    ],
)
def test_bad_settings_are_refused(settings, message):
    with pytest.raises(pe.InvalidInput, match=f"board.*{message}"):
        pe.Game("space_pirates", board=settings)
    with pytest.raises(pe.InvalidInput, match=message):
        random_board(**settings)


def test_each_game_is_dealt_on_one_of_the_boards_by_its_seed():
    ruleset = pe.ruleset("space_pirates", board=EIGHT_BOARDS)
    boards = [random_board(6, seed) for seed in range(10, 18)]
    assert ruleset.worlds == boards
    dealt = (boards.index(pe.Game(ruleset, seed).view(0).board) for seed in range(400))
    assert_odds(dealt, evenly(range(8)))
    assert {pe.ruleset("space_pirates", board=b).action_names for b in boards} == {
        ruleset.action_names
    }


def test_episodes_change_boards_under_one_observation_shape():
    rules = {"board": EIGHT_BOARDS, "observe_graph": True}
    env = pe.gym_env("space_pirates_advanced", **rules)
    usual = pe.gym_env("space_pirates_advanced", observe_graph=True)
    assert (env.observation_space, env.action_space) == (
        usual.observation_space,
        usual.action_space,
    )
    paths = pe.ruleset("space_pirates_advanced", **rules).observation.slices["paths"]
    env.reset(seed=0)
    assert len({env.reset()[0][paths].tobytes() for _ in range(60)}) == 8

    batch, graphs = pe.Batch("space_pirates_advanced", 1, **rules), set()
    while batch.episodes[0] < 60:
        batch.step(batch.random_actions())
        graphs.add(batch.observations[0, paths].tobytes())
    check_batch(batch)
    assert len(graphs) == 8


@pytest.mark.parametrize("seed", range(3))
def test_saved_games_samples_and_records_stay_on_their_board(seed):
    game = pe.Game("space_pirates_advanced", seed, board=EIGHT_BOARDS)
    game.step(game.legal_actions()[0])
    view = game.view(0)
    assert pe.Game.from_json(game.to_json()).view(0) == view
    assert view.sample(seed).view(0) == view
    assert pe.Record.from_json(game.record().to_json()).replay().view(0) == view


@pytest.mark.parametrize(
    ("name", "option"), [("space_pirates_advanced", "board"), ("mission_planets", "universe")]
)
@pytest.mark.parametrize("players", [2, 4])
def test_the_small_presets_give_shorter_games_with_the_same_spaces(name, option, players):
    small, usual = (
        match(name, ["greedy"] * players, 200, **{option: p}) for p in ("small", "default")
    )
    assert (small.truncated, small.mean_turns < 0.7 * usual.mean_turns) == (0, True)
    assert np.array_equal(small.ruleset.observation.high, usual.ruleset.observation.high)
    assert small.ruleset.action_count == usual.ruleset.action_count
