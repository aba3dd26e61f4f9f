"""All that fixes a tournament's games."""

from collections.abc import Sequence
from functools import cached_property
from itertools import combinations, combinations_with_replacement
from math import comb
from operator import not_
from typing import Any

from pydantic import Field

from planets_env.kit import Domain, domain_seed
from planets_env.utils.checks import Model, Whole


class Plan(Model):
    """Two runs with equal plans play the same games, so one may finish what the other began."""

    game: str
    players: Whole
    rules: dict[str, Any]
    """Those that differ from the defaults."""
    seed: Whole
    deals: Whole
    """For each lineup. All lineups play the same ones."""
    on_error: str
    agents: tuple[str, ...]
    identities: tuple[str | None, ...]
    """Each agent's version, or the hash of its weights or code."""
    critic: str | None = Field(default=None, exclude_if=not_)
    """The same for the critic, if luck is measured."""
    game_code: str | None = Field(default=None, exclude_if=not_)
    """The same for a game that is not one of ours."""

    @cached_property
    def lineups(self) -> list[tuple[int, ...]]:
        """Every choice of different agents or, if they are too few, every way to seat them all."""
        everybody = range(len(self.agents))
        if (spare_seats := self.players - len(everybody)) <= 0:
            return list(combinations(everybody, self.players))
        doubles = combinations_with_replacement(everybody, spare_seats)
        return [tuple(sorted([*everybody, *extra])) for extra in doubles]

    @property
    def match_seed(self) -> int:
        """Each lineup plays the deals of a match with the plan's seed."""
        return domain_seed(Domain.MATCH, self.seed)

    @property
    def games_a_lineup(self) -> int:
        return self.deals * self.players

    @property
    def games(self) -> int:
        """Counted without listing the lineups, of which there may be too many."""
        count, seats = len(self.agents), self.players
        return self.games_a_lineup * (comb(count, seats) or comb(seats - 1, count - 1))


def distinct(names: Sequence[str]) -> tuple[str, ...]:
    """Number the names that repeat: `greedy`, `greedy (2)`."""
    labels: list[str] = []
    for name in names:
        label, number = name, 1
        while label in labels or (number > 1 and label in names):
            number += 1
            label = f"{name} ({number})"
        labels.append(label)
    return tuple(labels)
