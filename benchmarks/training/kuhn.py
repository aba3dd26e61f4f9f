"""The exact exploitability of a policy in Kuhn poker, from a walk through the whole game."""

from collections import defaultdict
from typing import Any

import planets_env as pe

GAME = "kuhn_poker"
_DEALS = 6

Worlds = list[tuple[pe.Game, float]]
"""Games that have had the same moves, each with the odds that chance and the policy lead there."""


def exploitability(policy: Any) -> float:
    """The chips a hand that a best response wins, over both seats. An equilibrium has 0."""
    deals: dict[bytes, pe.Game] = {}
    for seed in range(200):
        game = pe.Game(GAME, seed)
        deals[game.view(0).observation.tobytes() + game.view(1).observation.tobytes()] = game
    assert len(deals) == _DEALS
    total = 0.0
    for seat in range(2):
        by_own_card: dict[bytes, Worlds] = defaultdict(list)
        for game in deals.values():
            by_own_card[game.view(seat).observation.tobytes()].append((game, 1 / _DEALS))
        total += sum(_best(worlds, seat, policy) for worlds in by_own_card.values())
    return total / 2


def _best(worlds: Worlds, seat: int, policy: Any) -> float:
    """The most that a seat can win in games that it cannot tell apart."""
    first = worlds[0][0]
    if first.done:
        return sum(odds * game.rewards[seat] for game, odds in worlds)
    own, values = first.to_act == seat, []
    for action in first.view(first.to_act).legal_actions():
        following = []
        for game, odds in worlds:
            share = 1.0 if own else policy.preferences(game.view(game.to_act))[action]
            following.append((after := game.clone(), odds * share))
            after.step(action)
        values.append(_best(following, seat, policy))
    return max(values) if own else sum(values)
