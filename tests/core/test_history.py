"""A batch's history, and the limit on a view's events."""

import numpy as np
import pytest
from interface_tools import NAMES, random_games, short

import planets_env as pe
from planets_env.kit import episode_seeds


@pytest.mark.parametrize("rows", [5, 200])
@pytest.mark.parametrize("name", NAMES)
def test_a_history_is_what_the_seats_view_tells(name, rows):
    rules = {"players": 3, "max_rounds": 12, **short(name)}
    batch, plain = pe.Batch(name, 4, history=rows, **rules), pe.Batch(name, 4, **rules)
    games = [pe.Game(name, seed, **rules) for seed in episode_seeds(0, np.arange(4), 0)]
    overflows = 0
    for step in range(150):
        assert np.array_equal(batch.states(), plain.states()), "a history changes no game"
        if step % 40 == 39:
            batch.put(1, games[1])
        for slot, (game, view) in enumerate(zip(games, batch.views(), strict=True)):
            history, length, overflow = game.witnessed(game.to_act, rows)
            assert np.array_equal(batch.history[slot], history)
            assert (batch.history_lengths[slot], batch.history_overflow[slot]) == (length, overflow)
            events = game.view(game.to_act).events
            assert view.events == events[-rows:] and overflow == (len(events) > rows)
            kinds = [batch.ruleset.event_kinds[kind][0] for kind in history[:length, 0]]
            assert kinds == [event.kind for event in view.events]
            assert (history[:length, 5] >= 0).tolist() == [bool(e.secret) for e in view.events]
            overflows += overflow
        actions = batch.random_actions()
        batch.step(actions), plain.step(actions)
        for slot, game in enumerate(games):
            game.step(actions[slot])
            if game.done:
                (seed,) = episode_seeds(0, np.array([slot]), batch.episodes[slot])
                games[slot] = pe.Game(name, seed, **rules)
    assert (overflows > 0) == (rows == 5)


def test_max_events_limits_a_view_and_changes_no_game():
    full, brief = (pe.Game("space_pirates", 1, players=4, **r) for r in ({}, {"max_events": 16}))
    most = 0
    for _ in random_games(full):
        if full.history:
            brief.step(full.history[-1])
        whole, cut = full.view(0), pe.Game.from_json(brief.to_json()).view(0)
        assert cut == brief.view(0) and cut.sample(1).view(0) == cut
        assert cut.events == whole.events[-16:] and whole.missed_events == 0
        assert cut.missed_events == len(whole.events) - len(cut.events)
        most = max(most, len(whole.events))
    assert most > 128
    assert "max_events" not in full.ruleset.rules and brief.ruleset.rules["max_events"] == 16
