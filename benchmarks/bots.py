"""The strength of `greedy`, `greedy-v1` and `search`: `make bench-bots`."""

import argparse
import time
from pathlib import Path
from typing import Any

from matplotlib.axes import Axes

from benchmarks.ismcts import TreeSearch
from benchmarks.saved_matches import ADVANCED, HAGGLING, MISSION, NO_TRADE, SIMPLE, Case
from benchmarks.store import Store, add_resume
from benchmarks.tables import DOCS, Table, publish, show
from planets_agents import match
from planets_agents.reports.figure import saved_figure
from planets_agents.search import SearchBot, default_simulations
from planets_agents.seeded import CompiledAgent
from planets_env import Game, Views
from planets_env.kit import Array

RESULTS = Path(__file__).parent / "results" / "bots.json"
V1, V1_ALONE = "greedy-v1", "greedy-v1:trade=false"
BUDGETS = {SIMPLE: (30, 300), ADVANCED: (15, 150), MISSION: (10, 30, 100)}


GREEDY = [
    *(Case(name, ("greedy", "random"), 20_000) for name in (SIMPLE, ADVANCED, MISSION)),
    Case(MISSION, ("greedy", "random"), 20_000, NO_TRADE),
    Case(SIMPLE, ("greedy", "greedy:powers=false"), 20_000),
    Case(ADVANCED, ("greedy", "greedy:powers=false"), 20_000),
    Case(ADVANCED, ("greedy", "greedy:bridges=false"), 20_000),
    Case(MISSION, ("greedy", "greedy:space_cards=false"), 20_000),
    Case(MISSION, ("greedy", "greedy", "greedy:trade=false", "greedy:trade=false"), 20_000),
    Case(MISSION, ("greedy",) * 4, 20_000, NO_TRADE),
]
GREEDY_V1 = [
    Case(MISSION, (V1, "greedy"), 20_000),
    Case(MISSION, (V1, "greedy"), 20_000, NO_TRADE),
    Case(MISSION, (V1, "greedy", "greedy", "greedy"), 8_000),
    Case(MISSION, (V1, V1, V1_ALONE, V1_ALONE), 8_000),
    Case(HAGGLING, (V1, "greedy"), 20_000),
    Case(HAGGLING, (V1, "greedy", "greedy", "greedy"), 8_000),
    Case(HAGGLING, (V1, V1, V1_ALONE, V1_ALONE), 8_000),
    Case(MISSION, ("baseline", V1), 8_000),
    Case(MISSION, ("search", V1), 400),
]
SEARCH = [
    Case(SIMPLE, ("search", "greedy"), 2_400),
    Case(ADVANCED, ("search", "greedy"), 600),
    Case(MISSION, ("search", "greedy"), 400),
    Case(MISSION, ("search", "greedy"), 600, NO_TRADE),
    Case(MISSION, ("search", "greedy", "greedy", "greedy"), 200),
    Case(MISSION, ("search", "greedy", "greedy", "greedy"), 400, NO_TRADE),
]
CURVES = {
    name: [Case(name, (f"search:{budget}", "greedy"), 600) for budget in budgets]
    for name, budgets in BUDGETS.items()
}
METHODS = [
    Case(name, (f"{method}:{budget}", "greedy"), 600)
    for name, budget in ((ADVANCED, 150), (MISSION, 100))
    for method in ("search", "tree")
]


class Stopwatch(CompiledAgent):
    """Adds up the processor time of an agent's decisions, which other programs do not lengthen."""

    reads_events = False

    def __init__(self, agent: CompiledAgent) -> None:
        self.agent, self.seconds, self.decisions = agent, 0.0, 0

    def act_views(self, views: Views, seeds: Array) -> Array:
        start = time.thread_time()
        actions = self.agent.act_views(views, seeds)
        self.seconds += time.thread_time() - start
        self.decisions += len(actions)
        return actions

    def __deepcopy__(self, memo: dict[int, Any]) -> "Stopwatch":
        return self


def play(case: Case) -> dict[str, Any]:
    """`search` and `tree` take a budget, as in `search:100`."""
    method, _, budget = case.agents[0].partition(":")
    searches = {"search": SearchBot, "tree": TreeSearch}
    watch = None
    if method in searches:
        watch = Stopwatch(searches[method](int(budget)) if budget else searches[method]())
        game = Game(case.name)
        watch.agent.act(game.view(game.to_act))  # Compiles.
    agents = [watch or case.agents[0], *case.agents[1:]]
    result = match(case.name, agents, games=case.games, seed=0, progress=True, **case.rules)
    first = result.agents[0]
    return {
        "win_rate": [first.win_rate, first.low, first.high],
        "games": result.games,
        "mean_turns": result.mean_turns,
        "milliseconds": watch and 1000 * watch.seconds / watch.decisions,
    }


def result_of(store: Store, case: Case) -> dict[str, Any]:
    key = f"{case.name} {' '.join(case.agents)} {case.games} {case.rules}"
    return store.get(key) or store.put(key, play(case))


def tabulate(store: Store, cases: list[Case], last_column: str, field: str) -> Table:
    table = [["Game", "Agent", "Against", "Games", "Win rate (95% interval)", last_column]]
    for case in cases:
        result = result_of(store, case)
        rate = "{:.1%} ({:.1%} to {:.1%})".format(*result["win_rate"])
        first, *others = (f"`{agent}`" for agent in case.agents)
        cells = first, ", ".join(others), f"{result['games']:,}", rate, f"{result[field]:.1f}"
        table.append([case.game, *cells])
    return table


def draw_curves(store: Store, panel: Axes) -> None:
    styles = zip(("#0072b2", "#e69f00", "#009e73"), "os^", strict=True)
    for (name, cases), (color, marker) in zip(CURVES.items(), styles, strict=True):
        default = next(case for case in SEARCH if case.name == name)
        budgets = [*BUDGETS[name], default_simulations(Game(name).ruleset)]
        rates, lows, highs = zip(
            *(result_of(store, c)["win_rate"] for c in (*cases, default)), strict=True
        )
        panel.plot(budgets, rates, color=color, marker=marker, label=name)
        panel.fill_between(budgets, lows, highs, color=color, alpha=0.15, linewidth=0)
    panel.axhline(0.5, color="gray", linewidth=1, linestyle="--")
    panel.set(xscale="log", xlabel="Simulations a decision", ylabel="Win rate against greedy")
    panel.xaxis.set_major_formatter("{x:,.0f}")
    panel.yaxis.set_major_formatter("{x:.0%}")
    panel.spines[["top", "right"]].set_visible(False)
    panel.legend(frameon=False, loc="upper left")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_resume(parser)
    store = Store(RESULTS, parser.parse_args().resume)
    tables = {
        "greedy": tabulate(store, GREEDY, "Mean turns", "mean_turns"),
        "greedy-v1": tabulate(store, GREEDY_V1, "Mean turns", "mean_turns"),
        "methods": tabulate(store, METHODS, "ms a decision", "milliseconds"),
        "search": tabulate(store, SEARCH, "ms a decision", "milliseconds"),
    }
    for title, table in tables.items():
        show(title, table)
    with saved_figure(DOCS / "images" / "search-budget.png", (6.4, 3.6)) as figure:
        draw_curves(store, figure.subplots())
    publish(DOCS / "bots.md", tables)


if __name__ == "__main__":
    main()
