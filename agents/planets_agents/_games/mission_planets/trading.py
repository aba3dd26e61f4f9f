"""Counts what each seat did in a game's trading, from its events."""

from collections.abc import Iterable, Sequence

from planets_env import Event

FIGURES = ("offers", "counters", "acceptances", "trades", "gifts", "cards_given", "cards_received")
_COUNTED_AS = {
    "propose": "offers",
    "propose_to": "offers",
    "counter": "counters",
    "accept": "acceptances",
    "hand_over": "cards_given",
    "trade": "trades",
}
_FOR_THE_OPPONENT = {"hand_over": "cards_received", "trade": "trades"}


def count_trades(moves: Iterable[Sequence[Event]], players: int) -> dict[str, list[int]]:
    """A trade counts for both sides, and also as the giver's gift if all cards go one way."""
    counts = {figure: [0] * players for figure in FIGURES}
    for events in moves:
        for event in events:
            if figure := _COUNTED_AS.get(event.kind):
                counts[figure][event.seat] += 1
            if figure := _FOR_THE_OPPONENT.get(event.kind):
                counts[figure][event.details["opponent"]] += 1
        givers = {event.seat for event in events if event.kind == "hand_over"}
        if len(givers) == 1:  # A move closes at most one trade.
            counts["gifts"][givers.pop()] += 1
    return counts
