"""Lists the trades that a search may try: the seat's cards for those that it has counted."""

from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import combinations_with_replacement, product
from typing import Any

import numpy as np

from planets_env.kit import NO_ACTION, Array

MOST_CARDS = 2
"""On each side. Three would make several times as many offers."""


def list_offers(view: Any) -> Array:
    """The actions that are left of each trade that the seat could close, a row each."""
    ids = {name: action for action, name in enumerate(view.action_names)}
    plans = [[ids[name] for name in plan] for plan in _plans(view)]
    offers = np.full((len(plans), 2 * MOST_CARDS + 2), NO_ACTION)
    for row, plan in zip(offers, plans, strict=True):
        row[: len(plan)] = plan
    return offers


def _plans(view: Any) -> Iterator[list[str]]:
    phase = view.phase
    if phase in ("answer", "partner"):
        names = (view.action_names[action] for action in view.legal_actions())
        yield from ([name] for name in names if name != "counter")
    elif phase in ("give", "want", "offer") or (phase == "act" and view.offers_left):
        hands, most = view.hands, min(view.ruleset.options.max_trade_cards, MOST_CARDS)
        given, wanted = (view.offer.give, view.offer.want) if view.offer else ({}, {})
        gives = list(_sides(hands[view.seat], given, 0 if phase == "want" else most))
        for steps in range(1, view.players):
            wants = _sides(hands[(view.seat + steps) % view.players], wanted, most)
            for want, give in product(wants, gives):
                if not {*give, *given} & {*want, *wanted}:
                    cards = [*map("give:{}".format, give), *map("want:{}".format, want)]
                    yield [*cards, "propose", f"partner:+{steps}"]


def _sides(
    hand: Mapping[str, int], listed: Mapping[str, int], most: int
) -> Iterator[tuple[str, ...]]:
    """The ways to add cards of a hand to those that are listed, so that there is at least one."""
    spare, count = Counter(hand) - Counter(listed), sum(listed.values())
    for more in range(0 if count else 1, max(most - count, 0) + 1):
        for cards in combinations_with_replacement(spare, more):
            if all(cards.count(card) <= spare[card] for card in cards):
                yield cards
