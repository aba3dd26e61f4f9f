"""The strength of `baseline-v1` and `expert`: `make bench-agents`."""

from argparse import Namespace

from benchmarks.saved_matches import (
    ADVANCED,
    HAGGLING,
    LIMIT_MS,
    MISSION,
    NO_TRADE,
    SETTINGS,
    SIMPLE,
    Case,
    SavedMatches,
    options,
    spell,
)
from benchmarks.tables import Table
from planets_agents._evaluation.benchmark.suite import HELD_OUT_BOARDS, HELD_OUT_UNIVERSES

V1 = "baseline-v1"
PAIRS = (V1, "greedy"), (V1, "baseline"), ("expert", "baseline"), ("expert", "search")
MOST_PLAYERS = {SIMPLE: 4, ADVANCED: 4, MISSION: 6, HAGGLING: 6}
_RATES = ["Games", "Win rate", "Adjusted for luck"]


def rates(saved: SavedMatches, case: Case) -> list[str]:
    """For quick agents, more games are cheaper than taking the luck out."""
    result = saved.result(case, adjust_luck=case.agents[0].startswith("expert"))
    adjusted = spell(result["adjusted"]) if result["adjusted"] else ""
    return [f"{result['games']:,}", spell(result["win_rate"]), adjusted]


def matches(saved: SavedMatches, counts: Namespace) -> Table:
    cases = [
        Case(name, pair, counts.quick if pair[0] == V1 else counts.slow, rules)
        for pair in PAIRS
        for name, rules in SETTINGS
    ]
    cases.append(Case(HAGGLING, (V1, *["greedy-v1"] * 3), counts.quick))
    table = [["Game", "Agent", "Against", *_RATES, "ms"]]
    for case in cases:
        first, other, *more = case.agents
        against = f"{len(more) + 1} `{other}`" if more else f"`{other}`"
        time = f"{saved.milliseconds(case)['mean']:.2f}"
        table.append([case.game, f"`{first}`", against, *rates(saved, case), time])
    return table


def everywhere(saved: SavedMatches, counts: Namespace) -> Table:
    """`baseline-v1` against `greedy` in all other seats, with a column a player count."""
    worlds = HELD_OUT_BOARDS, HELD_OUT_BOARDS, HELD_OUT_UNIVERSES, HELD_OUT_UNIVERSES
    rows = [(name, {}) for name in MOST_PLAYERS] + [(MISSION, NO_TRADE)]
    table = [["Game", "Least games", *(f"{players} players" for players in range(2, 7))]]
    for name, rules in [*rows, *zip(MOST_PLAYERS, worlds, strict=True)]:
        lineups = [(V1, *["greedy"] * others) for others in range(1, MOST_PLAYERS[name])]
        trades = name in (MISSION, HAGGLING) and rules != NO_TRADE  # That takes most of the time.
        games = counts.quick // (10 if trades else 2) or 1
        cases = [Case(name, lineup, games, rules) for lineup in lineups]
        cells = [spell(saved.result(case)["win_rate"]) for case in cases]
        table.append([cases[0].game, f"{games:,}", *cells, *[""] * (5 - len(cells))])
    return table


def trading(saved: SavedMatches, counts: Namespace) -> Table:
    figures = ["offers", "counters", "trades", "gifts"]
    table = [["Game", "Seats", "Games", *map(str.capitalize, figures)]]
    for name, agent in (
        (MISSION, V1),
        (MISSION, "baseline"),
        (HAGGLING, V1),
        (HAGGLING, "greedy-v1"),
    ):
        for players in 2, 4:
            case = Case(name, (agent,) * players, counts.quick // 40 or 1)
            result = saved.result(case, count_trades=True)
            means = (f"{result['trading'][figure]:.2f}" for figure in figures)
            table.append([case.game, f"{players} `{agent}`", f"{result['games']:,}", *means])
    return table


def speed(saved: SavedMatches, counts: Namespace) -> Table:
    table = [["Game", "Players", "Decisions", "Mean ms", "Longest ms", f"Over {LIMIT_MS} ms"]]
    for name, most in MOST_PLAYERS.items():
        for players in 2, most:
            time = saved.milliseconds(case := Case(name, ("expert",) * players, 0))
            cells = f"{time['decisions']:,}", f"{time['mean']:.1f}", f"{time['longest']:.1f}"
            table.append([case.game, str(players), *cells, f"{time['late']:.1%}"])
    return table


PARTS = {part.__name__: part for part in (matches, everywhere, trading, speed)}


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    arguments = parser.parse_args()
    saved = SavedMatches(arguments)
    for name in arguments.parts:
        page = "bots.md" if name == "speed" else "results.md"
        saved.publish(name, PARTS[name](saved, arguments), page)


if __name__ == "__main__":
    main()
