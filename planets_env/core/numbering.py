"""A checksum of the action names, since a game numbers its places by their order in the rules."""

import zlib
from collections.abc import Mapping
from itertools import chain
from typing import Any

from planets_env.core.ruleset import Ruleset
from planets_env.utils.errors import InvalidInput
from planets_env.utils.exact import EXACT, ORDERED_TABLE


def numbering(ruleset: Ruleset) -> int:
    namings = [ruleset.action_names] if ruleset.named_alike else ruleset.names_by_world
    return zlib.crc32("\n".join(chain(*namings)).encode())


def check_numbering(saved: int | None, ruleset: Ruleset, source: str) -> None:
    """Refuse a file whose rules no longer give the action ids that it was saved with."""
    if saved not in (None, numbering(ruleset)):
        raise InvalidInput(
            f"{source}: rules: places or tiles were renamed or put in another order, "
            "perhaps by a tool that sorts keys."
        )


def refuse_sorted_board(rules: Mapping[str, Any], source: str) -> None:
    """For a file with no checksum: a board was never written with its own keys in that order."""
    for option in rules.values():
        if isinstance(option, dict) and ORDERED_TABLE in option and list(option) == sorted(option):
            raise InvalidInput(
                f"{source}: its keys were sorted, which may have put its places in another order. "
                f'Load the original, or add "{EXACT}": {{}} if their order is still right.'
            )
