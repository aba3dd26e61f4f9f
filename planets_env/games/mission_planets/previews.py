"""Where each legal action leads, by the hand and the counts of the seat to act."""

from typing import Any

from planets_env.games.mission_planets.actions import ACTION_COUNT, KIND_OF, Action
from planets_env.games.mission_planets.outlook import POINT, outlook, points_of, reach_and_outlook
from planets_env.games.mission_planets.routes import (
    STANDING_SIZE,
    STANDING_WORDS,
    Standing,
    take_stand,
)
from planets_env.games.mission_planets.rules.bases import CARDS_FOR_A_BASE, owners_of
from planets_env.games.mission_planets.rules.scoring import (
    points,
    points_for,
    points_known,
    secret_points,
)
from planets_env.games.mission_planets.rules.trade import covers
from planets_env.games.mission_planets.rules.travel import (
    CARDS_FOR_A_JUMP,
    jumps_per_fuel,
    warp_targets,
)
from planets_env.games.mission_planets.state import (
    CARD_KINDS,
    FIRST_SPACE_TILE,
    PLANET_KINDS,
    UNPLACED,
    Card,
    Phase,
    State,
)
from planets_env.kit import (
    Array,
    Features,
    Row,
    as_cell,
    bit,
    everybody,
    ints,
    is_legal,
    lowest,
    measure_from_best,
    next_legal,
    part,
    rest,
    rule,
    scratch,
    seat_after,
    total,
)

QUARTERS = 4
QUARTER = POINT // QUARTERS
OUTLOOK_STEP = POINT // 32
MOST_QUARTERS, MOST_STEPS, MOST_CARDS, CERTAIN = 8, 16, 3, 24
INVASION_SUCCEEDS = CERTAIN * 3 // 8


def previews_for(actions: int) -> Any:
    """The record for a version with so many action ids."""

    class Previews(Features):
        preview_points: Row = ints(
            actions,
            high=MOST_QUARTERS,
            doc="Quarter points that each action gains at once, or takes from the average rival.",
        )
        preview_reach: Row = ints(
            actions,
            high=QUARTERS,
            doc="The reach after it: 4 for the best, and 1 less for each quarter point behind.",
        )
        preview_outlook: Row = ints(
            actions,
            high=MOST_STEPS,
            doc="The outlook after it: 16 for the best, and 1 less for each 1/32 point behind.",
        )
        preview_cost: Row = ints(
            actions, high=MOST_CARDS, doc="Cards that it gives up, or leaves to discard."
        )
        preview_risk: Row = ints(
            actions, high=CERTAIN, doc="Its chance of a setback or a refusal, in 24ths."
        )
        reach: int = ints(high=MOST_STEPS, doc="Quarter points that the present reach adds.")
        outlook: int = ints(high=MOST_STEPS, doc="Quarter points that the present outlook adds.")

    return Previews


Previews = previews_for(ACTION_COUNT)


@rule
def preview(state: State, out: Array) -> None:
    seen = Previews(out)
    now = preview_own_actions(state, seen)
    preview_draft(state, seen, now, state.give, state.want, rivals(state))
    if is_legal(state.legal, Action.ACCEPT):
        preview_deal(state, seen, now, Action.ACCEPT, state.turn_seat, state.want, state.give)
    for steps in range(1, state.players):
        action, partner = Action.PARTNER + steps - 1, seat_after(state, state.to_act, steps)
        if is_legal(state.legal, action):
            preview_deal(state, seen, now, action, partner, state.give, state.want)
    compare_actions(state, seen)


@rule
def rivals(state: State) -> int:
    return everybody(state) & ~bit(state.to_act)


@rule
def compare_actions(state: State, seen: Any) -> None:
    """A card in a draft has not moved yet, so it is compared only with the others of its side."""
    measure_from_best(seen.preview_reach, state.legal, 0, Action.GIVE, QUARTERS)
    row = seen.preview_outlook
    measure_from_best(row, state.legal, 0, Action.GIVE, MOST_STEPS)
    measure_from_best(row, state.legal, Action.GIVE, Action.WANT, MOST_STEPS)
    measure_from_best(row, state.legal, Action.WANT, Action.PROPOSE, MOST_STEPS)
    measure_from_best(row, state.legal, Action.PROPOSE, len(row), MOST_STEPS)


