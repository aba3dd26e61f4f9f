import numpy as np
import pytest
import torch
from sb3_contrib import MaskablePPO
from training_tools import midgame

import planets_env as pe
from planets_training import LeanMlpPolicy, LeanRolloutBuffer, vec_env
from planets_training.lean import LegalDistribution


def test_the_lean_policy_computes_what_the_stock_one_does():
    batch, env = midgame("mission_planets"), vec_env("mission_planets", 2)
    observations = torch.tensor(batch.ruleset.observation.scaled(batch.observations))
    actions, masks = torch.tensor(batch.random_actions()), torch.tensor(batch.masks).float()
    results = []
    for kind in ("MlpPolicy", LeanMlpPolicy):
        policy = MaskablePPO(kind, env, seed=0).policy
        policy.action_net.weight.data *= 300
        values, log_probs, entropies = policy.evaluate_actions(observations, actions, masks)
        (values.sum() + log_probs.sum() + entropies.sum()).backward()
        best = policy(observations, True, batch.masks.astype(bool))[0]
        results.append([values, log_probs, entropies, best, *(p.grad for p in policy.parameters())])
    torch.testing.assert_close(*results, atol=1e-4, rtol=1e-4)


def test_samples_follow_the_scores():
    torch.manual_seed(0)
    size, shares = 20_000, torch.tensor([0.6, 0.3, 0.1])
    rows, actions = torch.arange(size).repeat_interleave(3), torch.tensor([0, 4, 9]).repeat(size)
    drawn = LegalDistribution(shares.log().repeat(size) + 500, rows, actions, size).get_actions()
    assert (drawn.bincount()[[0, 4, 9]] / size).tolist() == pytest.approx(
        shares.tolist(), abs=0.015
    )


def test_the_lean_buffer_gives_every_step_once_and_no_minibatch_of_one():
    env = vec_env("space_pirates", 3)
    model = MaskablePPO(
        LeanMlpPolicy, env, n_steps=11, learning_rate=0.0, rollout_buffer_class=LeanRolloutBuffer
    ).learn(66)
    parts = list(model.rollout_buffer.get(8))
    assert sorted(len(part.actions) for part in parts) == [8, 8, 8, 9]
    returns = np.concatenate([part.returns for part in parts])
    assert sorted(returns) == sorted(model.rollout_buffer.returns.ravel())
    for part in parts:
        values, log_probs, _ = model.policy.evaluate_actions(
            part.observations, part.actions.flatten(), part.action_masks
        )
        torch.testing.assert_close(
            (values.flatten(), log_probs), (part.old_values, part.old_log_prob)
        )


def test_a_mask_with_no_legal_action_is_refused():
    env = vec_env("space_pirates", 2)
    observations = env.reset()
    with pytest.raises(pe.InvalidInput, match="no legal action"):
        MaskablePPO(LeanMlpPolicy, env).predict(observations, action_masks=0 * env.action_masks())
