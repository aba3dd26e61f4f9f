"""The state of a game of Space Pirates."""

from planets_env.kit import BaseState, Code, Cube, Grid, Row, bit_sets, constant, flags, ints

MAX_PLAYERS = 4
MAX_PLANETS = 30
MAX_COLORS = 8
MAX_FACES = 20

HARBOR = MAX_PLANETS
"""Planets are numbered from 0 and the harbor comes last, so a planet's number is its place's."""
MAX_PLACES = MAX_PLANETS + 1
ABOARD = -1
ASTEROID_ROLL = MAX_COLORS
FARTHEST = 7


class Treasure(Code):
    PLAIN = 0
    SPACESHIP = 1
    FUEL = 2
    ASTEROID = 3
    BANG = 4


TREASURE_KINDS = len(Treasure)


class Phase(Code):
    MOVE = 0
    ATTACK = 1
    BANG = 2
    BANG_AFTER_HOLD = 3
    ANSWER_BANG = 4


class State(BaseState):
    """The board, the pieces on it, and who knows what."""

    advanced: int = flags(saved=False)
    may_stay: int = flags(saved=False)
    bridge_in_asteroids: int = flags(saved=False)

    planets: int = bit_sets(of=MAX_PLANETS, saved=False)
    face_count: int = ints(high=MAX_FACES, saved=False)
    faces: Row = ints(MAX_FACES, high=ASTEROID_ROLL, saved=False, doc="a color or the asteroid")
    faces_of: Row = ints(MAX_COLORS, high=MAX_FACES, saved=False, doc="faces of each color")
    # By place and roll. No path has the asteroid's color.
    paths: Grid = constant(bit_sets(MAX_PLACES, ASTEROID_ROLL + 1, of=MAX_PLACES))
    neighbors: Row = constant(bit_sets(MAX_PLACES, of=MAX_PLACES))
    bridges: Row = constant(bit_sets(MAX_PLACES, of=MAX_PLANETS))
    mix: Row = ints(TREASURE_KINDS, high=MAX_PLANETS, saved=False, doc="the board's treasures")
    supply: Row = ints(TREASURE_KINDS, high=MAX_PLANETS, doc="those in play; fewer in a position")

    phase: int = ints(high=max(Phase))
    roll: int = ints(high=ASTEROID_ROLL)
    stocked: int = bit_sets(of=MAX_PLANETS)
    treasure: Row = ints(MAX_PLANETS, high=max(Treasure), doc="counts on stocked planets only")
    ship: Row = ints(MAX_PLAYERS, high=HARBOR)
    pirate: Row = ints(MAX_PLAYERS, low=ABOARD, high=MAX_PLANETS - 1, doc="where, if on foot")

    hand: Grid = ints(MAX_PLAYERS, TREASURE_KINDS, high=MAX_PLANETS, doc="face-down treasures")
    hand_size: Row = ints(MAX_PLAYERS, high=MAX_PLANETS)
    used: Grid = ints(MAX_PLAYERS, TREASURE_KINDS, high=MAX_PLANETS)
    known: Cube = ints(
        MAX_PLAYERS + 1,
        MAX_PLAYERS,
        TREASURE_KINDS,
        high=MAX_PLANETS,
        doc="[observer, holder, kind]: the least number that the observer knows to be there; "
        "observer number `players` is somebody at the table who holds nothing",
    )

    defender: int = ints(high=MAX_PLAYERS - 1)
    attack_die: int = ints(high=6)
    defense_die: int = ints(high=6)

    treasure_distance: Row = ints(MAX_PLACES, high=FARTHEST, saved=False)
    treasure_odds: Row = ints(MAX_PLACES, high=MAX_FACES, saved=False)
    bridge_to_treasure: int = bit_sets(of=MAX_PLANETS, saved=False)
