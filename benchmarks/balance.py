"""The balance figures and plots in docs/results.md: `python -m benchmarks.balance`."""

from benchmarks.tables import DOCS, Table, publish, show
from planets_agents import BalanceResult, balance

GAMES = 10_000
PLOTTED_PLAYERS = 4
TABLES = {
    "balance-space-pirates": {"space_pirates": (2, 3, 4), "space_pirates_advanced": (2, 3, 4)},
    "balance-mission-planets": {"mission_planets": (2, 3, 4, 5, 6)},
}


def row(result: BalanceResult) -> list[str]:
    short, _, long = result.turn_percentiles.values()
    margin = max(place.high - place.low for place in result.turn_order) / 2
    order = ", ".join(f"{100 * place.value:.1f}" for place in result.turn_order)
    return [
        f"`{result.ruleset.name}`",
        str(result.ruleset.players),
        f"{result.turns.value:.1f} ({short} to {long})",
        f"{order} (± {100 * margin:.1f})",
        str(result.truncated),
    ]


def measure(games: dict[str, tuple[int, ...]]) -> Table:
    table = [["Game", "Players", "Turns", "Win rate by turn order, in %", "Truncated"]]
    for name, counts in games.items():
        for players in counts:
            result = balance(name, games=GAMES, players=players, progress=True)
            table.append(row(result))
            if players == PLOTTED_PLAYERS:
                result.plot(DOCS / "images" / f"balance-{name}.png")
    return table


if __name__ == "__main__":
    for title, games in TABLES.items():
        show(title, measured := measure(games))
        publish(DOCS / "results.md", {title: measured})
