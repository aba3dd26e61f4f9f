"""Copying, sampling and rerolling a batch's games agrees with `Game` and `View`."""

from collections import Counter

import numpy as np
import pytest
from interface_tools import NAMES, short

import planets_env as pe

SHOWN = ("observations", "masks", "to_act", "history", "history_lengths", "history_overflow")


def played(name, size=40, steps=25, **settings):
    batch = pe.Batch(name, size, seed=3, **{"players": [2, 4], **short(name), **settings})
    for _ in range(steps):
        batch.step(batch.random_actions())
    return batch


def snapshot(batch):
    return [batch.game(slot).to_json() for slot in range(len(batch))], [
        getattr(batch, name).tolist() for name in SHOWN
    ]


def assert_plays_as(batch, games, steps=10):
    for _ in range(steps):
        for slot, game in enumerate(games):
            assert np.array_equal(batch.game(slot).state_bytes, game.state_bytes)
            assert batch.scores[slot, : game.players].tolist() == list(game.scores)
            assert batch.to_act[slot] == game.to_act
            if not game.done:
                observation, mask = game.observe(game.to_act)
                assert np.array_equal(batch.observations[slot], observation)
                assert np.array_equal(batch.masks[slot], mask)
        actions = batch.random_actions()
        batch.step(actions)
        for game, action in zip(games, actions, strict=True):
            if not game.done:
                game.step(action)


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("name", NAMES)
def test_each_operation_agrees_with_a_single_game(name, threads):
    batch, seeds = played(name, threads=threads), np.arange(70) * 977
    slots = np.arange(70) * 7 % len(batch)
    before = snapshot(batch)
    views = [batch.game(slot).view(batch.to_act[slot]) for slot in slots]

    assert_plays_as(batch.take(slots, auto_reset=False), [batch.game(s) for s in slots], 3)
    for samples in (
        batch.sample(seeds, slots, auto_reset=False),
        batch.views().sample(seeds, slots),
    ):
        assert_plays_as(samples, [v.sample(s) for v, s in zip(views, seeds, strict=True)], 3)

    samples.copy_from(batch, slots)
    samples.reroll(seeds)
    games = [batch.game(slot) for slot in slots]
    for game, seed in zip(games, seeds, strict=True):
        game.reroll(seed)
    assert_plays_as(samples, games, 3)
    assert snapshot(batch) == before


@pytest.mark.parametrize("history", [0, 9])
def test_a_whole_copy_goes_on_as_the_original_through_restarts(history):
    batch = played("space_pirates", max_rounds=9, reward="points", history=history)
    copy = batch.take(range(len(batch)))
    for _ in range(30):
        assert snapshot(copy)[1] == snapshot(batch)[1]
        batch.step(batch.random_actions()), copy.step(copy.random_actions())
        assert np.array_equal(copy.rewards, batch.rewards)
    assert batch.episodes.min() > 1


def test_copies_within_a_batch_read_before_they_write():
    batch = played("space_pirates", 6, players=2)
    games = snapshot(batch)[0]
    batch.copy_from(batch, [0, 1, 2], to=[1, 2, 0])
    assert snapshot(batch)[0] == [games[slot] for slot in (2, 0, 1, 3, 4, 5)]


@pytest.mark.parametrize("name", NAMES)
def test_without_auto_reset_a_game_ends_once_and_stays(name):
    batch = played(name, 20, steps=0, auto_reset=False, max_rounds=30)
    endings, paid = np.zeros(20, int), np.zeros_like(batch.rewards)
    while not batch.done.all():
        batch.step(np.where(batch.done, -5, batch.random_actions()))
        endings += (ended := batch.terminated | batch.truncated)
        paid += batch.rewards
        assert np.array_equal(batch.final_states(1), batch.states(1) * ended[:, None])
    assert (endings == 1).all() and not batch.masks.any() and not batch.observations.any()
    for slot in range(20):
        game = batch.game(slot)
        assert game.done and paid[slot, : game.players] == pytest.approx(game.rewards)
        assert np.array_equal(batch.states(1)[slot], game.full_state(1))
    for refused in (batch.views, lambda: batch.sample(range(20))):
        with pytest.raises(pe.InvalidInput, match="Game 0 of the batch is over"):
            refused()
    with pytest.raises(pe.InvalidInput, match="auto_reset cannot take it"):
        played(name, 20, steps=0, max_rounds=30).copy_from(batch)


