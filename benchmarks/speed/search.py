"""What the operations for search cost, and a history, each as a multiple of a batch's step."""

import numpy as np

import planets_env as pe
from benchmarks.speed import ours
from benchmarks.speed.timing import Work, interleave
from benchmarks.tables import Table

SIZE = 4096
HISTORY = 64
ROUNDS = 15
SECONDS = 0.03
OPERATIONS = ("`copy_from`", "`take`", "`sample`", "`reroll`", f"A step with `history={HISTORY}`")


def search_table(threads: int) -> Table:
    table = [["", "A step", *OPERATIONS]]
    for row in ours.ROWS:
        rates = interleave(_works(row, threads), ROUNDS, SECONDS, row.label)
        step = rates["step"]
        costs = [step.against(rates[operation]) for operation in OPERATIONS]
        table.append([row.label, f"{1e9 / step.median:.0f} ns", *costs])
    return table


def _works(row: ours.Row, threads: int) -> dict[str, Work]:
    games, seeds = ours.running_games(row), np.arange(SIZE)
    source = pe.Batch(row.name, SIZE, threads=threads, **row.rules)
    for slot in range(SIZE):
        source.put(slot, games[slot % len(games)])
    slots = np.random.default_rng(0).permutation(SIZE)
    target, with_history = source.take(slots), row._replace(rules={**row.rules, "history": HISTORY})
    calls = (
        lambda: target.copy_from(source, slots),
        lambda: source.take(slots),
        lambda: source.sample(seeds),
        lambda: target.reroll(seeds),
    )
    works = [*map(_counted, calls), ours.batch_loop(with_history, SIZE, threads, games)]
    step = ours.batch_loop(row, SIZE, threads, games)
    return {"step": step, **dict(zip(OPERATIONS, works, strict=True))}


def _counted(call) -> Work:
    def work() -> int:
        call()
        return SIZE

    return work
