"""Checks the keywords that an env passes on to its game."""

from collections.abc import Iterable

from planets_env.core.registry import find_game
from planets_env.utils.errors import InvalidInput, unknown

_SHARED = ("reward", "on_illegal", "render_mode", "record_to", "whole_offers")


def check_keywords(name: str, keywords: Iterable[str], *own: str) -> None:
    """Refuse a misspelled one here, where the suggestion can also be one of the env's `own`."""
    game_id, spec = find_game(name)
    known = [*spec.options.model_fields, *_SHARED, *own]
    for keyword in keywords:
        if keyword not in known:
            raise InvalidInput(f"{game_id}: {unknown('option', keyword, known)}")
