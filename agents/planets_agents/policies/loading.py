"""From files to policies."""

import os
from collections.abc import Callable, Mapping
from functools import partial
from importlib.metadata import entry_points
from pathlib import Path

from planets_agents.policies.afterstate import AfterstatePolicy
from planets_agents.policies.bargainer import Bargainer
from planets_agents.policies.base import BasePolicy
from planets_agents.policies.files import POLICY_FILE, Header, file_digest, read_policy
from planets_agents.policies.policy import Policy
from planets_agents.policies.recurrent import RecurrentPolicy
from planets_env import InvalidInput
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
