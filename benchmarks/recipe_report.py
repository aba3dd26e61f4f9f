"""The tables and curves of docs/recipes.md, from what `benchmarks.recipes` has saved."""

import json
from pathlib import Path
from typing import Any

from benchmarks.saved_matches import spell
from benchmarks.tables import DOCS, Table, publish
from examples.train_sb3 import RECIPES
from planets_agents.reports.figure import INK, saved_figure

TITLES = {
    "no_trade": "Mission Planets, no trade",
    "trade": "Mission Planets",
    "pirates": "Advanced Space Pirates",
    "four_no_trade": "Version 1, four seats, no trade",
    "four": "Version 1, four seats",
}
Results = dict[str, dict[str, Any]]


def runs_of(results: Results, name: str) -> dict[str, dict[str, Any]]:
    """By seed."""
    keys = (key.split() for key in sorted(results))
    return {seed: results[f"{name} {seed}"] for each, seed in keys if each == name}


def steps_before(results: Results, name: str, seed: str) -> int:
    after = RECIPES[name].after
    return results[f"{after} {seed}"]["steps"] if after else 0


def recipe_table(results: Results) -> Table:
    table = [["Recipe", "Game", "Steps in all", "Wins against `greedy` in %, for each seed"]]
    for name, title in TITLES.items():
        if runs := runs_of(results, name):
            seed, run = next(iter(runs.items()))
            steps = steps_before(results, name, seed) + run["steps"]
            rates = "; ".join(spell(run["final"]) for run in runs.values())
            table.append([f"`{name}`", title, f"{steps / 1e6:.1f}M", rates])
    return table


def ingredient_table(results: Results, names: list[str]) -> Table:
    table = [["Run", "Steps", "CPU seconds", "Wins against `greedy` in %"]]
    for name in names:
        for run in runs_of(results, name).values():
            work = f"{run['steps'] / 1e3:.0f}k", f"{run['seconds']:.0f}"
            table.append([f"`{name}`", *work, spell(run["final"])])
    return table


def draw_curves(results: Results, path: Path) -> None:
    """A recipe that goes on from another shares its panel."""
    firsts = [name for name, recipe in RECIPES.items() if not recipe.after]
    with saved_figure(path, (10, 3)) as figure:
        panels = dict(zip(firsts, figure.subplots(1, len(firsts), sharey=True), strict=True))
        for name, recipe in RECIPES.items():
            panel, color = panels[recipe.after or name], "#c55a11" if recipe.after else INK
            for index, (seed, run) in enumerate(runs_of(results, name).items()):
                points = [*run["curve"], (run["steps"], run["final"][0])]
                start = steps_before(results, name, seed)
                steps, rates = zip(*(((start + n) / 1e6, 100 * r) for n, r in points), strict=True)
                panel.plot(steps, rates, ".-", color=color, label=None if index else TITLES[name])
        for name, panel in panels.items():
            even_share = 100 / RECIPES[name].rules.get("players", 2)
            panel.axhline(even_share, color="gray", linestyle=":")
            panel.set(xlabel="Million steps", xlim=(0, None), ylim=(0, 60))
            panel.locator_params(axis="x", nbins=4)
            panel.legend(loc="lower right", frameon=False, fontsize="small")
        panels[firsts[0]].set_ylabel("Wins against greedy, %")


def publish_results(file: Path, ingredients: list[str]) -> None:
    results = json.loads(file.read_text(encoding="utf-8"))
    tables = {
        "recipes": recipe_table(results),
        "ingredients": ingredient_table(results, ingredients),
    }
    publish(DOCS / "recipes.md", tables)
    draw_curves(results, DOCS / "images" / "curves-recipes.png")
