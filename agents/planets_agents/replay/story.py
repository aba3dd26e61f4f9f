"""A recorded game in words."""

from planets_agents._story import Turn, narrate
from planets_agents.replay.scenes import Turns, Viewer, checked_viewer, scenes
from planets_agents.reports.formats import printable
from planets_env import Record, View
from planets_env.kit import outcome, seat_names


def tell_story(record: Record, seat: Viewer = None, *, turns: Turns = None) -> str:
    """Every event, turn by turn. Given a seat, only as much as that seat saw.

    Args:
        turns: Tell only these, given as the first and the last.
    """
    viewer = checked_viewer(record, seat)
    lines = [headline(record, viewer)]
    lines += [f"  player_{at}: {printable(name)}" for at, name in enumerate(record.agents)]
    names = seat_names(record.start().view(0))
    for scene in scenes(record, turns):
        view = scene.view(viewer)
        if not scene.steps and scene.entries and not isinstance(scene.entries[0], Turn):
            lines.append("\nSet-up")
        for entry in scene.entries:
            if not isinstance(entry, Turn):
                lines.append(f"  {narrate(entry, view)}")
            elif scene.steps or entry.number == view.turns:
                lines.append(f"\n{entry.heading(names)} (score {_score(view)})")
            else:  # The deal has played this turn's forced moves, and its score is gone.
                lines.append(f"\n{entry.heading(names)}")
    is_cut = turns and turns[1] is not None and turns[1] < record.standing.turns
    return "\n".join(lines if is_cut else [*lines, "", ending(view)])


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
