"""The few plans that are worth playouts in each view, and what is expected of them."""

from typing import NamedTuple, Self

import numpy as np

from planets_agents.knowledge import knowledge_of
from planets_agents.search.playouts import Playouts
from planets_env import Views
from planets_env.kit import MAX_SEED, NO_ACTION, Array, derive_each

TEMPERATURE = 0.01
"""The chance to win by which an action is taken to trail one that is e times as likely."""
IN_DOUBT = 0.05
"""An action that trails the policy's favorite by more is not tried."""
MOST_ACTIONS = 4
MOST_OFFERS = 3
SAMPLES_AN_OFFER = 2


class Candidates(NamedTuple):
    """Each array is by view and candidate."""

    plans: Array
    priors: Array
    """The expected lead over the policy's favorite, or `-inf` where there is no candidate."""

    @classmethod
    def in_doubt(cls, leads: Array) -> Self:
        """The best actions, from every action's expected lead."""
        actions = np.argsort(-leads, axis=1, kind="stable")[:, :MOST_ACTIONS]
        priors = np.take_along_axis(leads, actions, axis=1)
        return cls(actions[..., None], np.where(priors >= -IN_DOUBT, priors, -np.inf))

    def with_offers(self, views: Views, seeds: Array, playouts: Playouts) -> Self:
        """Add the trades that the opponent agrees to and that the critic likes best."""
        if (list_offers := knowledge_of(views.ruleset.engine).list_offers) is None:
            return self
        offers = [list_offers(view) for view in views]
        (count, width), length = self.priors.shape, max(each.shape[1] for each in offers)
        plans = np.full((count, width + MOST_OFFERS, length), NO_ACTION)
        priors = np.full(plans.shape[:2], -np.inf)
        plans[:, :width, :1], priors[:, :width] = self
        rows = np.repeat(np.arange(count), [len(each) for each in offers])
        if len(rows):
            listed = np.concatenate(offers)
            gains = _gains(views, rows, listed, seeds, playouts)
            order = np.lexsort((-gains, rows))
            places = np.arange(len(rows)) - np.searchsorted(rows, rows)
            best = (places < MOST_OFFERS) & (gains[order] >= -IN_DOUBT)
            to = rows[best], width + places[best]
            plans[to], priors[to] = listed[order[best]], gains[order[best]]
        return type(self)(plans, priors)


def expected_leads(probabilities: Array) -> Array:
    """What a policy's probabilities say of each action's lead over its favorite."""
    with np.errstate(divide="ignore"):
        ratios = probabilities / probabilities.max(axis=1, keepdims=True)
        leads: Array = TEMPERATURE * np.log(ratios, dtype=float)
    return leads


def _gains(views: Views, rows: Array, offers: Array, seeds: Array, playouts: Playouts) -> Array:
    """The critic's mean gain from each offer, or `-inf` if it never came to a trade."""
    gains, traded = np.zeros(len(rows)), np.zeros(len(rows), bool)
    everyone, no_plans = np.arange(len(views)), np.zeros((len(views), 0), np.int64)
    for number in range(SAMPLES_AN_OFFER):
        drawn = derive_each(seeds, MAX_SEED - number)  # Apart from the samples that judge them.
        before, _ = playouts.at_once(views, everyone, no_plans, drawn)
        after, completed = playouts.at_once(views, rows, offers, drawn[rows])
        gains += completed * (after - before[rows]) / SAMPLES_AN_OFFER
        traded |= completed
    return np.where(traded, gains, -np.inf)
