"""Where each action leads, up to the next turn's roll. The engine's own rules play it."""

from planets_env.games.mission_planets.actions import KIND_OF, Action
from planets_env.games.mission_planets.rules import decisions, trade, travel, turn
from planets_env.games.mission_planets.state import CARD_KINDS, MAX_PLANETS, Phase, State
from planets_env.kit import DIE_FACES, Code, has, next_legal, rule

INVASION_CHANCE = 3 / 8


class Moment(Code):
    IN_TURN = 0
    BEFORE_ROLL = 1


@rule
def is_trading(state: State) -> bool:
    return Phase.GIVE <= state.phase <= Phase.PARTNER


@rule
def withdraw_offer(state: State) -> None:
    if is_trading(state):
        trade.close_offer(state)
        state.to_act = state.turn_seat


@rule
def count_cases(state: State, action: int) -> int:
    """Trade is planned apart. While one is open, one action stands for the position as it is."""
    if action >= Action.GIVE:
        return int(is_trading(state) and action == next_legal(state.legal, 0))
    if action == Action.PLAY__BLACK_HOLE:
        return MAX_PLANETS
    if action == Action.FIGHT:
        return CARD_KINDS + 1
    return 2 if KIND_OF[action] == Action.INVADE else 1


@rule
def weigh_case(state: State, action: int, case: int) -> tuple[int, float]:
    """A black hole's cases are its planets, and a fight's the card that is lost, if any."""
    seat = state.turn_seat
    if action == Action.PLAY__BLACK_HOLE:
        kind = state.kind_of[case]
        return kind, has(travel.warp_targets(state, seat, kind), case) / DIE_FACES
    if action == Action.FIGHT:
        if case == CARD_KINDS:
            return case, 0.5 if state.hand_size[seat] else 1.0
        return case, 0.5 * state.hand[seat, case] / max(state.hand_size[seat], 1)
    if Action.INVADE <= action < Action.PAY:
        return case, INVASION_CHANCE if case else 1 - INVASION_CHANCE
    return 0, 1.0


@rule
def play_case(state: State, action: int, case: int) -> int:
    if action >= Action.GIVE:
        return int(Moment.IN_TURN)
    kind = KIND_OF[action]
    target = action - kind
    if kind == Action.PLAY__BLACK_HOLE:
        state.loaded_dice[0], state.loaded_dice_left = 1 + state.kind_of[case], 1
    elif kind == Action.INVADE or kind == Action.FIGHT:
        _load_duels(state, case > 0)
        if kind == Action.FIGHT and case < CARD_KINDS:
            kind, target = Action.PAY, case
    new_turn = decisions.play_until_roll(state, kind, target)
    if kind == Action.PLAY__BLACK_HOLE:
        travel.warp(state, case)
    turn.check_for_win(state)
    return Moment.BEFORE_ROLL if new_turn else Moment.IN_TURN


@rule
def _load_duels(state: State, won: bool) -> None:
    state.loaded_dice_left = 4
    for roll in range(4):
        state.loaded_dice[roll] = 1 + (roll % 2 == won)


@rule
def changes_rivals(action: int) -> bool:
    return action == Action.FOUND or Action.METEORITE <= action <= Action.FIGHT
