"""The actions and events of Space Pirates."""

from planets_env.games.space_pirates.state import MAX_PLACES, MAX_PLANETS, MAX_PLAYERS
from planets_env.kit import Code, kind_of_each


class Action(Code):
    """The first id of each kind. An action with a target adds the target's number."""

    FLY = 0
    REFUEL = FLY + MAX_PLACES
    DODGE = REFUEL + MAX_PLACES
    WARP = DODGE + MAX_PLACES
    BRIDGE = WARP + MAX_PLANETS
    ATTACK = BRIDGE + MAX_PLANETS
    WAIT = ATTACK + MAX_PLAYERS - 1
    BANG = WAIT + 1
    HOLD = BANG + 1


ACTION_COUNT = Action.HOLD + 1
KIND_OF = kind_of_each(Action, ACTION_COUNT)


class Event(Code):
    ROLL = 1
    WAIT = 2
    FLY = 3
    USE = 4
    CROSS = 5
    WALK_BACK = 6
    FIND = 7
    BATTLE = 8
    HOLD = 9
    BATTLE_WON = 10
    BATTLE_DRAWN = 11
    STEAL = 12
