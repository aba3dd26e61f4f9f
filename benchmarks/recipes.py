"""Trains each recipe for stock MaskablePPO, and each ingredient: `make bench-recipes`."""

import argparse
import time
from pathlib import Path
from typing import Any

from sb3_contrib import MaskablePPO

from benchmarks.recipe_report import publish_results
from benchmarks.store import Store, add_resume
from examples import train_sb3
from examples.train_sb3 import NO_TRADE, RECIPES, Recipe

RESULTS = Path(__file__).parent / "results" / "training" / "recipes.json"
MODELS = Path("runs/recipes")
FINAL_GAMES, SHORT_GAMES, CURVE_GAMES, CURVE_STEPS = 4000, 2000, 600, 300_000

SHORT = RECIPES["no_trade"]._replace(steps=300_000)
PLAIN = SHORT._replace(gain=1, learning_rate=4e-3)
BLIND = PLAIN._replace(rules={**NO_TRADE, "observe_previews": False})
INGREDIENTS = {
    "nothing": BLIND._replace(reward="win"),
    "ladder": BLIND._replace(reward="win", opponents="ladder"),
    "points": BLIND,
    "previews": PLAIN._replace(reward="win"),
    "previews+ladder": PLAIN._replace(reward="win", opponents="ladder"),
    "previews+points": PLAIN,
    "previews+points+gain": SHORT,
    "sb3_defaults": PLAIN._replace(steps=32_768),
}


def start(name: str, recipe: Recipe, seed: int) -> MaskablePPO:
    if name == "sb3_defaults":
        return MaskablePPO("MlpPolicy", train_sb3.make_env(recipe, seed, 8), seed=seed)
    if recipe.after:
        earlier = MaskablePPO.load(MODELS / f"{recipe.after}-{seed}.zip")
        return train_sb3.carry_over(earlier, recipe, seed)
    return train_sb3.new_model(recipe, seed)


def measure(name: str, recipe: Recipe, seed: int) -> dict[str, Any]:
    model, curve = start(name, recipe, seed), []

    def note_progress(*_: Any) -> bool:
        due = CURVE_STEPS * (len(curve) + 1)
        if due <= model.num_timesteps and due < recipe.steps:
            own = train_sb3.against_greedy(model, recipe, CURVE_GAMES).agents[0]
            curve.append([model.num_timesteps, own.win_rate])
            print(name, seed, *curve[-1], flush=True)
        return True

    began = time.process_time()
    model.learn(recipe.steps, note_progress)
    seconds = time.process_time() - began
    model.save(MODELS / f"{name}-{seed}.zip")
    own = train_sb3.against_greedy(
        model, recipe, FINAL_GAMES if name in RECIPES else SHORT_GAMES
    ).agents[0]
    print(name, seed, model.num_timesteps, own.win_rate, f"{seconds:.0f} s", flush=True)
    final = [own.win_rate, own.low, own.high]
    return {"steps": model.num_timesteps, "seconds": seconds, "final": final, "curve": curve}


def main() -> None:
    runs = RECIPES | INGREDIENTS
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="*", choices=runs, default=runs)
    parser.add_argument(
        "--seeds", nargs="+", type=int, help="by default 3, and 1 for an ingredient"
    )
    parser.add_argument("--publish", action="store_true", help="rewrite the manual's page")
    add_resume(parser)
    arguments = parser.parse_args()
    train_sb3.speed_torch_up()
    MODELS.mkdir(parents=True, exist_ok=True)
    store = Store(RESULTS, arguments.resume)
    for name in arguments.only:
        for seed in arguments.seeds or range(3 if name in RECIPES else 1):
            if not store.get(key := f"{name} {seed}"):
                store.put(key, measure(name, runs[name], seed))
    if arguments.publish:
        publish_results(RESULTS, list(INGREDIENTS))


if __name__ == "__main__":
    main()
