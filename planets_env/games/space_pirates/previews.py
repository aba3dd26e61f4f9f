"""Where each legal action leads, by the hand and the counts of the seat to act."""

from planets_env.games.space_pirates.actions import ACTION_COUNT, KIND_OF, Action
from planets_env.games.space_pirates.rules.battle import adversary, opponents_at
from planets_env.games.space_pirates.rules.treasures import points
from planets_env.games.space_pirates.state import MAX_COLORS, Phase, State, Treasure
from planets_env.kit import (
    MAX_ACTIONS,
    Array,
    Features,
    Row,
    as_cell,
    bit,
    count,
    flags,
    has,
    ints,
    lowest,
    measure_from_best,
    meeting,
    next_legal,
    rest,
    rule,
    seat_after,
    template_of,
)

POINT = 960
"""Outlooks are whole numbers, so that every processor gets the same."""
WIN = 2 * POINT
TWELFTH, OUTLOOK_STEP = POINT // 12, POINT // 64
MOST_STEPS, MOST_LEAD, FEW, CERTAIN = 16, 3, 6, 12
WINS_THE_DICE = 5
"""In twelfths, as often as it loses them."""
_RINGS = 4


class Previews(Features):
    preview_points: Row = ints(
        ACTION_COUNT, high=12, doc="Twelfths of a treasure that each action can expect at once."
    )
    preview_outlook: Row = ints(
        ACTION_COUNT,
        high=MOST_STEPS,
        doc="The outlook after it: 16 for the best, and 1 less for each 1/64 point behind.",
    )
    preview_cost: Row = flags(ACTION_COUNT, doc="It uses a treasure, or costs the next turn.")
    preview_risk: Row = ints(
        ACTION_COUNT, high=CERTAIN, doc="Its chance to lose a treasure or the game, in twelfths."
    )
    lead: int = ints(high=2 * MOST_LEAD, doc="3 plus the lead over the best rival, capped.")
    few_left: int = ints(high=FEW, doc="Treasures still on planets, capped.")


@rule
def preview(state: State, out: Array) -> None:
    seen, seat = Previews(out), state.to_act
    seen.lead = MOST_LEAD + max(-MOST_LEAD, min(_lead(state), MOST_LEAD))
    seen.few_left = min(count(state.stocked), FEW)
    action = next_legal(state.legal, 0)
    while action < MAX_ACTIONS:
        kind = KIND_OF[action]
        if action >= Action.BANG:
            _preview_bang(state, seen, action)
        elif kind == Action.ATTACK:
            opponent = seat_after(state, seat, action - kind + 1)
            _note(seen, action, _preview_battle(state, seen, action, opponent, 0))
        else:
            _preview_move(state, seen, action)
        action = next_legal(state.legal, action + 1)
    measure_from_best(seen.preview_outlook, state.legal, 0, ACTION_COUNT, MOST_STEPS)


