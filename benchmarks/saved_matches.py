"""Matches of the trained agents, which are saved as they end and shared between tables."""

import argparse
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.store import Store, add_resume
from benchmarks.tables import DOCS, Table, publish, show
from planets_agents import match
from planets_agents._evaluation.benchmark.suite import HELD_OUT_BOARDS, HELD_OUT_UNIVERSES
from planets_env import Game, ruleset
from planets_env.players.game_seats import GameSeats
from planets_env.players.player import make_players
from planets_env.utils.threads import using_threads

RESULTS = Path(__file__).parent / "results" / "agents.json"
SIMPLE, ADVANCED, MISSION = "space_pirates", "space_pirates_advanced", "mission_planets"
HAGGLING, NO_TRADE = "mission_planets-v1", {"max_offers": 0}
SETTINGS = [(ADVANCED, {}), (MISSION, NO_TRADE), (MISSION, {})]
"""The two-player games in which the agents are compared."""
LIMIT_MS = 20
_TIMED_DECISIONS = 300
_NOTES = [(NO_TRADE, "no trade"), (HELD_OUT_BOARDS, "held out"), (HELD_OUT_UNIVERSES, "held out")]


class Case(NamedTuple):
    """The first agent's win rate against the others."""

    name: str
    agents: tuple[str, ...]
    games: int
    rules: Mapping[str, Any] = {}

    @property
    def game(self) -> str:
        return ", ".join([f"`{self.name}`", *(note for each, note in _NOTES if each == self.rules)])


def spell(estimate: Sequence[float]) -> str:
    return "{:.1f} ({:.1f} to {:.1f})".format(*(100 * each for each in estimate))


def options(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--quick", type=int, default=4000, help="games of a match without search")
    parser.add_argument("--slow", type=int, default=400, help="games of a match with search")
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--trial", type=Path, metavar="FILE", help="save here, and publish nothing")
    add_resume(parser)
    return parser


class SavedMatches:
    """Each match is played once, unless more games or figures of it are needed."""

    def __init__(self, arguments: argparse.Namespace) -> None:
        self._workers, self._is_trial = arguments.workers, arguments.trial is not None
        self._store = Store(arguments.trial or RESULTS, arguments.resume)

    def result(self, case: Case, **extras: bool) -> dict[str, Any]:
        """`extras` are flags of `match`. A result that was saved with more of them serves too."""
        saved, wanted = self.get(case, "match"), {key for key, on in extras.items() if on}
        if saved and saved["games"] >= case.games and wanted <= set(saved["extras"]):
            return saved
        print(f"{case.game}: {' '.join(case.agents)}", flush=True)
        given: dict[str, Any] = {"workers": self._workers, "progress": True, **extras, **case.rules}
        played = match(case.name, case.agents, case.games, seed=0, **given)
        first, shares = played.agents[0], played.outcomes.by_agent(played.outcomes.shares())
        result = {
            "games": played.games,
            "extras": sorted(wanted),
            "win_rate": [first.win_rate, first.low, first.high],
            "adjusted": first.adjusted and [*dict(first.adjusted).values()],
            "trading": first.trading,
        }
        if len(case.agents) == 2:  # A digit a deal: its wins count 2, and ties of any kind 1.
            halves = (1 + shares[..., 0] - shares[..., 1]).sum(axis=1)
            result["half_wins"] = "".join(f"{each:.0f}" for each in halves)
        return self.put(case, "match", result)

    @using_threads(1)
    def milliseconds(self, case: Case) -> dict[str, Any]:
        """The processor time of the first agent's decisions, when it is asked for one at a time."""
        if saved := self.get(case, "time"):
            return saved
        rules = ruleset(case.name, players=len(case.agents), **case.rules)
        players, seed, times = make_players(case.agents, rules), 0, list[float]()
        while len(times) < _TIMED_DECISIONS:
            game, seats = Game(rules, seed), GameSeats(players, seed)
            while not game.done:
                start = time.thread_time()
                action = seats.choose(game)
                if seed and case.agents[game.to_act] == case.agents[0]:  # The first game compiles.
                    times.append(1000 * (time.thread_time() - start))
                game.step(action)
            seed += 1
        result = {"decisions": len(times), "mean": sum(times) / len(times), "longest": max(times)}
        result["late"] = sum(each > LIMIT_MS for each in times) / len(times)
        return self.put(case, "time", result)

    def publish(self, name: str, table: Table, page: str = "results.md") -> None:
        show(name, table)
        if not self._is_trial:
            publish(DOCS / page, {name: table})

    def get(self, case: Case, kind: str) -> dict[str, Any] | None:
        return self._store.get(_key(case, kind))

    def put(self, case: Case, kind: str, result: dict[str, Any]) -> dict[str, Any]:
        return self._store.put(_key(case, kind), result)


def _key(case: Case, kind: str) -> str:
    return f"{kind} {case.name} {' '.join(case.agents)} {dict(case.rules)}"
