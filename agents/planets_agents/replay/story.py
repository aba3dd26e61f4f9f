"""A recorded game in words."""

from planets_agents._evaluation.reports.formats import printable
from planets_agents.replay.scenes import Turns, Viewer, checked_viewer, scenes
from planets_env import Record, View
from planets_env.kit import outcome


def tell_story(record: Record, seat: Viewer = None, *, turns: Turns = None) -> str:
    """Every event, turn by turn. Given a seat, only as much as that seat saw.

    Args:
        turns: Tell only these, given as the first and the last.
    """
    viewer = checked_viewer(record, seat)
    lines = [headline(record, viewer)]
    lines += [f"  player_{at}: {printable(name)}" for at, name in enumerate(record.agents)]
    shown, turn = scenes(record, turns), 0
    for scene in shown:
        view = scene.view(viewer)
        told = [f"  {words}" for words in scene.news(view)]
        if view.turns != turn:
            turn = view.turns
            # The move that ends a turn also brings about the next turn's roll.
            rolls = [at for at, event in enumerate(scene.events) if event.kind == "roll"]
            at = rolls[-1] if rolls else len(told)
            told.insert(at, f"\nTurn {turn}, player_{view.turn_seat} (score {_score(view)})")
            if turns and turns[1] is not None and turn > turns[1]:
                return "\n".join(lines + told[:at])
            if scene is shown[0] and scene.moves:
                del told[:at]
        if scene.moves == 0 and told and not told[0].startswith("\n"):
            lines.append("\nSet-up")
        lines += told
    return "\n".join([*lines, "", ending(view)])


def headline(record: Record, viewer: Viewer) -> str:
    """The game and its seed. A seat is not told the seed, which gives away every secret."""
    whose = f"seed {record.seed}" if viewer is None else f"as player_{viewer} saw it"
    return f"{record.ruleset.id}, {record.ruleset.players} players, {whose}"


def ending(view: View) -> str:
    """How a record's last position stands."""
    if view.done:
        return f"{outcome(view)} Final score {_score(view)}."
    return f"The record ends before the game does, at {_score(view)}."


def _score(view: View) -> str:
    return " : ".join(map(str, view.scores))