@pytest.mark.parametrize("name", ["space_pirates", "mission_planets"])
def test_a_reroll_keeps_all_that_is_known_and_draws_the_rest_evenly(name):
    batch = played(name, 1, steps=40 if name == "mission_planets" else 2, players=3)
    game, copies = batch.game(0), batch.take([0] * 600)
    copies.reroll(range(600))
    tops = Counter()
    for twin in map(copies.game, range(600)):
        truth = twin.spectate()
        assert truth.hands == game.spectate().hands
        pile = list(truth.deck if name == "mission_planets" else truth.treasures.values())
        tops[pile[0]] += 1
    assert [twin.view(seat) for seat in range(3)] == [game.view(seat) for seat in range(3)]
    if name == "mission_planets":
        pile = [card for at, card in enumerate(pile) if not twin._state.deck_seen_by[at]]
    for kind, count in Counter(pile).items():
        assert tops[kind] / 600 == pytest.approx(count / len(pile), abs=0.07)


@pytest.mark.parametrize("name", NAMES)
def test_samples_owe_nothing_to_hidden_cards_or_future_dice(name):
    batch = played(name, history=16)
    seeds = np.arange(len(batch))
    twin = batch.sample(seeds + 1000)  # Other secrets, other dice and another batch seed.
    assert not np.array_equal(twin.states(), batch.states())
    for part in ("states", "journals"):
        assert np.array_equal(getattr(twin.views(), part), getattr(batch.views(), part))
    for draw in (lambda b: b.sample(seeds), lambda b: b.views().sample(seeds)):
        ours, theirs = draw(batch), draw(twin)
        assert (ours.seed, ours.episodes.tolist()) == (theirs.seed, theirs.episodes.tolist())
        assert np.array_equal(ours.random_actions(), theirs.random_actions())
        assert snapshot(ours) == snapshot(theirs)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda b: b.take([]), "at least one game"),
        (lambda b: b.take([0, 4]), "slots must lie from 0 to 3"),
        (lambda b: b.take([True, False]), "whole numbers"),
        (lambda b: b.take([0], auto_reset="no"), "true or false"),
        (lambda b: b.sample([1, 2]), r"seeds must have the shape \(4,\)"),
        (lambda b: b.sample([1], [-1]), "slots must lie"),
        (lambda b: b.views().sample([1], [4]), "rows must lie"),
        (lambda b: b.reroll([1, 2, 3, -4]), "seeds must lie"),
        (lambda b: b.reroll([1.0] * 4), "whole numbers"),
        (lambda b: b.copy_from(b.game(0)), "takes a Batch"),
        (lambda b: b.copy_from(b, [0]), "1 games cannot fill 4 slots"),
        (lambda b: b.copy_from(b, [0, 0], [2, 2]), "a slot twice"),
        (lambda b: b.copy_from(b, [0, 0], [2, 1]), "other rules or players than slot 1"),
        (lambda b: b.copy_from(played("space_pirates", 4, 0)), "without history=4"),
        (lambda b: b.copy_from(played(NAMES[1], 4, 0, history=4)), "other rules"),
    ],
)
def test_bad_input_is_refused_and_changes_nothing(call, cause):
    batch = played("space_pirates", 4, 3, history=4)
    before = snapshot(batch)
    with pytest.raises(pe.InvalidInput, match=cause):
        call(batch)
    assert snapshot(batch) == before


def test_views_of_a_seat_that_is_not_to_act_cannot_be_sampled():
    game, over = pe.Game("space_pirates"), pe.Game("space_pirates")
    over.forfeit()
    for view in (game.view(1), over.view(0)):
        with pytest.raises(pe.InvalidInput, match="not to act"):
            pe.Views.of(view).sample([0])


def test_repeated_seeds_do_not_cancel():
    views = played("space_pirates", 2, 0).views()
    assert len({views.sample([seed, seed], [0, 0]).seed for seed in range(4)}) == 4
