"""Which rule speaks in each phase, and which rule plays each action."""

from planets_env.games.mission_planets.actions import KIND_OF, Action, Event
from planets_env.games.mission_planets.rules import attacks, bases, cards, trade, travel, turn
from planets_env.games.mission_planets.state import FIRST_SPACE_TILE, Phase, State
from planets_env.kit import allow, allow_each, rule, seat_after, tell


@rule
def allow_actions(state: State) -> None:
    phase = state.phase
    if phase == Phase.ACT:
        allow_own_actions(state)
        trade.allow_new_offer(state)
    elif phase == Phase.GIVE or phase == Phase.WANT:
        trade.allow_building_offer(state)
    elif phase == Phase.ANSWER or phase == Phase.PARTNER:
        trade.allow_answers(state)
    else:
        allow_follow_ups(state)


@rule
def allow_own_actions(state: State) -> None:
    """What the player in turn can do without anybody's consent."""
    allow(state, Action.END_TURN)
    travel.allow_travel(state)
    bases.allow_building(state)
    attacks.allow_attacks(state)


@rule
def allow_follow_ups(state: State) -> None:
    """The phases other than `ACT` that are no part of a trade."""
    phase = state.phase
    if phase == Phase.FUEL_JUMP or phase == Phase.SPEND_JUMP:
        allow_each(state, Action.JUMP, travel.jump_targets(state))
    elif phase == Phase.DISCARD:
        allow_each(state, Action.DISCARD, cards.cards_held(state, state.turn_seat))
    elif phase == Phase.WARP:
        travel.allow_warps(state)
    elif phase == Phase.TOLL:
        bases.allow_toll(state)
    else:
        turn.allow_placing(state)


@rule
def apply(state: State, action: int) -> None:
    kind = KIND_OF[action]
    if kind >= Action.GIVE:
        _negotiate(state, kind, action - kind)
    else:
        play_own_action(state, kind, action - kind)
    turn.check_for_win(state)


@rule
def play_own_action(state: State, kind: int, target: int) -> None:
    """Play any action that is no part of a trade."""
    if play_until_roll(state, kind, target):
        turn.begin_turn(state)


@rule
def play_until_roll(state: State, kind: int, target: int) -> bool:
    """Return whether a new turn has opened, which is yet to begin."""
    new_turn = False
    if kind == Action.END_TURN:
        tell(state, Event.END_TURN, state.turn_seat)
        new_turn = turn.close_turn(state)
    elif kind == Action.DISCARD:
        cards.discard(state, state.turn_seat, target)
        new_turn = turn.close_turn(state)
    elif kind == Action.PLACE:
        new_turn = turn.place_ship(state, FIRST_SPACE_TILE + target)
    else:
        _act(state, kind, target)
    return new_turn


@rule
def _act(state: State, kind: int, target: int) -> None:
    if kind == Action.JUMP:
        travel.jump(state, target)
    elif kind == Action.PLAY__FUEL:
        travel.burn_fuel(state)
    elif kind == Action.SPEND:
        travel.spend(state, target)
    elif kind == Action.PLAY__BLACK_HOLE:
        travel.enter_black_hole(state)
    elif kind == Action.WARP:
        travel.warp(state, target)
    elif kind == Action.FOUND:
        bases.found(state)
    elif kind == Action.EXTRA:
        bases.take_extra(state, target)
    elif kind == Action.PAY:
        bases.pay_toll(state, target)
    elif kind == Action.FIGHT:
        bases.fight_toll(state)
    elif kind == Action.METEORITE:
        attacks.hurl_meteorite(state, target)
    else:
        attacks.invade(state, target)


@rule
def _negotiate(state: State, kind: int, target: int) -> None:
    if kind == Action.GIVE:
        trade.offer_card(state, target)
    elif kind == Action.WANT:
        trade.want_card(state, target)
    elif kind == Action.PROPOSE:
        trade.propose(state)
    elif kind == Action.DECLINE:
        trade.decline(state)
    elif kind == Action.ACCEPT:
        trade.accept(state)
    else:
        trade.trade_with(state, seat_after(state, state.turn_seat, target + 1))
