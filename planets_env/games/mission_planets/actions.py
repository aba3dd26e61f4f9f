"""The actions and events of Mission Planets."""

from planets_env.games.mission_planets.state import (
    CARD_KINDS,
    MAX_PLANETS,
    MAX_PLAYERS,
    MAX_SPACE_TILES,
    MAX_TILES,
    PLANET_KINDS,
)
from planets_env.kit import Code, kind_of_each


class Action(Code):
    """The first id of each kind. An action with a target adds the target's number."""

    END_TURN = 0
    FOUND = END_TURN + 1
    PLAY__FUEL = FOUND + 1
    PLAY__BLACK_HOLE = PLAY__FUEL + 1
    PLACE = PLAY__BLACK_HOLE + 1
    JUMP = PLACE + MAX_SPACE_TILES
    SPEND = JUMP + MAX_TILES
    WARP = SPEND + PLANET_KINDS
    EXTRA = WARP + MAX_PLANETS
    METEORITE = EXTRA + PLANET_KINDS
    INVADE = METEORITE + MAX_PLANETS
    PAY = INVADE + MAX_PLANETS
    FIGHT = PAY + CARD_KINDS
    DISCARD = FIGHT + 1
    GIVE = DISCARD + CARD_KINDS
    WANT = GIVE + CARD_KINDS
    PROPOSE = WANT + CARD_KINDS
    ACCEPT = PROPOSE + 1
    DECLINE = ACCEPT + 1
    PARTNER = DECLINE + 1


ACTION_COUNT = Action.PARTNER + MAX_PLAYERS - 1
KIND_OF = kind_of_each(Action, ACTION_COUNT)


class Event(Code):
    ROLL_OFF = 1
    PLACE = 2
    ROLL = 3
    FREE_JUMP = 4
    TAKE = 5
    DRAW = 6
    PLAY = 7
    SPEND = 8
    JUMP = 9
    BLACK_HOLE = 10
    WARP = 11
    FOUND = 12
    TOLL = 13
    PAY = 14
    DUEL = 15
    SEIZE = 16
    INVADE = 17
    REPELLED = 18
    DESTROY = 19
    GIVE = 20
    WANT = 21
    PROPOSE = 22
    ACCEPT = 23
    DECLINE = 24
    NO_DEAL = 25
    TRADE = 26
    HAND_OVER = 27
    END_TURN = 28
    DISCARD = 29
    DISCARD_UNSEEN = 30
