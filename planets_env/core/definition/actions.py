"""Action ids and their names.

A game lists its kinds of action in a `Code` whose values are each kind's first id. A kind with
a target, such as `jump:<tile>`, takes one id for every target that any world could have.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import TypeVar

import numpy as np

from planets_env.core.engine._numba.compiler import Code
from planets_env.utils.arrays import Array

Kind = TypeVar("Kind", bound=Code)


def kind_of_each(kinds: Iterable[Code], action_count: int) -> Array:
    """For each action id, the first id of its kind."""
    firsts = np.array(sorted(kinds), np.int64)
    return firsts[np.searchsorted(firsts, np.arange(action_count), side="right") - 1]


def name_actions(
    kinds: type[Kind], action_count: int, targets: Mapping[Kind, Mapping[int, str]]
) -> tuple[str, ...]:
    """Name every id. One that this world has no target for is `kind:#n`, and never legal."""
    names = []
    for action, first in enumerate(kind_of_each(kinds, action_count).tolist()):
        kind, target = kinds(first), action - first
        if kind in targets:
            names.append(f"{kind.label}:{targets[kind].get(target, f'#{target}')}")
        else:
            names.append(kind.label.replace("__", ":"))
    return tuple(names)


def shared_names(namings: Iterable[Sequence[str]]) -> tuple[str, ...]:
    """Each id's name in all the worlds that have its target, or `kind:#n` where they disagree."""
    shared, firsts = [], dict[str, int]()
    for action, names in enumerate(zip(*namings, strict=True)):
        kind = names[0].partition(":")[0]
        unnamed = f"{kind}:#{action - firsts.setdefault(kind, action)}"
        given = set(names) - {unnamed} or {unnamed}
        shared.append(given.pop() if len(given) == 1 else unnamed)
    return tuple(shared)


def numbered(names: Sequence[str], first: int = 0) -> dict[int, str]:
    """Targets for `name_actions`, counted from `first`."""
    return dict(enumerate(names, first))


def seats_onward(max_players: int) -> dict[int, str]:
    """The targets `+1`, `+2` and so on."""
    return numbered([f"+{steps}" for steps in range(1, max_players)])


def spelling(action_name: str) -> str:
    """An action's name with case, spacing and separators taken out."""
    return "".join(letter for letter in action_name.casefold() if letter not in " \t\r\n_:")