@rule
def _note(seen: Any, action: int, gained: int, change: int, cards: int, risk: int) -> None:
    """`change` is that of the outlook, so an action that gets no note leaves that as it is."""
    seen.preview_points[action] = max(0, min(gained // QUARTER, MOST_QUARTERS))
    seen.preview_outlook[action] = as_cell(change // OUTLOOK_STEP)
    seen.preview_cost[action] = max(0, min(cards, MOST_CARDS))
    seen.preview_risk[action] = risk


@rule
def preview_own_actions(state: State, seen: Any) -> int:
    """Preview all that is no part of a trade, and return the outlook as things stand."""
    seat = state.to_act
    standing = Standing(part(scratch(STANDING_WORDS), 0, STANDING_SIZE))
    reach = now = held = points(state, seat) * POINT
    if state.ship[seat] != UNPLACED:
        stand(state, seat, standing)
        reach, now = reach_and_outlook(state, standing)
    seen.reach = min((reach - held) // QUARTER, MOST_STEPS)
    seen.outlook = min((now - held) // QUARTER, MOST_STEPS)

    action = next_legal(state.legal, 0)
    while action < Action.GIVE:
        kind = KIND_OF[action]
        stand(state, seat, standing)
        cards = _play(state, standing, kind, action - kind)
        gained, risk = points_of(state, standing) * POINT - held, 0
        if kind == Action.PLAY__BLACK_HOLE:
            reach, after, risk = _after_black_hole(state, standing, now)
        elif kind == Action.FIGHT:
            reach, after, risk = _after_fight(state, standing)
        else:
            reach, after = reach_and_outlook(state, standing)
        if kind == Action.METEORITE or kind == Action.INVADE:
            chance = CERTAIN if kind == Action.METEORITE else INVASION_SUCCEEDS
            own_loss = _loss(state, seat, action - kind) * chance // CERTAIN
            gained += _rivals_loss(state, action - kind) * chance // CERTAIN - own_loss
            reach, after, risk = reach - own_loss, after - own_loss, CERTAIN - chance
        elif kind == Action.FOUND and owners_of(state, standing.ship):
            risk = CERTAIN
        _note(seen, action, gained, after - now, cards, risk)
        seen.preview_reach[action] = as_cell((reach - held) // QUARTER)
        action = next_legal(state.legal, action + 1)
    return now


@rule
def stand(state: State, seat: int, standing: Standing) -> None:
    """A seat's standing, as far as the seat to act has counted its hand."""
    take_stand(state, seat, state.known[state.to_act, seat], standing)
    if seat == state.turn_seat and state.phase != Phase.DISCARD:
        standing.may_act, standing.jumps = 1, state.jumps
        if state.phase == Phase.FUEL_JUMP or state.phase == Phase.SPEND_JUMP:
            _buy_jumps(standing, 1)


@rule
def _buy_jumps(standing: Standing, jumps: int) -> None:
    standing.jumps += jumps
    standing.must_jump = 1


@rule
def _play(state: State, standing: Standing, kind: int, target: int) -> int:
    """Do to a standing what an action does before any die, and return how many cards that costs."""
    seat, hand = state.to_act, standing.hand
    if kind == Action.END_TURN:
        standing.may_act = standing.jumps = 0
        return state.hand_size[seat] - state.hand_limit
    if kind == Action.JUMP:
        standing.ship, standing.must_jump = target, 0
        standing.jumps -= 1
    elif kind == Action.PLACE:
        standing.ship, standing.may_act = FIRST_SPACE_TILE + target, 0
    elif kind == Action.WARP:
        standing.ship = target
    elif kind == Action.FOUND:
        hand[state.kind_of[standing.ship]] -= CARDS_FOR_A_BASE
        standing.bases |= bit(standing.ship)
    elif kind == Action.PLAY__FUEL:
        hand[Card.FUEL] -= 1
        _buy_jumps(standing, jumps_per_fuel(state, seat))
    elif kind == Action.SPEND:
        hand[target] -= CARDS_FOR_A_JUMP
        _buy_jumps(standing, 1)
    elif kind == Action.EXTRA:
        hand[Card.EXTRA_PLANET] -= 1
        hand[target] += 1
    elif kind == Action.PAY or kind == Action.DISCARD:
        hand[target] -= 1
    elif kind == Action.PLAY__BLACK_HOLE:
        hand[Card.BLACK_HOLE] -= 1
    elif kind == Action.METEORITE:
        hand[Card.METEORITE] -= 1
    elif kind == Action.INVADE:
        hand[Card.ALIEN_INVASION] -= 1
    return state.hand_size[seat] - total(hand, 0, CARD_KINDS)


@rule
def _after_black_hole(state: State, standing: Standing, now: int) -> tuple[int, int, int]:
    """The mean reach and outlook on each face's best planet, and the chance of a worse outlook."""
    reaches = outlooks = setbacks = 0
    for kind in range(PLANET_KINDS):
        planets, best_reach, best_outlook = warp_targets(state, state.to_act, kind), 0, 0
        while planets:
            standing.ship = lowest(planets)
            planets = rest(planets)
            reach, after = reach_and_outlook(state, standing)
            best_reach, best_outlook = max(best_reach, reach), max(best_outlook, after)
        reaches += best_reach
        outlooks += best_outlook
        setbacks += CERTAIN * (best_outlook < now)
    return reaches // PLANET_KINDS, outlooks // PLANET_KINDS, setbacks // PLANET_KINDS


@rule
def _after_fight(state: State, standing: Standing) -> tuple[int, int, int]:
    """The mean reach and outlook, and the chance of a loss: half of all fights cost a card."""
    size = state.hand_size[state.to_act]
    reach, after = reach_and_outlook(state, standing)
    if not size:
        return reach, after, 0
    reaches, outlooks = reach * size, after * size
    for card in range(CARD_KINDS):
        copies = standing.hand[card]
        if copies:
            standing.hand[card] -= 1
            reach, after = reach_and_outlook(state, standing)
            reaches += copies * reach
            outlooks += copies * after
            standing.hand[card] += 1
    return reaches // (2 * size), outlooks // (2 * size), CERTAIN // 2


@rule
def _loss(state: State, seat: int, planet: int) -> int:
    """What a seat loses if a planet's bases are destroyed."""
    cards, left = state.known[state.to_act, seat], state.bases[seat] & ~bit(planet)
    kept = points_for(state, left) + secret_points(state, left, cards)
    return (points_known(state, state.to_act, seat) - kept) * POINT


@rule
def _rivals_loss(state: State, planet: int) -> int:
    """The same for the average rival."""
    owners, loss = owners_of(state, planet) & rivals(state), 0
    while owners:
        loss += _loss(state, lowest(owners), planet)
        owners = rest(owners)
    return loss // (state.players - 1)


@rule
def _exchange(state: State, seat: int, gives: Row, gets: Row, standing: Standing) -> None:
    stand(state, seat, standing)
    for card in range(CARD_KINDS):
        standing.hand[card] = max(standing.hand[card] + gets[card] - gives[card], 0)


@rule
def _known_to_hold(state: State, seats: int, card: int, amount: int) -> bool:
    while seats:
        if state.known[state.to_act, lowest(seats), card] >= amount:
            return True
        seats = rest(seats)
    return False


@rule
def preview_draft(state: State, seen: Any, now: int, give: Row, want: Row, asked: int) -> None:
    """Preview one more card on either side, and `propose`, as if one of `asked` were to accept.

    A card that none of them is known to hold is a risk, and brings nothing.
    """
    standing = Standing(part(scratch(STANDING_WORDS), 0, STANDING_SIZE))
    action = next_legal(state.legal, Action.GIVE)
    if action > Action.PROPOSE:
        return
    _exchange(state, state.to_act, give, want, standing)
    as_drafted, given = outlook(state, standing), total(give, 0, CARD_KINDS)
    while action < Action.PROPOSE:
        gives = action < Action.WANT
        card, change = (action - Action.GIVE, -1) if gives else (action - Action.WANT, 1)
        if gives or _known_to_hold(state, asked, card, want[card] + 1):
            standing.hand[card] += change
            _note(seen, action, 0, outlook(state, standing) - as_drafted, given + gives, 0)
            standing.hand[card] -= change
        else:
            _note(seen, action, 0, 0, given, CERTAIN)
        action = next_legal(state.legal, action + 1)
    if action == Action.PROPOSE:
        _note(seen, action, 0, as_drafted - now, given, refusal_risk(state, want, asked))


@rule
def refusal_risk(state: State, want: Row, asked: int) -> int:
    """Certain, unless one of the seats is known to hold the cards."""
    while asked:
        if covers(state.known[state.to_act, lowest(asked)], want):
            return 0
        asked = rest(asked)
    return CERTAIN


@rule
def preview_deal(
    state: State, seen: Any, now: int, action: int, partner: int, gives: Row, gets: Row
) -> None:
    """Preview a trade on fixed terms. What it brings the average rival counts against it."""
    seat = state.to_act
    standing = Standing(part(scratch(STANDING_WORDS), 0, STANDING_SIZE))
    stand(state, partner, standing)
    partners_gain = -outlook(state, standing)
    _exchange(state, partner, gets, gives, standing)
    partners_gain += outlook(state, standing)
    _exchange(state, seat, gives, gets, standing)
    gained = (points_of(state, standing) - points(state, seat)) * POINT
    change = outlook(state, standing) - now - partners_gain // (state.players - 1)
    _note(seen, action, gained, change, total(gives, 0, CARD_KINDS), 0)
