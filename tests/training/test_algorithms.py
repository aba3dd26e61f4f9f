"""The contracts of Stable-Baselines3 and of a run, which hold alike for every algorithm."""

import csv
import signal

import numpy as np
import pytest
import torch
from sb3_contrib.common.maskable.callbacks import MaskableEvalCallback
from stable_baselines3.common import callbacks as sb3
from stable_baselines3.common.logger import configure
from stable_baselines3.common.vec_env import VecMonitor
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from training_tools import LEAGUE, NARROW, ROLLOUT, column, flat, tiny, weights

import planets_env as pe
from planets_agents import match
from planets_training import SelfPlayAlgorithm, as_agent, load_run, self_play_env, train, vec_env
from planets_training.run.config import find_algorithm

pytestmark = [
    pytest.mark.usefixtures("quick_curves"),
    pytest.mark.filterwarnings("ignore:Training and eval env"),
    pytest.mark.parametrize("algorithm", NARROW),
]
GAME, SHORT = "space_pirates", {"max_rounds": 3}
USUAL_LOCALS = {
    "actions", "action_masks", "dones", "env", "infos", "log_probs", "n_steps", "new_obs",
    "obs_tensor", "rewards", "rollout_buffer", "self", "total_timesteps", "values",
}  # fmt: skip


def small(algorithm, env=None, **settings):
    kind, env = find_algorithm(algorithm), env or self_play_env(GAME, 8, **SHORT)
    policy, options = kind.choose_policy(tiny(algorithm=algorithm).network, pe.ruleset(GAME))
    settings = {"n_steps": 8, "batch_size": 32, **NARROW[algorithm].get("learner", {}), **settings}
    return kind(policy, env, policy_kwargs=options, seed=0, device="cpu", **settings)


def judge(**options):
    env = VecMonitor(vec_env(GAME, 2, "random", **SHORT))
    return MaskableEvalCallback(env, eval_freq=8, n_eval_episodes=2, verbose=0, **options)


def predictions(predictor):
    env = vec_env(GAME, 16, "random", seed=0)
    seen, masks = env.reset(), env.action_masks()
    actions, _ = predictor.predict(seen, deterministic=True, action_masks=masks)
    assert masks[np.arange(16), actions].all()
    return actions.tolist(), env.learner_batch.views()


def test_it_is_a_sibling_on_the_neutral_base(algorithm):
    assert find_algorithm(algorithm).__bases__ == (SelfPlayAlgorithm,)


def test_the_model_its_policy_and_their_saved_copies_predict_what_the_agent_prefers(
    algorithm, tmp_path
):
    model = small(algorithm, learning_rate=0.02).learn(2 * ROLLOUT)
    model.save(tmp_path / "model")
    model.policy.save(tmp_path / "policy")
    loaded, alone = (
        type(model).load(tmp_path / "model"),
        type(model.policy).load(tmp_path / "policy"),
    )
    actions, views = predictions(model)
    assert predictions(loaded)[0] == predictions(alone)[0] == actions
    for agent in (as_agent(model), as_agent(loaded)):
        for action, view in zip(actions, views, strict=True):
            shares = agent.preferences(view)
            assert shares[action] == pytest.approx(max(shares.values()), abs=1e-6)


def test_a_loaded_model_has_all_that_was_learned_and_goes_on(algorithm, tmp_path):
    model = small(algorithm).learn(ROLLOUT)
    model.save(tmp_path / "model")
    loaded = type(model).load(tmp_path / "model", self_play_env(GAME, 4), n_epochs=2)
    for name, part in model.parts(model.shared_state).items():
        twin = loaded.parts((name,))[name]
        if isinstance(part, torch.nn.Module):
            assert torch.equal(flat(twin), flat(part))
        elif isinstance(part, torch.optim.Optimizer):
            torch.testing.assert_close(twin.state_dict()["state"], part.state_dict()["state"])
        else:
            assert twin == part
    assert loaded.learn(32, reset_num_timesteps=False).num_timesteps == ROLLOUT + 32
    assert loaded.settings.n_epochs == 2
    assert not torch.equal(flat(loaded.policy), flat(model.policy))
    with pytest.raises(pe.InvalidInput, match="Did you mean 'n_epochs'"):
        type(model).load(tmp_path / "model", n_epoch=2)
    with pytest.raises(pe.InvalidInput, match="has no env"):
        type(model).load(tmp_path / "model").learn(1)


def test_set_env_switches_to_other_games(algorithm):
    model = small(algorithm, self_play_env(GAME, 8, players=3)).learn(ROLLOUT)
    model.set_env(env := self_play_env(GAME, 8, board="small", **SHORT))
    model.learn(2 * ROLLOUT, reset_num_timesteps=False)
    assert model.ruleset is env.ruleset and env.batch.episodes.sum() > 0
    for unfit in (vec_env(GAME, 8, "random"), VecMonitor(env)):
        with pytest.raises(pe.InvalidInput, match="needs a self_play_env"):
            model.set_env(unfit)
        with pytest.raises(pe.InvalidInput, match="needs a self_play_env"):
            small(algorithm, unfit)
    assert model.env is env


def test_a_schedule_ends_at_zero_and_never_passes_it(algorithm):
    rates, env = [], self_play_env(GAME, 8, "random")
    model = small(algorithm, env, learning_rate=lambda left: left / 100, final_learning_rate=None)
    model.policy.optimizer.register_step_pre_hook(
        lambda x, *_: rates.append(x.param_groups[0]["lr"])
    )
    model.learn(4 * ROLLOUT)
    assert rates == sorted(rates, reverse=True)
    assert rates[0] > 0.005 and rates[-1] == 0


