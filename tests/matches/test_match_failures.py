import pickle

import pytest
from match_agents import Dicey, Faulty, FaultyInBatches, Network, same_games

import planets_env as pe
from planets_agents import AgentFailed, match

GAME = "space_pirates"


@pytest.mark.parametrize(
    ("agent", "cause"),
    [
        (Faulty("raise"), r"ZeroDivisionError: out of luck \(.*match_agents.py, line \d+\)"),
        (Faulty("exit"), "SystemExit"),
        (Faulty("masked"), "is not legal now"),
        (Faulty("range"), "is outside 0 to"),
        (Faulty("none"), "not None"),
        (FaultyInBatches("raise"), "ZeroDivisionError: out of luck"),
        (FaultyInBatches("masked"), "is not legal now"),
        (FaultyInBatches("range"), "Action -1 is outside"),
    ],
)
def test_a_failure_names_the_agent_and_its_record_repeats_it(agent, cause):
    with pytest.raises(AgentFailed, match=f"'Faulty' failed in seat .*{cause}") as caught:
        match(GAME, ["greedy", agent], 20)
    failure = pickle.loads(pickle.dumps(caught.value))
    record, seat = failure.record, failure.record.notes["seat"]
    assert failure.agent == record.agents[seat] == "Faulty"

    again, game = Faulty(), record.start()
    again.reset(seat, record.notes["agent_seed"])
    for action in record.actions:
        if game.to_act == seat:
            assert game.action_names[again.act(game.view(seat))] == action
        game.step(action)
    with pytest.raises(ZeroDivisionError):
        again.act(game.view(seat))


def test_a_forfeit_loses_just_that_game_and_is_counted(tmp_path):
    def play(agent, **options):
        return match(GAME, ["greedy", agent, "greedy"], 18, on_error="forfeit", **options)

    result, faultless = play(Faulty()), play("random")
    lost = result.outcomes.forfeiter >= 0
    assert [agent.forfeits for agent in result.agents] == [0, lost.sum(), 0]
    assert 0 < lost.sum() < 18
    assert (result.outcomes.scores[~lost] == faultless.outcomes.scores[~lost]).all()
    shares = result.outcomes.by_agent(result.outcomes.shares()).reshape(-1, 3)
    assert (shares[lost] == [0.5, 0, 0.5]).all()
    assert "Forfeits" in str(result)
    assert "Forfeits" not in str(faultless)

    assert same_games(result, play(Faulty("none")))
    assert same_games(result, play(FaultyInBatches("masked")))
    assert same_games(result, play(FaultyInBatches("raise"), records=tmp_path))
    endings = [pe.Record.load(path).actions[-1] for path in sorted(tmp_path.iterdir())]
    assert [ending == "forfeit" for ending in endings] == lost.tolist()


def test_a_failing_reset_forfeits_its_own_seat():
    class Unready(Dicey):
        def reset(self, seat, seed):
            raise RuntimeError

    result = match(GAME, ["greedy", Unready], 4, on_error="forfeit")
    assert [(agent.win_rate, agent.forfeits) for agent in result.agents] == [(1, 0), (0, 4)]


def test_an_agent_that_manages_only_single_rows_has_failed():
    class Narrow(Network):
        def act_batch(self, observations, masks, seeds):
            return super().act_batch(observations, masks, seeds)[:1]

    with pytest.raises(AgentFailed, match="must have the shape"):
        match(GAME, ["greedy", Narrow], 10)


def test_ctrl_c_is_no_forfeit():
    class Interrupted:
        def act(self, view):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        match(GAME, ["greedy", Interrupted], 2, on_error="forfeit")
