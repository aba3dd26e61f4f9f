"""What a board calls the engine's actions and events."""

from planets_env.games.space_pirates.actions import ACTION_COUNT, Action, Event
from planets_env.games.space_pirates.board import ASTEROID_FACE, Board
from planets_env.games.space_pirates.state import ASTEROID_ROLL, MAX_PLAYERS, Treasure
from planets_env.kit import Detail, EventForm, EventForms, name_actions, seats_onward


def action_names(board: Board) -> tuple[str, ...]:
    moves = (Action.FLY, Action.REFUEL, Action.DODGE, Action.WARP, Action.BRIDGE)
    targets = dict.fromkeys(moves, board.place_names) | {Action.ATTACK: seats_onward(MAX_PLAYERS)}
    return name_actions(Action, ACTION_COUNT, targets)


def face_name(board: Board, roll: int) -> str:
    return ASTEROID_FACE if roll == ASTEROID_ROLL else board.colors[roll]


def event_forms(board: Board) -> EventForms:
    place = Detail("place", board.place_names.__getitem__)
    treasure = Detail("treasure", lambda kind: Treasure(kind).label)
    opponent = Detail("opponent")
    return {
        Event.ROLL: EventForm((Detail("face", lambda roll: face_name(board, roll)),)),
        Event.WAIT: EventForm(),
        Event.FLY: EventForm((place,)),
        Event.USE: EventForm((treasure,)),
        Event.CROSS: EventForm((place,)),
        Event.WALK_BACK: EventForm((place,)),
        Event.FIND: EventForm((place,), secret=treasure),
        Event.BATTLE: EventForm((opponent, Detail("die"), Detail("opponent_die"))),
        Event.HOLD: EventForm(),
        Event.BATTLE_WON: EventForm((opponent,)),
        Event.BATTLE_DRAWN: EventForm((opponent,)),
        Event.STEAL: EventForm((opponent,), secret=treasure),
    }
