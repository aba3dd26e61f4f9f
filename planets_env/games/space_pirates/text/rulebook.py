"""The rules in brief, as the options in play have them."""

from typing import TYPE_CHECKING, cast

from planets_env.kit import items, round_limit

if TYPE_CHECKING:
    from planets_env.games.space_pirates.options import Options
    from planets_env.games.space_pirates.view import SpacePiratesView

_BATTLES = (
    "Battles: arriving on a planet where an opponent's ship lies with its crew starts a battle; "
    "the harbor is safe. Among several opponents pick one with attack:+k, k seats after yours. "
    "Each side rolls a six-sided die and the higher roll is ahead. Whoever is behind (on a tie the "
    "attacker, then the defender) chooses bang, which uses a bang treasure, or hold. A Bang wins, "
    "unless the other side answers with one, which makes a draw. Without a Bang the dice decide. "
    "The winner steals one face-down treasure from the loser, at random."
)


def rules_text(view: "SpacePiratesView") -> str:
    options, board = cast("Options", view.ruleset.options), view.board
    waiting = "at will" if options.may_stay else "only if you cannot fly"
    used = (
        "leaves the game and scores nothing" if view.advanced else "still scores, safe from theft"
    )
    paragraphs = [
        f"Space Pirates, {'advanced' if view.advanced else 'simple'} mode, for {view.players} "
        "players. Each planet starts with one face-down treasure, and the first to arrive takes "
        "it. The game ends when the last one is taken. Each treasure you have is a point; the most "
        f"points win, and tied leaders share the win. {round_limit(view)} "
        f"The treasures are {items(board.treasures.model_dump())}.",
        f"A turn: the die ({', '.join(board.die)}) is rolled and you do one thing. fly:<place> "
        "follows one path of the rolled color; on an asteroid roll nobody can fly. "
        f"You may wait {waiting}.",
        "Powers: you are stuck when no fly reaches a treasure. Then, on a color, refuel:<place> "
        "uses a fuel treasure to follow any path, and warp:<planet> uses a spaceship treasure to "
        "reach any planet. On an asteroid, dodge:<place> uses an asteroid treasure to follow any "
        f"path. A treasure works once; a used one {used}.",
        _bridges(options) if view.advanced else "",
        _BATTLES,
    ]
    return "\n\n".join(filter(None, paragraphs))


def _bridges(options: "Options") -> str:
    asteroids = "even" if options.bridge_in_asteroids else "but not"
    return (
        f"Rope bridges: when stuck, {asteroids} on an asteroid roll, bridge:<planet> sends your "
        "pirate over a bridge on foot. Your next turn is spent walking back, and meanwhile your "
        "empty ship cannot be attacked. A pirate who arrives on foot fights crewed ships and other "
        "pirates on foot; an arriving ship leaves those on foot alone."
    )
