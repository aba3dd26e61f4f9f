"""The points within a seat's reach."""

from planets_env.games.mission_planets.routes import (
    GAIN_CELLS,
    SHORTFALLS,
    Standing,
    nearest,
    survey_routes,
)
from planets_env.games.mission_planets.rules.bases import CARDS_FOR_A_BASE, open_beside
from planets_env.games.mission_planets.rules.scoring import points_for, secret_points
from planets_env.games.mission_planets.state import PLANET_KINDS, Card, State
from planets_env.kit import count, rule, scratch

POINT = 960
"""Outlooks are whole numbers, so that every processor gets the same."""
WIN = 2 * POINT


@rule
def points_of(state: State, standing: Standing) -> int:
    return points_for(state, standing.bases) + secret_points(state, standing.bases, standing.hand)


@rule
def reach_and_outlook(state: State, standing: Standing) -> tuple[int, int]:
    """Two sums that begin with a seat's points, and include `WIN` if it can win in this turn.

    The reach adds the best route of this turn. The outlook adds the mean of two counts: the points
    in its sets, and the average of five best routes. Those are this turn's, and the ones with or
    without one more card and one more jump.
    """
    gains, points = scratch(GAIN_CELLS), points_of(state, standing)
    survey_routes(state, standing, 1, gains)
    in_this_turn = gains[0] if standing.may_act else 0
    held = points * POINT + (WIN if points + in_this_turn >= state.points_to_win else 0)
    on_routes = in_this_turn + gains[0] + gains[1] + gains[SHORTFALLS] + gains[SHORTFALLS + 1]
    ahead = (on_routes * POINT // 5 + _points_in_sets(state, standing)) // 2
    return held + in_this_turn * POINT, held + ahead


@rule
def outlook(state: State, standing: Standing) -> int:
    return reach_and_outlook(state, standing)[1]


@rule
def _points_in_sets(state: State, standing: Standing) -> int:
    """For each kind of planet: the share of its set bonus that is earned, and the next base.

    That base's points, with its own share of the bonus, are halved for each card that it lacks,
    and divided by one plus its distance.
    """
    hand, planets, in_sets = standing.hand, open_beside(state, standing.bases), 0
    for kind in range(PLANET_KINDS):
        left = planets & state.planets_of[kind]
        if left:
            bonus, size = state.set_bonus_of[kind] * POINT, count(state.planets_of[kind])
            each = state.points_of[kind] + (kind == Card.SAND) * hand[Card.TERRAFORMING]
            lacks = max(CARDS_FOR_A_BASE - hand[kind] - hand[Card.EXTRA_PLANET], 0)
            jumps = state.distance[standing.ship, nearest(state, standing.ship, left)]
            in_sets += bonus * (size - count(left)) // size
            in_sets += ((each * POINT + bonus // count(left)) >> lacks) // (1 + jumps)
    return in_sets
