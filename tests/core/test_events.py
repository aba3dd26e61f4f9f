"""Events: every kind is told, each secret only to its witnesses, and forced moves are included."""

from functools import cache

import pytest
from interface_tools import NAMES, finished, random_games

import planets_env as pe
from planets_env.players.player import Player

# The kinds that hold a secret, its name, and whether the opponent sees it as well as the seat.
SECRETS = {
    "find": ("treasure", False),
    "steal": ("treasure", True),
    "draw": ("card", False),
    "pay": ("card", True),
    "seize": ("card", True),
    "discard_unseen": ("card", False),
}


@cache
def records(name):
    games = (pe.Game(name, seed, players=2 + seed % 3, max_rounds=60) for seed in range(6))
    return [finished(game, game.seed).record() for game in games]


@cache
def all_events(name):
    return [event for record in records(name) for event in story(record)]


def story(record):
    return [*record.start().events, *(event for move in record.moves() for event in move.events)]


@pytest.mark.parametrize("name", NAMES[1:])
def test_every_kind_of_event_happens_with_its_details(name):
    ruleset = pe.ruleset(name)
    forms = ruleset.spec.event_forms(ruleset.worlds[0])
    declared = {(kind.label, *(d.name for d in form.details)) for kind, form in forms.items()}
    assert {(event.kind, *event.details) for event in all_events(name)} == declared
    assert set(forms) == set(type(next(iter(forms))))


@pytest.mark.parametrize("name", NAMES)
def test_secrets_have_the_witnesses_that_the_rules_give_them(name):
    for event in all_events(name):
        if event.kind not in SECRETS:
            assert (event.secret, event.witnesses) == ({}, ())
            continue
        key, shared = SECRETS[event.kind]
        witnesses = {event.seat, event.details["opponent"]} if shared else {event.seat}
        assert (list(event.secret), set(event.witnesses)) == ([key], witnesses)
        for seat in range(4):
            seen = event.seen_by(seat)
            assert (seen.secret, seen.details) == (
                event.secret if seat in witnesses else {},
                event.details,
            )
        assert event.seen_by(None) == event


@pytest.mark.parametrize("name", NAMES)
def test_a_seats_views_add_up_to_the_whole_story_as_it_saw_it(name):
    game = pe.Game(name, 1, players=3, max_rounds=12)
    told = [[] for _ in range(3)]

    def listen(seat):
        view = game.view(seat)
        told[seat] += [None] * view.missed_events + list(view.events)

    for _ in random_games(game):
        listen(game.to_act)
    whole = story(game.record())
    for seat in range(3):
        listen(seat)
        assert len(told[seat]) == len(whole)
        for heard, event in zip(told[seat], whole, strict=True):
            assert heard in (None, event.seen_by(seat))
        assert told[seat].count(None) < len(whole) / 2


@pytest.mark.parametrize("name", NAMES)
def test_a_step_reports_the_forced_moves_that_follow_it(name):
    record = records(name)[1]
    by_decision = [[] for _ in record.actions]
    for move in record.moves():
        by_decision[move.decision] += move.events
    game = record.start()
    for action, events in zip(record.actions, by_decision, strict=True):
        game.step(action)
        assert list(game.events) == events
    assert any(move.events for move in record.moves() if not move.chosen)


def test_a_vector_env_shows_events_to_an_opponent_added_later():
    class Listener:
        heard = 0

        def act(self, view):
            Listener.heard += len(view.events)
            return view.legal_actions()[0]

    env = pe.vector_env("space_pirates", 2, "random", max_rounds=4)
    env.reset(seed=0)
    env.learner_batch.add_player(Player(Listener, env.ruleset))
    for _ in range(20):
        env.step(env.action_masks().argmax(axis=1))
    assert Listener.heard > 0
