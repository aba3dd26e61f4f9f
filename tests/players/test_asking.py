"""Every loop that asks agents treats them alike."""

import pickle

import pytest

import planets_env as pe
from planets_agents import AgentFailed, match, replay, write_dataset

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