def test_each_setting_changes_the_weights_or_is_refused(algorithm):
    def learned(**settings):
        model = small(algorithm, self_play_env(GAME, 16, **SHORT), **{"n_epochs": 2, **settings})
        model.learn(6 * ROLLOUT)
        agent = as_agent(model)
        return b"".join(x.tobytes() for x in agent.tensors.values())

    usual, changes = learned(), {"target_kl": 1e-12, "clip_range": 1e-4, "max_grad_norm": 1e-9}
    for name, value in small(algorithm).settings:
        if name == "optimizer":
            changes[name] = "adam" if value == "soap" else "soap"
        elif isinstance(value, bool):
            changes[name] = not value
        elif isinstance(value, int | tuple):
            changes[name] = 3 if isinstance(value, int) else (3,)
        elif name not in changes:
            changes[name] = 0.001 if name == "clip_range_vf" else 0.37
    for name, value in changes.items():
        if name in find_algorithm(algorithm).Settings.model_fields:
            assert learned(**{name: value}) != usual, name
        else:
            with pytest.raises(pe.InvalidInput, match=name):
                small(algorithm, **{name: value})


def test_callbacks_get_fresh_locals_and_change_nothing(algorithm):
    class Reader(sb3.BaseCallback):
        def _on_step(self):
            seen = self.locals
            assert seen.keys() >= USUAL_LOCALS
            assert np.array_equal(seen["obs_tensor"], self.model._last_obs)
            assert not latest or np.array_equal(self.model._last_obs, latest.pop())
            assert seen["action_masks"][np.arange(8), seen["actions"]].all()
            assert seen["values"].shape == seen["log_probs"].shape == seen["rewards"].shape == (8,)
            assert (seen["log_probs"] <= 0).all()
            assert ["episode" in info for info in seen["infos"]] == seen["dones"].tolist()
            assert self.num_timesteps == 8 * self.n_calls
            latest.append(seen["new_obs"])
            return True

    latest = []
    watched = small(algorithm).learn(2 * ROLLOUT, sb3.CallbackList([reader := Reader()]))
    assert reader.n_calls == 16
    assert torch.equal(flat(watched.policy), flat(small(algorithm).learn(2 * ROLLOUT).policy))


def test_stock_callbacks_and_the_logger_work(algorithm, tmp_path):
    model, evaluation = small(algorithm), judge(best_model_save_path=str(tmp_path))
    model.set_logger(configure(str(tmp_path), ["csv"]))
    saving = sb3.EveryNTimesteps(ROLLOUT, sb3.CheckpointCallback(1, str(tmp_path)))
    stock = [evaluation, saving, sb3.LogEveryNTimesteps(40), sb3.StopTrainingOnMaxEpisodes(4)]
    model.learn(10_000, sb3.CallbackList(stock))
    assert ROLLOUT < model.num_timesteps < 1000
    assert np.isfinite(evaluation.last_mean_reward)
    for file in ("best_model", f"rl_model_{ROLLOUT}_steps"):
        assert type(model).load(tmp_path / file).num_timesteps >= ROLLOUT
    with (tmp_path / "progress.csv").open() as file:
        names = csv.DictReader(file).fieldnames
    assert {"rollout/ep_len_mean", "time/fps", "train/loss", "eval/mean_reward"} <= set(names)


def test_it_goes_on_after_an_error_in_the_middle_of_a_rollout(algorithm):
    model = small(algorithm)
    with pytest.raises(ZeroDivisionError):
        model.learn(ROLLOUT, lambda seen, _: 1 / (5 - seen["n_steps"]))
    assert model.learn(ROLLOUT, reset_num_timesteps=False).num_timesteps == 48 + ROLLOUT


def test_a_run_logs_evaluates_and_resumes_exactly_after_ctrl_c(algorithm, tmp_path):
    def press_ctrl_c(seen, _):
        if seen["self"].num_timesteps > 2 * ROLLOUT and seen["n_steps"] == 3:
            signal.raise_signal(signal.SIGINT)
        return True

    rules, whole, broken = {"players": [2, 3]}, tmp_path / "whole", tmp_path / "broken"
    config = tiny(rollouts=6, algorithm=algorithm, league=LEAGUE, rules=rules)
    assert len(train(config, whole, callbacks=[judge()]).curve) == 3
    assert any(column(whole / "progress.csv", "eval/mean_reward"))
    assert EventAccumulator(str(whole / "tensorboard")).Reload().Scalars("eval/mean_reward")

    with pytest.raises(KeyboardInterrupt):
        train(config, broken, callbacks=[sb3.ConvertCallback(press_ctrl_c)])
    assert 2 * ROLLOUT < int(column(broken / "progress.csv", "steps")[-1]) < config.steps
    train(config, broken, resume=True)
    assert weights(broken) == weights(whole)
    assert match(GAME, [broken, load_run(broken)], games=2, **SHORT).games == 2


def test_the_rollout_follows_a_changed_setting_and_refuses_a_schedule_for_it(algorithm):
    model = small(algorithm).learn(ROLLOUT)
    model.n_steps, before = 16, model.num_timesteps
    assert model.learn(1, reset_num_timesteps=False).num_timesteps == before + 2 * ROLLOUT
    with pytest.raises(pe.InvalidInput, match="n_steps takes no schedule"):
        small(algorithm, n_steps=lambda left: 8)


def test_a_network_that_would_not_be_saved_is_refused(algorithm, monkeypatch):
    monkeypatch.setattr(find_algorithm(algorithm), "shared_state", ("policy.optimizer",))
    with pytest.raises(pe.InvalidInput, match="add 'policy' to its shared_state"):
        small(algorithm)
