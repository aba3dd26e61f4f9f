"""From files to policies, the shipped ones included."""

import os
from collections.abc import Callable, Mapping
from functools import partial
from importlib.metadata import entry_points
from pathlib import Path

import numpy as np

from planets_agents.knowledge import shipped_policy
from planets_agents.knowledge.seat_network import Weights
from planets_agents.policies.afterstate import AfterstatePolicy, read_only
from planets_agents.policies.bargainer import Bargainer, allows_bargaining
from planets_agents.policies.base import BasePolicy
from planets_agents.policies.files import POLICY_FILE, Header, file_digest, read_policy
from planets_agents.policies.policy import Policy
from planets_agents.policies.recurrent import RecurrentPolicy
from planets_env import InvalidInput, Ruleset
from planets_env.kit import Array
from planets_env.utils.checks import flag


def make_policy(
    header: Header, tensors: Mapping[str, Array], name: str, deterministic: bool = False
) -> BasePolicy | RecurrentPolicy:
    """The kind of policy that a header names."""
    if header.trader:
        return Bargainer(header, tensors, name, deterministic)
    kinds: dict[str, type[BasePolicy | RecurrentPolicy]]
    kinds = {"afterstate": AfterstatePolicy, "gru": RecurrentPolicy}
    return kinds.get(header.network, Policy)(header, tensors, name, deterministic)


def _starts_as_zip(file: Path) -> bool:
    """Unlike `zipfile.is_zipfile`, this knows one that was cut short, and no weights fool it."""
    if not os.access(file, os.R_OK):
        return False
    with file.open("rb") as content:
        return content.read(4) == b"PK\3\4"


def load_policy(
    path: str | os.PathLike[str], deterministic: bool = False, unwrapped: bool = False
) -> BasePolicy | RecurrentPolicy:
    """Read a policy file, a run folder or, with the `train` extra, a Stable-Baselines3 `.zip`.

    `unwrapped` vouches that no wrapper changed a `.zip`'s observations, where it cannot tell.
    """
    file = Path(path)
    if file.is_dir():
        file /= POLICY_FILE
        if not file.exists():
            raise InvalidInput(
                f"{path}: is not a run folder with a {POLICY_FILE}. If its agent is too special "
                "for that file, use planets_training.load_run."
            )
    if not file.is_file():
        raise InvalidInput(f"{file}: there is no such file.")
    read: Callable[[Path], tuple[Header, dict[str, Array]]] = read_policy
    if _starts_as_zip(file):  # It needs torch, which only the training package may import.
        read_zip = entry_points(group="planets_agents.policy_readers")["zip"].load()
        read = partial(read_zip, unwrapped=flag(f"{path}: unwrapped", unwrapped))
    elif unwrapped:
        raise InvalidInput(f"{path}: unwrapped is for a .zip. A policy file holds its wrappers.")
    while True:  # Training may replace the file between its digest and its weights.
        digest = file_digest(file)
        header, tensors = read(file)
        if file_digest(file) == digest:
            break
    policy = make_policy(header, tensors, os.fspath(path), deterministic)
    policy.file_digest = digest
    return policy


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
        self._ruleset, self._file = None, Path()

    def _file_for(self, ruleset: Ruleset) -> Path | None:
        return shipped_policy("baseline-v1", ruleset)

    def bind(self, ruleset: Ruleset) -> None:
        """Load the game's weights."""
        if (file := self._file_for(ruleset)) is None:
            raise InvalidInput(
                f"There is no {self.name} for {ruleset.id}. Train one: planets-train."
            )
        if file != self._file:
            super().__init__(*read_policy(file), self.name)
            self._file = file
        super().bind(ruleset)


class BaselineV2(Bargainer, BaselineV1):
    """It has learned to bargain. In a game without haggling it plays as `baseline-v1`."""

    name = "baseline-v2"

    def __init__(self) -> None:
        BaselineV1.__init__(self)
        self._for_two = BaselineV1()

    def bind(self, ruleset: Ruleset) -> None:
        """Load the game's weights."""
        super().bind(ruleset)
        self._for_two.bind(ruleset)

    def _networks_for(
        self, ruleset: Ruleset, states: Array, rows: Array
    ) -> list[tuple[Weights, Array]]:
        has_two = ruleset.engine.state.column(read_only(states), "players")[rows] == 2
        for_two, for_more = np.flatnonzero(has_two), np.flatnonzero(~has_two)
        if not len(for_two):
            return [(self.weights, for_more)]
        return [(self._for_two.weights, for_two), (self.weights, for_more)]

    def _file_for(self, ruleset: Ruleset) -> Path | None:
        own = shipped_policy("baseline-v2", ruleset) if allows_bargaining(ruleset) else None
        return own or super()._file_for(ruleset)
