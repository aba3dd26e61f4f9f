"""The learner that bargains: when it runs, what it learns from, and that it can be resumed."""

import signal

import numpy as np
import pytest
import torch
from stable_baselines3.common.callbacks import BaseCallback
from training_tools import command, flat, weights

import planets_env as pe
from planets_agents import load_policy, make_agent
from planets_agents.knowledge.trader import Notes
from planets_agents.policies import Bargainer
from planets_training import SelfPlayBargaining, as_agent, make_config, self_play_env, train
from planets_training.run.folder import read_manifest
from planets_training.selfplay.trade_rollout import NOBODY, TradeStep, trade_examples

pytestmark = pytest.mark.usefixtures("quick_curves")
GAME, ROLLOUT = "mission_planets-v1", 7 * 96
TINY = {
    "num_envs": 7,
    "learner": {"n_steps": 96, "batch_size": 32, "learning_rate": 1e-4},
    "warm_start": {"agent": "baseline-v1"},
    "curriculum": {"share": 0},
    "evaluation": {"opponents": [], "final_opponents": []},
    "rules": {"max_rounds": 3},
}


def model(**settings):
    env = self_play_env(GAME, 8, players=[3, 4], seed=0)
    made = SelfPlayBargaining("TraderNetwork", env, n_steps=128, seed=0, **settings)
    made.policy.take_weights(make_agent("baseline-v1", env.ruleset))
    return made


def test_it_is_the_default_only_where_seats_haggle():
    config = make_config(GAME)
    assert config.algorithm == "bargaining" and config.league.opponents == ()
    assert {ruleset.players for ruleset in config.rulesets} == {2, 3, 4, 5, 6}
    assert make_config(GAME, rules={"max_offers": 0}).algorithm == "afterstate"
    assert make_config("mission_planets").algorithm == "afterstate"
    with pytest.raises(pe.InvalidInput, match="no bargaining to learn"):
        make_config("mission_planets", algorithm="bargaining")
    with pytest.raises(pe.InvalidInput, match="allow no trade"):
        make_config(GAME, algorithm="bargaining", rules={"max_offers": 0})


def step(seat, *, asks=False, partners=(), accepted=False, closes=NOBODY, gains=None, ends=False):
    """One decision in one game, in seat 0's turn. Inputs hold the seat and the partner, or 9."""
    notes = Notes.blank(1)
    notes.asks[0], notes.stakes[0], notes.estimates[0] = asks, 0.5, 0.01
    notes.partners[0, list(partners)] = True
    notes.situations[0], notes.deals[0] = 10 * seat + 9, 10 * seat + np.arange(6)[:, None]
    columns = True, seat, 0, accepted, closes, np.pad(gains or [0.0] * 3, (0, 3)), ends
    return TradeStep(np.array([0]), notes, *(np.array([each]) for each in columns))


def labelled(examples):
    pairs = zip(examples.inputs[:, 0].int().tolist(), examples.targets.tolist(), strict=True)
    return [(inputs, round(target, 3)) for inputs, target in pairs][::-1]


def test_answers_and_the_gains_of_the_rest_of_the_turn_are_credited_to_the_terms():
    steps = [
        step(0, asks=True, partners=[1, 2]),
        step(1, asks=True, partners=[0], accepted=True),
        step(2, asks=True, partners=[0]),
        step(0, partners=[2], closes=2, gains=[0.05, -0.08, 0.03]),
        step(0, asks=True, partners=[1]),
        step(1, asks=True, partners=[0], accepted=True),
        step(2, asks=True),
        step(0, partners=[1], closes=1, gains=[0.02, 0.04, -0.06]),
        step(0, ends=True),
        step(1, asks=True, partners=[2]),  # The rollout ends within this turn.
    ]
    consents, corrections = map(labelled, trade_examples(steps))
    assert consents == [(2, 0), (1, 1), (10, 0), (20, 1), (1, 1), (10, 1)]
    first_offer = [(19, -0.08), (20, -0.08), (2, 0.12)]
    assert corrections == [*first_offer, (1, 0.02), (10, 0.06), (29, -0.12), (1, 0.02)]


def test_it_learns_who_agrees_and_a_saved_model_goes_on(tmp_path):
    learner = model(learning_rate=1e-5, trader_learning_rate=1e-2).learn(14 * 8 * 128)
    assert learner.logger.name_to_value["train/consent_loss"] < 0.6  # It begins at log 2.
    learner.save(tmp_path / "model")
    loaded = SelfPlayBargaining.load(tmp_path / "model", self_play_env(GAME, 4, players=3))
    assert torch.equal(flat(loaded.policy), flat(learner.policy))
    assert not torch.equal(flat(loaded.learn(1).policy.trader), flat(learner.policy.trader))
    as_agent(learner).save(tmp_path / "policy.safetensors")
    assert isinstance(load_policy(tmp_path / "policy.safetensors"), Bargainer)


def test_its_own_settings_change_the_weights_and_a_callback_does_not():
    class Watching(BaseCallback):
        def _on_step(self):
            assert self.locals["values"].shape == (8,)
            return True

    def learned(callback=None, **settings):
        return flat(model(**settings).learn(2 * 8 * 128, callback).policy)

    usual = learned()
    assert torch.equal(learned(Watching()), usual)
    for name in ("league_share", "trader_learning_rate", "final_trader_learning_rate"):
        assert not torch.equal(learned(**{name: 0.01}), usual), name


@pytest.mark.parametrize("league", [{}, {"opponents": ["baseline-v2"], "opponent_share": 0.2}])
def test_a_resumed_run_ends_with_the_same_weights(league, tmp_path):
    class Stopping(BaseCallback):
        def _on_step(self):
            if self.n_calls == 150:
                signal.raise_signal(signal.SIGINT)
            return True

    config = make_config(GAME, TINY, steps=4 * ROLLOUT, league=league)
    train(config, tmp_path / "whole")
    with pytest.raises(KeyboardInterrupt):
        train(config, tmp_path / "parts", callbacks=[Stopping()])
    train(config, tmp_path / "parts", resume=True)
    assert weights(tmp_path / "parts") == weights(tmp_path / "whole")


def test_exploit_bargains_at_any_number_of_seats(tmp_path, capsys):
    brief = "--steps 1 --set evaluation.games=3 --set evaluation.final_games=3"
    words = f"exploit greedy-v1 --game {GAME} --rule players=3 --rule max_rounds=1 {brief}"
    assert command(capsys, *words.split(), "--out", tmp_path)[0] == 0
    config = read_manifest(tmp_path).config
    assert (config.algorithm, config.warm_start.agent) == ("bargaining", "baseline-v2")
    assert [ruleset.players for ruleset in config.rulesets] == [3]


def test_the_update_of_the_values_leaves_the_trader_alone():
    learner = model(trader_learning_rate=0)
    before = flat(learner.policy.trader).clone()
    assert torch.equal(flat(learner.learn(3 * 8 * 128).policy.trader), before)


def test_a_league_of_stances_is_refused_where_it_has_no_seat():
    env = self_play_env(GAME, 2, ["random"], opponent_share=1)
    with pytest.raises(pe.InvalidInput, match="league_share would have no effect"):
        SelfPlayBargaining("TraderNetwork", env, league_share=0.9)
