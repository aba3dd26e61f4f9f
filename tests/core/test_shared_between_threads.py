"""Threads that share a game or a batch take turns."""

import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import numpy as np
import pytest

import planets_env as pe


@pytest.fixture
def in_two_threads():
    def run(work):
        with ThreadPoolExecutor(2) as pool:
            for future in [pool.submit(work) for _ in range(2)]:
                future.result()

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    yield run
    sys.setswitchinterval(interval)


def test_a_shared_game_always_replays_from_its_record(in_two_threads):
    game = pe.Game("mission_planets", players=4, points_to_win=100)

    def play():
        for turn in range(4000):
            legal = game.legal_actions()
            with suppress(pe.IllegalAction):
                game.step(legal[turn % len(legal)] if legal else 0)
            if turn % 1000 == 0:
                game.record()

    in_two_threads(play)
    assert game.record().replay().to_json() == game.to_json()


def test_a_shared_batch_steps_whole(in_two_threads):
    shared, alone = (pe.Batch("space_pirates", 500, on_illegal="forfeit") for _ in range(2))
    actions = np.zeros(500, int)
    in_two_threads(lambda: [shared.step(actions) for _ in range(100)])
    for _ in range(200):
        alone.step(actions)
    assert np.array_equal(shared.episodes, alone.episodes)
    assert np.array_equal(shared.states(), alone.states())


def test_a_move_that_is_still_unfolding_cannot_be_overtaken():
    for seed in range(20):
        game = pe.Game("space_pirates", seed)
        for _ in range(2):
            game.step(game.legal_actions()[0])
        if len(list(game.clone().unfold(game.legal_actions()[0]))) > 1:
            break
    next(moves := game.unfold(game.legal_actions()[0]))
    game.step(game.legal_actions()[0])
    with pytest.raises(pe.IllegalAction, match="still unfolding"):
        next(moves)
