"""Every loop that asks agents treats them alike."""

import pickle

import numpy as np
import pytest

import planets_env as pe
from planets_agents import AgentFailed, match, replay, write_dataset
from planets_agents.bots import RandomBot
from planets_env.core.engine.state import MAX_EVENTS_A_MOVE
from planets_env.players.player import Player
from planets_env.players.timesteps import seen_in_batch, seen_in_games

GAME, RULES = "space_pirates", {"max_rounds": 20}


def step_through(env):
    env.reset(seed=0)
    for _ in range(3):
        env.step(env.action_masks().argmax(axis=-1))


LOOPS = {
    "match": lambda agent, _: match(GAME, [agent, "random"], 2, **RULES),
    "dataset": lambda agent, at: write_dataset(at / "a.npz", GAME, [agent, "random"], 2, **RULES),
    "replay": lambda agent, _: replay.play_game(GAME, [agent, "random"], **RULES),
    "gym": lambda agent, _: step_through(pe.gym_env(GAME, agent, **RULES)),
    "vector": lambda agent, _: step_through(pe.vector_env(GAME, 2, agent, **RULES)),
}


@pytest.fixture(params=LOOPS)
def play(request, tmp_path):
    return lambda agent: LOOPS[request.param](agent, tmp_path)


def test_an_agent_is_bound_and_reset_and_hears_events(play):
    heard = []

    class Listener:
        def bind(self, ruleset):
            self.ruleset = ruleset

        def reset(self, seat, seed):
            self.seat = seat

        def act(self, view):
            assert (self.ruleset.id, self.seat) == (view.ruleset.id, view.seat)
            heard.extend(view.events)
            return view.legal_actions()[0]

    play(Listener)
    assert heard


@pytest.mark.parametrize(
    ("act", "cause", "kind"),
    [
        (lambda view: 1 / 0, "ZeroDivisionError", AgentFailed),
        (lambda view: view.action_mask.argmin(), "not legal now", pe.IllegalAction),
    ],
)
def test_a_failure_names_the_agent_and_keeps_the_game(play, act, cause, kind):
    with pytest.raises(AgentFailed, match=f"'Broken' failed in seat .*{cause}") as caught:
        play(type("Broken", (), {"act": staticmethod(act)}))
    failure = pickle.loads(pickle.dumps(caught.value))
    assert isinstance(failure, kind)
    assert failure.record.replay().to_act == failure.record.notes["seat"]


def test_an_agent_that_cannot_be_made_is_refused(play):
    with pytest.raises(pe.InvalidInput, match="cannot be made: ZeroDivisionError"):
        play(lambda: 1 / 0)


def test_each_seat_of_a_mixed_batch_is_bound_to_its_own_player_count():
    counts = set()

    class Counting:
        def bind(self, ruleset):
            self.players = ruleset.players

        def act(self, view):
            counts.add((self.players, view.ruleset.players))
            return view.legal_actions()[0]

    step_through(pe.vector_env(GAME, 3, Counting, players=[2, 3, 4]))
    assert counts == {(2, 2), (3, 3), (4, 4)}


@pytest.mark.parametrize("methods", [["act"], ["act", "act_batch"]])
def test_an_agent_can_refuse_any_count_of_a_mixed_batch(methods):
    def bind(self, ruleset):
        if ruleset.players == 3:
            raise pe.InvalidInput("Three is a crowd.")

    picky = type("Picky", (), {"bind": bind, **dict.fromkeys(methods, print)})
    with pytest.raises(pe.InvalidInput, match="crowd"):
        pe.vector_env(GAME, 3, picky, players=[2, 3, 4])


def test_an_agent_sees_the_same_views_whichever_way_it_is_asked(play):
    seen = {"act": [], "act_views": []}

    class Single:
        def act(self, view, way="act"):
            seen[way].append((view.text(), view.missed_events))
            return view.legal_actions()[0]

    class Batched(Single):
        def act(self, view):
            return self.act_views(pe.Views.of(view), None)[0]

        def act_views(self, views, seeds):
            backwards = views.take(range(len(views))[::-1])
            return [Single.act(self, view, "act_views") for view in backwards][::-1]

    play(Single)
    play(Batched)
    assert sorted(seen["act"]) == sorted(seen["act_views"])
    assert any("Since you last chose" in text for text, _ in seen["act"])


def test_a_subclass_that_changes_only_act_is_asked_that_way(play):
    asked = []

    class Mine(RandomBot):
        def act(self, view):
            asked.append(view)
            return super().act(view)

    play(Mine)
    assert asked


@pytest.mark.parametrize("name", ["random", "greedy", "search", "baseline-v1", "expert"])
def test_our_agents_need_no_games_in_python(name):
    assert not Player(name).reads_events


def test_a_recurrent_agents_history_ends_where_a_views_does():
    rules = {"players": 6, "max_events": MAX_EVENTS_A_MOVE}
    batch, rows = pe.Batch("mission_planets", 1, history=200, **rules), 150
    game, overflowed = pe.Game("mission_planets", 0, **rules), False
    for _ in range(300):
        ours, theirs = seen_in_batch(batch, np.arange(1), rows), seen_in_games([game], rows)
        assert all(map(np.array_equal, ours, theirs))
        overflowed |= ours[-1][0]
        batch.step(actions := batch.random_actions())
        game.step(actions[0])
    assert overflowed


def test_envs_that_are_given_one_instance_do_not_share_its_memory():
    class Remembering:
        def reset(self, seat, seed):
            self.seat = seat

        def act(self, view):
            assert self.seat == view.seat
            return view.legal_actions()[0]

    agent = Remembering()
    envs = [pe.gym_env(GAME, agent, **RULES) for _ in range(4)]
    for seed, env in enumerate(envs):
        env.reset(seed=seed)
    assert len({env.seat for env in envs}) == 2
    for env in envs * 3:
        env.step(env.action_masks().argmax())
