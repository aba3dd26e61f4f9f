"""The rules in brief, as the options in play have them."""

from typing import TYPE_CHECKING, cast

from planets_env.kit import Rulebook, Section, items, round_limit

if TYPE_CHECKING:
    from planets_env.games.space_pirates.options import Options
    from planets_env.games.space_pirates.view import SpacePiratesView

_BATTLES = Section(
    "Battles",
    "arriving on a planet where an opponent's ship lies with its crew starts a battle; "
    "the harbor is safe. Among several opponents you pick one. Each side rolls a six-sided die and "
    "the higher roll is ahead. Whoever is behind (on a tie the attacker, then the defender) may "
    "play a Bang, which uses a bang treasure. A Bang wins, unless the other side answers with one, "
    "which makes a draw. Without a Bang the dice decide. The winner steals one face-down treasure "
    "from the loser, at random.",
)
_POWERS = Section(
    "Powers",
    "you are stuck when no path of the rolled color leads to a treasure. Then you may use "
    "a treasure in place of flying:",
    (
        "A fuel treasure, on a color, takes you along any path.",
        "A spaceship treasure, on a color, takes you to any planet.",
        "An asteroid treasure, on an asteroid roll, takes you along any path.",
    ),
)


def describe_rules(view: "SpacePiratesView") -> Rulebook:
    options, board = cast("Options", view.ruleset.options), view.board
    waiting = "at will" if options.may_stay else "only if you cannot fly"
    used = (
        "leaves the game and scores nothing" if view.advanced else "still scores, safe from theft"
    )
    goal = "have the most treasures when the last one is found."
    game = (
        f"This is Space Pirates, {'advanced' if view.advanced else 'simple'} mode, for "
        f"{view.players} players. Tied leaders share the win. {round_limit(view)}"
    )
    points = (
        "each treasure you have is a point. Each planet starts with one, face down, and "
        f"the first to arrive takes it. The treasures are {items(board.treasures.model_dump())}. "
        f"A treasure's power works once, and a used one {used}."
    )
    turn = (
        f"the die ({', '.join(board.die)}) is rolled and you do one thing. Flying along "
        "one path of the rolled color is free; on an asteroid roll nobody can fly. "
        f"You may wait {waiting}."
    )
    sections = [
        Section("Goal", f"{goal} {game}"),
        Section("Points", points),
        Section("A turn", turn),
        _POWERS,
    ]
    if view.advanced:
        sections.append(Section("Rope bridges", _bridges(options)))
    return Rulebook([*sections, _BATTLES], goal)


def _bridges(options: "Options") -> str:
    asteroids = "even" if options.bridge_in_asteroids else "but not"
    return (
        f"when stuck, {asteroids} on an asteroid roll, you may send your pirate "
        "over a bridge on foot. That costs your next turn, which is spent walking back. Meanwhile "
        "your empty ship cannot be attacked. A pirate who arrives on foot fights crewed ships and "
        "other pirates on foot; an arriving ship leaves those on foot alone."
    )