@rule
def _note(seen: Previews, action: int, outlook: int) -> None:
    seen.preview_outlook[action] = as_cell(outlook // OUTLOOK_STEP)


@rule
def _preview_move(state: State, seen: Previews, action: int) -> None:
    seat, way = state.to_act, int(KIND_OF[action])
    on_foot, uses_power = way == Action.BRIDGE, Action.REFUEL <= way <= Action.WARP
    place = state.ship[seat] if way == Action.WAIT else action - way
    ship = state.ship[seat] if on_foot else place
    finds, stocked = has(state.stocked, place), state.stocked & ~bit(place)
    gained = finds - (uses_power and state.advanced != 0)
    seen.preview_points[action] = CERTAIN * finds
    seen.preview_cost[action] = uses_power or on_foot

    spaceships = state.hand[seat, Treasure.SPACESHIP] - (way == Action.WARP)
    outlook = gained * POINT + _within_reach(state, ship, stocked, on_foot, spaceships)
    opponents = 0 if way == Action.WAIT else opponents_at(state, seat, place, on_foot)
    if opponents:
        outlook += _preview_battle(state, seen, action, _richest(state, opponents), uses_power)
    lead = _lead(state) + gained
    if not stocked:
        outlook += WIN * max(-1, min(lead, 1))
        seen.preview_risk[action] = CERTAIN * (lead < 0)
    _note(seen, action, outlook)


@rule
def _lead(state: State) -> int:
    most = 0
    for steps in range(1, state.players):
        most = max(most, points(state, seat_after(state, state.to_act, steps)))
    return points(state, state.to_act) - most


@rule
def _richest(state: State, seats: int) -> int:
    richest = lowest(seats)
    while seats:
        if state.hand_size[lowest(seats)] > state.hand_size[richest]:
            richest = lowest(seats)
        seats = rest(seats)
    return richest


@rule
def _preview_battle(state: State, seen: Previews, action: int, opponent: int, paid: int) -> int:
    """Note the stakes, and return the points to expect if a Bang is played rather than lose."""
    seat = state.to_act
    bang_edge = int(state.hand[seat, Treasure.BANG] > 0)
    bang_edge -= state.known[seat, opponent, Treasure.BANG] > 0
    wins = losses = WINS_THE_DICE
    if bang_edge:
        wins, losses = (CERTAIN, 0) if bang_edge > 0 else (0, CERTAIN)
    loot = wins * (state.hand_size[opponent] > 0)
    risk = losses * (state.hand_size[seat] > paid)
    seen.preview_points[action], seen.preview_risk[action] = loot, risk
    bangs = (CERTAIN - WINS_THE_DICE) * (bang_edge > 0 and state.advanced != 0)
    return (loot - risk - bangs) * TWELFTH


@rule
def _preview_bang(state: State, seen: Previews, action: int) -> None:
    """A treasure that changes hands counts twice, since the adversary gains what the seat loses."""
    seat = state.to_act
    other, answers = adversary(state, seat), state.phase == Phase.ANSWER_BANG
    if action == Action.BANG:
        unanswered = not answers and not state.known[seat, other, Treasure.BANG]
        steals = unanswered and state.hand_size[other] > 0
        seen.preview_points[action], seen.preview_cost[action] = CERTAIN * steals, 1
        _note(seen, action, (2 * steals - state.advanced) * POINT)
    else:
        loses = (answers or state.attack_die != state.defense_die) and state.hand_size[seat] > 0
        seen.preview_risk[action] = CERTAIN * loses
        _note(seen, action, -2 * loses * POINT)


@rule
def _within_reach(state: State, ship: int, stocked: int, walks_back: bool, spaceships: int) -> int:
    """Half the finds in two turns beyond the average rival's, and a quarter of those nearby.

    A spaceship brings one more treasure near, while there are four left for it.
    """
    if walks_back:
        finds = _finds_in_a_turn(state, ship, stocked)
    else:
        finds = _finds_in_two_turns(state, ship, stocked)
    nearby = _nearby(state, ship, stocked) + min(spaceships, count(stocked) // 4) * POINT
    theirs = 0
    for steps in range(1, state.players):
        rival = seat_after(state, state.to_act, steps)
        theirs += _finds_in_two_turns(state, state.ship[rival], stocked)
    return (finds - theirs // (state.players - 1)) // 2 + nearby // 4


@rule
def _nearby(state: State, place: int, stocked: int) -> int:
    """The treasures within four paths, each halved for every path to it."""
    neighbors, reached, nearby = template_of(state).neighbors, bit(place), 0
    for paths in range(1, _RINGS + 1):
        ring = meeting(neighbors, reached) & ~reached
        nearby += count(ring & stocked) * POINT >> paths
        reached |= ring
    return nearby


@rule
def _finds_in_a_turn(state: State, place: int, stocked: int) -> int:
    board, faces = template_of(state), 0
    if board.bridges[place] & stocked:
        return POINT
    for color in range(MAX_COLORS):
        faces += state.faces_of[color] * (board.paths[place, color] & stocked != 0)
    return faces * (POINT // state.face_count)


@rule
def _finds_in_two_turns(state: State, place: int, stocked: int) -> int:
    """The treasures to expect of the best flights and bridges, with no power and no rival."""
    board, finds = template_of(state), 0
    by_bridge = POINT if board.bridges[place] & stocked else 0
    by_waiting = _finds_in_a_turn(state, place, stocked)
    for face in range(state.face_count):
        flights = board.paths[place, state.faces[face]]
        best = by_bridge if flights else max(by_bridge, by_waiting)
        while flights:
            end = lowest(flights)
            flights = rest(flights)
            later = _finds_in_a_turn(state, end, stocked & ~bit(end))
            best = max(best, has(stocked, end) * POINT + later)
        finds += best
    return finds // state.face_count
