"""Where a meteorite or an invasion does most harm."""

from planets_agents._games.mission_planets.greedy.worth import POINT
from planets_env.games.mission_planets.rules.scoring import points_for, points_known, secret_points
from planets_env.games.mission_planets.state import MAX_PLANETS, State
from planets_env.kit import NO_ACTION, bit, has, next_legal, rule

NEAR_THE_WIN = 3


@rule
def is_near_the_win(state: State, observer: int, seat: int) -> bool:
    return points_known(state, observer, seat) + NEAR_THE_WIN >= state.points_to_win


@rule
def best_attack(state: State, first_action: int) -> int:
    """Wait for a target worth two points, unless the card would soon be discarded."""
    seat = state.turn_seat
    crowded = state.hand_size[seat] > state.hand_limit
    best, most = NO_ACTION, 0 if crowded else 2 * POINT // (state.players - 1) - 1
    action = next_legal(state.legal, first_action)
    while action < first_action + MAX_PLANETS:
        harm = _harm(state, action - first_action)
        if harm > most:
            best, most = action, harm
        action = next_legal(state.legal, action + 1)
    return best


@rule
def _harm(state: State, planet: int) -> int:
    seat, harm = state.turn_seat, 0
    for owner in range(state.players):
        if has(state.bases[owner], planet):
            left = state.bases[owner] & ~bit(planet)
            after = points_for(state, left) + secret_points(state, left, state.known[seat, owner])
            loss = POINT * (points_known(state, seat, owner) - after)
            if owner == seat:
                harm -= 2 * loss
            elif is_near_the_win(state, seat, owner):
                harm += 2 * loss
            else:
                harm += loss // (state.players - 1)
    return harm
