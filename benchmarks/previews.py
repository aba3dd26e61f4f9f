"""Times a step of a `Batch` with previews beside a plain one, in CPU time."""

import argparse
import statistics
import time
from typing import Any

import planets_env as pe
from benchmarks.tables import DOCS, publish, show

SIZE, ROUNDS, STEPS = 1024, 15, 20
GAMES: dict[str, tuple[str, dict[str, Any]]] = {
    "`space_pirates_advanced`": ("space_pirates_advanced", {}),
    "`space_pirates_advanced`, 4 seats": ("space_pirates_advanced", {"players": 4}),
    "`mission_planets`, no trade": ("mission_planets", {"max_offers": 0}),
    "`mission_planets`": ("mission_planets", {}),
    "`mission_planets-v1`": ("mission_planets-v1", {}),
    "`mission_planets-v1`, 4 seats": ("mission_planets-v1", {"players": 4}),
}


def nanoseconds_a_step(batch: pe.Batch, steps: int) -> float:
    began = time.process_time()
    for _ in range(steps):
        batch.step(batch.random_actions())
    return (time.process_time() - began) * 1e9 / steps / batch.size


def compare(name: str, rules: dict[str, Any]) -> list[str]:
    """The two batches play the same games, and take turns."""
    batches = [
        pe.Batch(name, SIZE, 0, threads=1, observe_previews=on, **rules) for on in (False, True)
    ]
    for batch in batches:
        nanoseconds_a_step(batch, 200)  # Compiles, and gets past the openings.
    rounds = [[nanoseconds_a_step(batch, STEPS) for batch in batches] for _ in range(ROUNDS)]
    plain, previewed = map(statistics.median, zip(*rounds, strict=True))
    ratio = statistics.median(on / off for off, on in rounds)
    return [f"{plain:,.0f} ns", f"{previewed:,.0f} ns", f"{ratio:.1f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--publish", action="store_true", help="rewrite the manual's table")
    arguments = parser.parse_args()
    table = [["Game", "Plain", "With previews", "Ratio"]]
    table += [[title, *compare(*game)] for title, game in GAMES.items()]
    show("previews", table)
    if arguments.publish:
        publish(DOCS / "previews.md", {"cost": table})


if __name__ == "__main__":
    main()
