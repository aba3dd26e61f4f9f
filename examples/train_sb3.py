"""Recipes with which an unchanged MaskablePPO and a plain MLP learn these games."""

import argparse
from typing import NamedTuple

import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.utils import LinearSchedule

from planets_agents import match
from planets_training import amplify_previews, as_agent, vec_env

NO_TRADE = {"max_offers": 0}


class Recipe(NamedTuple):
    game: str
    rules: dict
    steps: int
    after: str | None = None
    """The recipe whose model it goes on with."""
    reward: str = "points"
    opponents: str = "greedy"
    gain: float = 6
    gain_only: str | None = None
    learning_rate: float = 2e-3
    gamma: float = 0.96
    gae_lambda: float = 0.7

    @property
    def options(self):
        return {"observe_previews": True, **self.rules}


# Random offers drown the decisions that matter, so trade comes in once the rest is learned.
RECIPES = {
    "no_trade": Recipe("mission_planets", NO_TRADE, 2_000_000),
    "trade": Recipe("mission_planets", {}, 400_000, "no_trade", learning_rate=1e-3),
    "pirates": Recipe(
        "space_pirates_advanced",
        {},
        2_000_000,
        reward="lead",
        gain=24,
        gain_only="preview_outlook",
        gamma=1.0,
        gae_lambda=0.6,
    ),
    "four_no_trade": Recipe("mission_planets-v1", {"players": 4, **NO_TRADE}, 1_200_000),
    "four": Recipe(
        "mission_planets-v1", {"players": 4}, 400_000, "four_no_trade", learning_rate=1e-3
    ),
}


def make_env(recipe, seed, size=512):
    settings = {"reward": recipe.reward, "seed": seed, "threads": 1, **recipe.options}
    env = vec_env(recipe.game, size, recipe.opponents, **settings)
    return env if recipe.gain == 1 else amplify_previews(env, recipe.gain, recipe.gain_only)


def new_model(recipe, seed):
    network = {
        "net_arch": {"pi": [128], "vf": [64]},
        "activation_fn": torch.nn.ReLU,
        "optimizer_class": torch.optim.AdamW,
        "optimizer_kwargs": {"weight_decay": 0.1, "fused": True},
    }
    return MaskablePPO(
        "MlpPolicy",
        make_env(recipe, seed),
        LinearSchedule(recipe.learning_rate, 0, 1),
        n_steps=16,
        batch_size=512,
        n_epochs=1,
        gamma=recipe.gamma,
        gae_lambda=recipe.gae_lambda,
        ent_coef=0.01,
        policy_kwargs=network,
        seed=seed,
    )


def carry_over(model, recipe, seed):
    """Get the model of `recipe.after` ready to go on."""
    model.set_env(make_env(recipe, seed))
    model.set_random_seed(seed)
    model.lr_schedule = LinearSchedule(recipe.learning_rate, 0, 1)
    return model


def train(recipe, seed):
    if recipe.after:
        model = carry_over(train(RECIPES[recipe.after], seed), recipe, seed)
    else:
        model = new_model(recipe, seed)
    return model.learn(recipe.steps)


def against_greedy(model, recipe, games):
    """A match in which the model plays its likeliest action."""
    agent = as_agent(model)
    agent.deterministic = True
    rivals = ["greedy"] * (recipe.rules.get("players", 2) - 1)
    return match(recipe.game, [agent, *rivals], games, **recipe.options)


def speed_torch_up():
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    torch.distributions.Distribution.set_default_validate_args(False)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recipe", choices=RECIPES)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    speed_torch_up()
    recipe = RECIPES[arguments.recipe]
    print(against_greedy(train(recipe, arguments.seed), recipe, 4000))
