"""The tables of the speed report. Each is measured in one interleaved run."""

import tracemalloc
from typing import NamedTuple

import planets_env as pe
from benchmarks.speed import ours, peers
from benchmarks.speed.ours import ROWS
from benchmarks.speed.search import search_table
from benchmarks.speed.startup import start_up_table
from benchmarks.speed.timing import Work, interleave
from benchmarks.tables import Table

SIZES = (1_024, 2_048, 4_096, 16_384)
SCALE_SIZES = (1_024, 10_000, 30_000, 100_000)
ROUNDS = 21
THREAD_ROUNDS = 101
SECONDS = 0.08
PEER = "peer"


class Section(NamedTuple):
    """Tables by name, and for the chart each interface's speed relative to its peer, by row."""

    tables: dict[str, Table]
    ratios: dict[str, list[float]]


def python_loops() -> Section:
    works: dict[tuple[str, str], Work] = {
        ("AEC", PEER): ours.aec_loop(peers.connect_four_aec()),
        ("Game", PEER): peers.backgammon_loop(),
        ("clone", PEER): ours.clone_loop(peers.backgammon_to_clone()),
    }
    for row in ROWS:
        works["AEC", row.label] = ours.aec_loop(pe.env(row.name, **row.rules))
        works["Game", row.label] = ours.game_loop(row)
        works["clone", row.label] = ours.clone_loop(ours.game_to_clone(row))
    rates = interleave(works, ROUNDS, SECONDS, "Python loops")

    kinds = ("AEC", "Game", "clone")
    ratios = {k: [rates[k, r.label].median / rates[k, PEER].median for r in ROWS] for k in kinds}
    table = [["", "AEC", "x peer", "`Game`", "x peer", "`clone()`", "x peer"]]
    table.append(["The peer", *(cell for k in kinds for cell in (str(rates[k, PEER]), "1"))])
    for index, row in enumerate(ROWS):
        cells = [(str(rates[k, row.label]), f"{ratios[k][index]:.1f}") for k in kinds]
        table.append([row.label, *(cell for pair in cells for cell in pair)])
    return Section({"python": table}, ratios)


def batches() -> Section:
    works: dict[tuple[str, int], Work] = {(PEER, size): peers.pgx_loop(size) for size in SIZES}
    for row in ROWS:
        games = ours.running_games(row)
        works |= {(row.label, size): ours.batch_loop(row, size, 2, games) for size in SIZES}
    rates = interleave(works, ROUNDS, SECONDS, "Batches")

    def best(label: str) -> float:
        return max(rates[label, size].median for size in SIZES)

    def by_size(label: str) -> list[str]:
        return [str(rates[label, size]) for size in SIZES]

    ratios = [best(row.label) / best(PEER) for row in ROWS]
    table = [["", *(f"{size:,} games" for size in SIZES), "Best x peer's best"]]
    table.append(["Pgx Connect Four", *by_size(PEER), "1"])
    for row, ratio in zip(ROWS, ratios, strict=True):
        table.append([row.label, *by_size(row.label), f"{ratio:.2f}"])
    return Section({"batch": table}, {"Batch": ratios})


def threads() -> Section:
    size, seconds = SIZES[-1], SECONDS / 2
    works: dict[tuple[str, str], Work] = {(PEER, "AEC"): ours.aec_loop(peers.connect_four_aec())}
    for row in ROWS:
        games = ours.running_games(row)
        works[row.label, "two"] = ours.batch_loop(row, size, 2, games)
        works[row.label, "one"] = ours.batch_loop(row, size, 1, games)
        works[row.label, "separate"] = ours.separate_loops(row, size, games, seconds)
        works[row.name, "fill"] = ours.fill_loop(row, size, 2)
    rates = interleave(works, THREAD_ROUNDS, seconds, "Threads")

    gains = "Two against one", "Separate against one"
    table = [["", "One thread", "x Connect Four AEC", *gains, "Fill limit", "Share"]]
    for row in ROWS:
        one, two, separate = (rates[row.label, way] for way in ("one", "two", "separate"))
        times_aec, limit = one.median / rates[PEER, "AEC"].median, rates[row.name, "fill"]
        cells = str(one), f"{times_aec:.0f}", two.against(one), separate.against(one)
        table.append([row.label, *cells, str(limit), f"{two.median / limit.median:.0%}"])
    return Section({"threads": table}, {})


def search() -> Section:
    return Section({f"search-{count}": search_table(count) for count in (1, 2)}, {})


def scale() -> Section:
    rows = [row for row in ROWS if row.rules == {"players": 4}]
    works: dict[tuple[str, int], Work] = {}
    for row in rows:
        games = ours.running_games(row)
        works |= {(row.label, n): ours.batch_loop(row, n, 1, games) for n in SCALE_SIZES}
    rates = interleave(works, ROUNDS, SECONDS, "Scale")
    table = [["", *(f"{size:,} games" for size in SCALE_SIZES)]]
    for row in rows:
        times = [1e9 / rates[row.label, size].median for size in SCALE_SIZES]
        sizes = [_bytes_a_game(row, size) for size in SCALE_SIZES]
        table.append([row.label, *map("{:.0f} ns, {:,} B".format, times, sizes)])
    return Section({"scale": table}, {})


def starts() -> Section:
    return Section({"start-up": start_up_table()}, {})


def training() -> Section:
    from benchmarks.speed.learning import learning_table  # Only this section needs torch.

    return Section({"training": learning_table()}, {})


def _bytes_a_game(row: ours.Row, size: int) -> int:
    """The peak over the first steps, so that the ends of games are among them."""
    tracemalloc.start()
    batch = pe.Batch(row.name, size, **row.rules)
    for _ in range(30):
        batch.step(batch.random_actions())
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak // size
