"""A league of unlike traders, so that a learner meets more than its own conventions."""

import numpy as np

from planets_agents.knowledge.trader import GOODS, Stance, learned_stances
from planets_env.kit import Array


def draw_stances(count: int) -> Array:
    """Each trader has its own regard for gains and rivals, its own margin and its own prices."""
    uniform, normal = np.random.uniform, np.random.normal

    def some(share: float) -> Array:
        return uniform(size=count) < share

    stances = learned_stances(count)
    stances[:, Stance.LEARNED] = 0
    stances[:, Stance.OFFERS] = some(0.85)
    stances[:, Stance.COUNTERS] = some(0.5)
    stances[:, Stance.BOLDNESS] = normal(size=count)
    stances[:, Stance.SELFISH] = selfish = np.where(some(0.5), 1, uniform(size=count))
    stances[:, Stance.SPITE] = selfish * uniform(0, 1.5, count)
    stances[:, Stance.MARGIN] = np.where(some(0.2), 0.6, 0.12) * uniform(size=count)
    a_card = (1 - selfish) * uniform(0, 0.2, count)
    stances[:, Stance.PRICES :] = a_card[:, None] * uniform(0, 2, (count, GOODS))
    return stances


def with_whims(stances: Array) -> Array:
    """The less that a trader goes by the network's values, the more its prices stray for a time."""
    scripted = 1 - stances[..., Stance.LEARNED]
    spread = scripted * (0.02 + 0.2 * (1 - stances[..., Stance.SELFISH]))
    strayed = stances.copy()
    prices = strayed[..., Stance.PRICES :]
    prices += spread[..., None] * np.random.normal(size=prices.shape)
    return strayed


def exploring(stances: Array, temperature: float) -> Array:
    """For one decision each. The temperature is in chances to win, a quarter of the log-odds."""
    noisy = stances.copy()
    noisy[:, Stance.MARGIN] += np.random.normal(0, 4 * temperature, len(stances))
    noisy[:, Stance.BOLDNESS] += np.random.normal(0, 0.5, len(stances))
    return noisy
