"""How `greedy` plays Space Pirates. Values are in hundredths of a point."""

from planets_agents.knowledge.skills import Skill
from planets_env.games.space_pirates.actions import KIND_OF, Action
from planets_env.games.space_pirates.rules.battle import adversary, opponents_at
from planets_env.games.space_pirates.rules.treasures import points
from planets_env.games.space_pirates.state import Phase, State, Treasure
from planets_env.kit import (
    MAX_ACTIONS,
    bit,
    count,
    has,
    is_legal,
    lowest,
    next_legal,
    rest,
    rule,
    seat_after,
)

POINT = 100
NEVER = -(10**6)
DECISIVE = 10 * POINT
# These weights are rounded from a search over them, in games against `random` and itself.
PER_GOOD_FACE = 24
PER_TREASURE_NEARBY = 10
PER_PATH_TO_TREASURE = 10
PER_EXIT = 10  # Junctions will be passed again anyway, so outlying planets come first.
BEFORE_A_RIVAL = 30
SPACESHIP_KEPT = 70
BANG_KEPT = 35
TURN_SPENT_WALKING = 20


@rule
def choose(state: State, skills: int) -> int:
    if state.phase >= Phase.BANG:
        return Action.BANG if has(skills, Skill.POWERS) and _bang_pays(state) else Action.HOLD
    best = action = next_legal(state.legal, 0)
    best_value = NEVER
    while action < MAX_ACTIONS:
        value = _value(state, skills, KIND_OF[action], action - KIND_OF[action])
        if value > best_value:
            best, best_value = action, value
        action = next_legal(state.legal, action + 1)
    return best


@rule
def _bang_pays(state: State) -> bool:
    """A Bang is no costlier than a lost treasure. Only a draw with no loot at stake saves it."""
    losing = state.phase == Phase.ANSWER_BANG or state.attack_die != state.defense_die
    loot = state.hand_size[adversary(state, state.to_act)] > 0
    return is_legal(state.legal, Action.BANG) and (losing or loot)


@rule
def _value(state: State, skills: int, kind: int, target: int) -> int:
    seat = state.to_act
    if kind == Action.ATTACK:
        return _battle_value(state, skills, seat_after(state, seat, target + 1))
    if kind == Action.WAIT:
        return _prospect(state, state.ship[seat])
    if kind == Action.FLY:
        return _arrival_value(state, skills, target, False, 0) + _prospect(state, target)
    if kind == Action.BRIDGE:
        if not has(skills, Skill.BRIDGES):
            return NEVER
        walk = _prospect(state, state.ship[seat]) - TURN_SPENT_WALKING
        return _arrival_value(state, skills, target, True, 0) + walk
    if not has(skills, Skill.POWERS):
        return NEVER
    lost = state.advanced  # There a used treasure no longer scores.
    kept = min(SPACESHIP_KEPT, 10 * count(state.stocked)) if kind == Action.WARP else 0
    return _arrival_value(state, skills, target, False, lost) + _prospect(state, target) - kept


@rule
def _arrival_value(state: State, skills: int, place: int, on_foot: bool, points_paid: int) -> int:
    if state.stocked == bit(place):
        return _value_of_ending(state, 1 - points_paid)
    value = -points_paid * POINT
    if has(state.stocked, place):
        return value + POINT
    opponents = opponents_at(state, state.to_act, place, on_foot)
    best_battle = NEVER if opponents else 0
    while opponents:
        best_battle = max(best_battle, _battle_value(state, skills, lowest(opponents)))
        opponents = rest(opponents)
    return value + best_battle


@rule
def _value_of_ending(state: State, points_gained: int) -> int:
    """Taking the last treasure ends the game, which suits only a leader."""
    seat, rival = state.to_act, 0
    for steps in range(1, state.players):
        rival = max(rival, points(state, seat_after(state, seat, steps)))
    lead = points(state, seat) + points_gained - rival
    return POINT if lead == 0 else DECISIVE * max(-1, min(lead, 1))


@rule
def _battle_value(state: State, skills: int, opponent: int) -> int:
    """Each side wins the dice 5 times in 12. A Bang that is not answered wins the other 7 too."""
    seat = state.to_act
    to_win = POINT if state.hand_size[opponent] else 0
    to_lose = POINT if state.hand_size[seat] else 0
    own_bang = has(skills, Skill.POWERS) and state.hand[seat, Treasure.BANG] > 0
    their_bang = state.known[seat, opponent, Treasure.BANG] > 0
    bang_cost = 7 * (POINT if state.advanced else BANG_KEPT) // 12
    if own_bang and not their_bang:
        return to_win - bang_cost
    if their_bang and not own_bang:
        return bang_cost - to_lose
    return 5 * (to_win - to_lose) // 12


@rule
def _prospect(state: State, place: int) -> int:
    """What it is worth to start the next turn in a place."""
    nearby = others = state.neighbors[place]
    while others:
        nearby |= state.neighbors[lowest(others)]
        others = rest(others)
    nearby &= state.stocked & ~bit(place)
    # A stocked planet's own distance is 0, but its treasure will be gone by then.
    paths = 1 if state.treasure_odds[place] else 2 if nearby else 3
    beside_rivals = 0
    for steps in range(1, state.players):
        beside_rivals |= state.neighbors[state.ship[seat_after(state, state.to_act, steps)]]
    return (
        PER_GOOD_FACE * 6 * state.treasure_odds[place] // state.face_count
        + PER_TREASURE_NEARBY * count(nearby)
        - PER_PATH_TO_TREASURE * max(paths, state.treasure_distance[place])
        - PER_EXIT * count(state.neighbors[place])
        + BEFORE_A_RIVAL * has(beside_rivals & state.stocked, place)
    )
