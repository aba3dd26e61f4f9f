"""What the play page and the replay page share: scripts, styles and the need for a picture."""

from pathlib import Path

from planets_env import InvalidInput, Ruleset, View

FOLDER = Path(__file__).parent


def check_drawn(
    ruleset: Ruleset, wanted: str, instead: str = "Its story can be told in words."
) -> None:
    """Refuse what cannot be made of a game that has no picture."""
    if (ruleset.spec.view or View).svg is View.svg:
        raise InvalidInput(f"{ruleset.id} has no picture, which {wanted} needs. {instead}")
