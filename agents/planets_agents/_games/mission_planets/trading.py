"""The actions with which seats trade, and counts of what they did with them."""

from collections.abc import Iterable, Sequence

import numpy as np

from planets_agents.knowledge import TradeActions
from planets_env import Event, Ruleset
from planets_env.kit import Array

METRICS = ("offers", "counters", "acceptances", "trades", "gifts", "cards_given", "cards_received")
_COUNTED_AS = {
    "propose": "offers",
    "propose_to": "offers",
    "counter": "counters",
    "accept": "acceptances",
    "hand_over": "cards_given",
    "trade": "trades",
}
_FOR_THE_OPPONENT = {"hand_over": "cards_received", "trade": "trades"}


def trade_actions(ruleset: Ruleset) -> TradeActions:
    """For either version. In version 1, `propose` takes in the offers to one seat."""
    kinds = np.array([name.partition(":")[0] for name in ruleset.action_names])

    def ids(*wanted: str) -> Array:
        return np.concatenate([np.flatnonzero(kinds == kind) for kind in wanted])

    return TradeActions(
        drafting=ids("give", "want"),
        closing=ids("propose", "partner", "accept", "decline"),
        accepting=ids("accept"),
        declining=ids("decline"),
    )


def count_trades(moves: Iterable[Sequence[Event]], players: int) -> dict[str, list[int]]:
    """A trade counts for both sides, and also as the giver's gift if all cards go one way."""
    counts = {metric: [0] * players for metric in METRICS}
    for events in moves:
        for event in events:
            if metric := _COUNTED_AS.get(event.kind):
                counts[metric][event.seat] += 1
            if metric := _FOR_THE_OPPONENT.get(event.kind):
                counts[metric][event.details["opponent"]] += 1
        givers = {event.seat for event in events if event.kind == "hand_over"}
        if len(givers) == 1:  # A move closes at most one trade.
            counts["gifts"][givers.pop()] += 1
    return counts
