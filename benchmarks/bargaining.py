"""How `baseline-v2` bargains, and how far it can be exploited: `make bench-bargaining`."""

from argparse import Namespace
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.exploits import best_response
from benchmarks.saved_matches import HAGGLING, Case, SavedMatches, options, spell
from benchmarks.tables import Table
from planets_agents import match

V1, V2, GREEDY = "baseline-v1", "baseline-v2", "greedy-v1"
PROBER = "benchmarks.prober:Prober:target={}"


def against(agent: str, rival: str, players: int, games: int) -> Case:
    return Case(HAGGLING, (agent, *[rival] * (players - 1)), games)


def strength(saved: SavedMatches, counts: Namespace) -> Table:
    table = [["Against", "Games", "Win rate", "Even", "ms"]]
    for rival, players in (V1, 4), (GREEDY, 4), (V1, 2), (GREEDY, 2):
        case = against(V2, rival, players, counts.quick)
        result, time = saved.result(case), saved.milliseconds(case)["mean"]
        cells = f"{result['games']:,}", spell(result["win_rate"]), f"{100 / players:.0f}"
        table.append([f"{players - 1} `{rival}`", *cells, f"{time:.2f}"])
    return table


def attacks(saved: SavedMatches, counts: Namespace) -> Table:
    table = [["Three copies of", "Best response", "Prober"]]
    for target in V1, V2:
        case = against(V2, target, 4, counts.quick)._replace(rules={"players": 4})
        kind = f"best response of {counts.steps} steps and {case.games} games"
        trained = saved.get(case, kind) or saved.put(case, kind, best_response(case, counts.steps))
        probed = saved.result(against(PROBER.format(target), target, 4, counts.slow))
        cells = (f"{spell(each['win_rate'])}, {each['games']:,}" for each in (trained, probed))
        table.append([f"`{target}`", *cells])
    return table


def gains(saved: SavedMatches, counts: Namespace) -> Table:
    """One seat for each of four unlike traders."""
    case = Case(HAGGLING, (V2, V1, GREEDY, "greedy"), counts.quick // 2)
    if not (result := saved.get(case, kind := f"gains in {case.games} games")):
        with TemporaryDirectory() as folder:
            how = {"trades": Path(folder, "trades.csv"), "workers": counts.workers}
            played = match(case.name, case.agents, case.games, seed=0, **how)
        figures = {
            own.name: [(own.win_rate, own.low, own.high), own.trade_gain, own.partners_gain]
            for own in played.agents
        }
        result = saved.put(case, kind, {"agents": figures})
    rows = ([f"`{name}`", *map(spell, each)] for name, each in result["agents"].items())
    return [["Agent", "Win rate", "Its gain from trade", "Its partners' gain"], *rows]


PARTS = {part.__name__: part for part in (strength, attacks, gains)}


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--steps", type=int, default=3_000_000, help="of each best response")
    parser.set_defaults(slow=4000)
    arguments = parser.parse_args()
    saved = SavedMatches(arguments)
    for name in arguments.parts:
        saved.publish(name, PARTS[name](saved, arguments), "bargaining.md")


if __name__ == "__main__":
    main()
