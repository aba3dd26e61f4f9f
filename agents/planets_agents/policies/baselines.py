"""The trained policies that ship."""

from functools import lru_cache
from pathlib import Path

import numpy as np

from planets_agents.knowledge import shipped_policy
from planets_agents.knowledge.seat_network import Weights
from planets_agents.policies.afterstate import AfterstatePolicy, read_only
from planets_agents.policies.bargainer import Bargainer, allows_bargaining
from planets_agents.policies.files import Header, read_policy
from planets_agents.policies.policy import Policy
from planets_env import InvalidInput, Ruleset
from planets_env.kit import Array
from planets_env.utils.checks import flag

Files = tuple[Path, ...]
"""Those of one policy. A later file's tensors take the place of an earlier one's."""


class Baseline(Policy):
    """The trained policy that ships for each game. It plays every player count.

    Args:
        deterministic: Take the likeliest action, where the default is to sample.
    """

    def __init__(self, deterministic: bool = False) -> None:
        # Which weights to load is known only once `bind` names the game.
        self.name, self._ruleset = "baseline", None
        self.deterministic = flag("baseline: deterministic", deterministic)

    def bind(self, ruleset: Ruleset) -> None:
        """Load the game's weights."""
        if (file := shipped_policy("baseline-v0", ruleset)) is None:
            raise InvalidInput(f"There is no baseline for {ruleset.id}. Train one: planets-train.")
        super().__init__(*read_policy(file), self.name, self.deterministic)
        super().bind(ruleset)


class BaselineV1(AfterstatePolicy):
    """A trained policy that ships. It plays every version, player count and world."""

    name = "baseline-v1"

    def __init__(self) -> None:
        self._ruleset = None
        self._files: Files = ()

    def bind(self, ruleset: Ruleset) -> None:
        """Load the game's weights."""
        if not (files := self._files_for(ruleset, ruleset.players)):
            raise InvalidInput(
                f"There is no {self.name} for {ruleset.id}. Train one: planets-train."
            )
        if files != self._files:
            super().__init__(*_read(files), self.name)
            self._files = files
        super().bind(ruleset)

    def _files_for(self, ruleset: Ruleset, players: int) -> Files:
        return _shipped(ruleset, "baseline-v1")


class BaselineV2(Bargainer, BaselineV1):
    """It has learned to bargain, and has values of their own for two seats.

    In a game without haggling it plays as `baseline-v1`.
    """

    name = "baseline-v2"

    def _files_for(self, ruleset: Ruleset, players: int) -> Files:
        if not (allows_bargaining(ruleset) and shipped_policy("baseline-v2", ruleset)):
            return super()._files_for(ruleset, players)
        return _trader_files(ruleset, players)

    def _networks_for(
        self, ruleset: Ruleset, states: Array, rows: Array
    ) -> list[tuple[Weights, Array]]:
        """A batch may mix games of two seats with larger ones."""
        players = ruleset.engine.state.column(read_only(states), "players")[rows]
        is_other = (players == 2) != (ruleset.players == 2)
        if not (self.header.trader and is_other.any()):
            return super()._networks_for(ruleset, states, rows)
        other = _trader_values(ruleset, int(players[is_other].min()))
        return [(self.weights, np.flatnonzero(~is_other)), (other, np.flatnonzero(is_other))]


def _shipped(ruleset: Ruleset, *folders: str) -> Files:
    return tuple(file for folder in folders if (file := shipped_policy(folder, ruleset)))


def _read(files: Files) -> tuple[Header, dict[str, Array]]:
    header, tensors = read_policy(files[0])
    for file in files[1:]:
        tensors |= read_policy(file)[1]
    return header, tensors


def _trader_files(ruleset: Ruleset, players: int) -> Files:
    if players == 2:
        return _shipped(ruleset, "baseline-v2", "baseline-v2/two-seats")
    return _shipped(ruleset, "baseline-v2")


@lru_cache(maxsize=8)
def _trader_values(ruleset: Ruleset, players: int) -> Weights:
    return Weights.of(_read(_trader_files(ruleset, players))[1])
