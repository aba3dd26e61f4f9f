import numpy as np
import pytest
import torch
from corpus import midgame
from gymnasium.spaces import Box, Dict, Discrete, MultiDiscrete
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.buffers import MaskableRolloutBuffer
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor, CombinedExtractor

import planets_env as pe
from planets_training import LeanMlpPolicy, LeanRolloutBuffer, ScorerPolicy, vec_env
from planets_training.networks.lean import LegalDistribution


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
    assert [len(part.actions) for part in model.rollout_buffer.get(20)] == [20, 13]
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


class Dense(BaseFeaturesExtractor):
    def __init__(self, space):
        super().__init__(space, 3)
        self.layer = torch.nn.Linear(space.shape[0], 3)

    def forward(self, observations):
        return self.layer(observations)


FLAT, ACTIONS = Box(0, 1, (6,)), Discrete(5)
MASKS = np.array([[1, 0, 1, 0, 0], [0, 1, 1, 1, 0], [0, 0, 0, 0, 1]], bool)


def built(kind, space=FLAT, actions=ACTIONS, **settings):
    torch.manual_seed(0)
    return kind(space, actions, lambda _: 0.1, ortho_init=False, **settings)


@pytest.mark.parametrize(
    ("space", "settings"),
    [
        (FLAT, {}),
        (FLAT, {"net_arch": []}),
        (FLAT, {"features_extractor_class": Dense}),
        (FLAT, {"features_extractor_class": Dense, "share_features_extractor": False}),
        (Box(0, 9, (6,), np.int8), {}),
        (Box(0, 1, (2, 3)), {}),
        (Box(0, 255, (1, 4, 4), np.uint8), {}),
        (Discrete(4), {}),
        (Dict(a=FLAT, b=Discrete(3)), {"features_extractor_class": CombinedExtractor}),
    ],
)
def test_every_method_answers_as_the_stock_policys_does(space, settings):
    space.seed(0)
    rows, results = [space.sample() for _ in MASKS], []
    if isinstance(space, Dict):
        observations = {key: np.stack([row[key] for row in rows]) for key in space}
    else:
        observations = np.stack(rows)
    actions = torch.tensor([2, 0, 4])  # The second is masked.
    for kind in (MaskableActorCriticPolicy, LeanMlpPolicy):
        policy = built(kind, space, **settings)
        obs = policy.obs_to_tensor(observations)[0]
        answers = [policy(obs, True, MASKS), policy(obs, True), policy.predict_values(obs)]
        answers.append(policy.predict(rows[0], deterministic=True, action_masks=MASKS[0])[0])
        evaluated = policy.evaluate_actions(obs, actions, torch.tensor(MASKS).float())
        sum(part.sum() for part in evaluated[::2]).backward()
        answers += [evaluated, [weights.grad for weights in policy.parameters()]]
        found = policy.get_distribution(obs, MASKS)
        answers += [found.distribution.probs, found.mode(), found.log_prob(actions)]
        found.apply_masking(None)
        results.append([*answers, found.entropy()])
    torch.testing.assert_close(*results)


def test_cells_that_are_zero_have_their_gradient():
    gradients = []
    for kind in (MaskableActorCriticPolicy, LeanMlpPolicy):
        obs = torch.eye(3, 6, requires_grad=True)
        built(kind)(obs, True, MASKS)[1].sum().backward()
        gradients.append(obs.grad)
    torch.testing.assert_close(*gradients)


def test_the_lean_buffer_holds_what_the_stock_one_does():
    results, space = [], Box(0, 9, (2, 2))
    for kind in (MaskableRolloutBuffer, LeanRolloutBuffer):
        buffer, random = kind(2, space, ACTIONS, "cpu", n_envs=3), np.random.default_rng(0)
        for masks in (MASKS, None):
            buffer.reset()
            with pytest.raises(AssertionError):
                next(buffer.get())
            for _ in range(2):
                step = random.random((3, 2, 2)), np.arange(3), random.random(3), np.zeros(3)
                buffer.add(*step, *torch.tensor(random.random((2, 3))), action_masks=masks)
            buffer.compute_returns_and_advantage(torch.ones(3), np.zeros(3))
            (samples,) = buffer.get()
            results.append([part[samples.old_values.argsort()].float() for part in samples])
    torch.testing.assert_close(results[:2], results[2:])


def test_what_the_lean_parts_cannot_do_is_refused():
    env, diverged = vec_env("space_pirates", 2), built(LeanMlpPolicy)
    diverged.action_net.bias.data.fill_(torch.nan)
    spaces = env.observation_space, env.action_space
    attempts = {
        "Discrete": lambda: built(LeanMlpPolicy, actions=MultiDiscrete([2, 2])),
        "Dict": lambda: LeanRolloutBuffer(2, Dict(a=FLAT), ACTIONS),
        "extractor": lambda: ScorerPolicy(
            *spaces, lambda _: 0.1, env.ruleset, features_extractor_class=Dense
        ),
        "shape": lambda: built(LeanMlpPolicy)(torch.ones(3, 6), action_masks=MASKS[:, 1:]),
        "not finite": lambda: diverged(torch.ones(3, 6), action_masks=MASKS),
    }
    for cause, attempt in attempts.items():
        with pytest.raises(pe.InvalidInput, match=cause):
            attempt()
