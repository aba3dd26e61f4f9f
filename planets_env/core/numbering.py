"""A checksum of the action names, since a game numbers its places by their order in the rules."""

import zlib

from planets_env._util.errors import InvalidInput
from planets_env.core.ruleset import Ruleset


def numbering(ruleset: Ruleset) -> int:
    return zlib.crc32("\n".join(ruleset.action_names).encode())


def check_numbering(saved: int | None, ruleset: Ruleset, source: str) -> None:
    """Refuse a file whose rules no longer give the action ids that it was saved with."""
    if saved not in (None, numbering(ruleset)):
        raise InvalidInput(
            f"{source}: rules: places or tiles were renamed or put in another order, "
            "perhaps by a tool that sorts keys."
        )
