"""`amplify_previews` multiplies the previews alone, and an agent sees what its model saw."""

import numpy as np
import pytest
from sb3_contrib import MaskablePPO
from stable_baselines3.common.vec_env import VecFrameStack

import planets_env as pe
from planets_training import amplify_previews, as_agent, vec_env

GAME = "space_pirates_advanced"


def make_env(**rules):
    return vec_env(GAME, 8, "random", seed=0, **{"observe_previews": True, **rules})


@pytest.mark.parametrize("only", [None, "preview_outlook"])
def test_only_previews_grow(only):
    plain, env = make_env(), amplify_previews(make_env(), 24, only)
    plain.reset(), env.reset()
    for _ in range(5):
        actions = plain.action_masks().argmax(axis=1)
        expected, seen = plain.step(actions)[0], env.step(actions)[0]
    layout = plain.observation_layout
    cells = layout[only] if only else slice(layout["preview_points"].start, None)
    expected[:, cells] *= 24
    assert expected.max() == 24
    np.testing.assert_allclose(seen, expected, rtol=1e-4)


def test_its_model_becomes_an_agent_that_plays_alike():
    env = amplify_previews(make_env(), 24)
    model = MaskablePPO("MlpPolicy", env, n_steps=8, n_epochs=1, seed=0).learn(64)
    agent, seen = as_agent(model), env.reset()
    agent.deterministic = True
    actions, _ = model.predict(seen, deterministic=True, action_masks=env.action_masks())
    assert [agent.act(view) for view in env.learner_batch.views()] == actions.tolist()


@pytest.mark.parametrize(
    ("rules", "settings", "reason"),
    [
        ({"observe_previews": False}, {}, "no previews"),
        ({}, {"gain": 0}, "gain must be"),
        ({}, {"only": "outlok"}, "outlok"),
    ],
)
def test_what_would_have_no_effect_is_refused(rules, settings, reason):
    with pytest.raises(pe.InvalidInput, match=reason):
        amplify_previews(make_env(**rules), **settings)


def test_stacked_frames_are_refused():
    with pytest.raises(pe.InvalidInput, match="before a wrapper that reshapes"):
        amplify_previews(VecFrameStack(make_env(), 2))
