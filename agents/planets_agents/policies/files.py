"""Policy files: safetensors, with one JSON header in the metadata."""

import hashlib
import json
import os
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from planets_env import InvalidInput, Ruleset
from planets_env.kit import Array
from planets_env.utils.checks import Model, Whole, validated
from planets_env.utils.files import parse_json, write_atomically

POLICY_FILE = "policy.safetensors"
"""What a run folder calls its policy."""
FORMAT = "planets-policy"

Cells = tuple[str, tuple[Whole, ...], Whole]


class Header(Model):
    """What a policy is for. A Stable-Baselines3 `.zip` names no game and no layout.

    To extend it, add a field that defaults to None, and name its tensors `<field>.*`. Such a field
    is written only where it is set, so other files stay readable by earlier releases.
    """

    version: Literal[1] = 1
    game: str | None
    layout: tuple[Cells, ...] | None
    """The name, shape and bound of each part of the observation."""
    network: Literal["mlp", "scorer", "afterstate", "gru"]
    activation: Literal["relu", "tanh", "leaky_relu", "elu", "silu"]
    features: Literal[1] = 1
    """The version of the features that a scorer reads."""
    inputs: Literal["table"] | None = None
    """If set, an MLP reads `inputs.table[cell, count]` in place of the scaled count."""
    value: Literal["win"] | None = None
    """If set, the layers `value.*` give the deciding seat's expected reward for the result."""
    home: Whole | None = None
    """For an afterstate network, the checksum of the world whose places it knows one by one."""
    history: Whole | None = None
    """For a GRU, the most events that it reads with a decision."""
    trader: Literal[1] | None = None
    """For an afterstate network, the version of the inputs of its networks `trader.*`."""


def layout_of(ruleset: Ruleset) -> tuple[Cells, ...]:
    """A ruleset's observation, as a header describes it."""
    fields = ruleset.observation.fields
    return tuple((name, tuple(field.shape), field.high) for name, field in fields.items())


def cells_read(
    name: str, game: str | None, layout: tuple[Cells, ...] | None, ruleset: Ruleset
) -> int:
    """How many cells of a ruleset's observation a policy reads. Another game is refused."""
    if game not in (None, ruleset.id):
        raise InvalidInput(f"{name} is a policy for {game}, not for {ruleset.id}.")
    cells = ruleset.observation.size
    if layout is not None:
        # The graph and the previews come last, so a policy without them can ignore them.
        offered = layout_of(ruleset)
        for index, part in enumerate(layout):
            if offered[index : index + 1] != (part,):
                raise InvalidInput(
                    f"{name} was trained on another observation layout, which differs at "
                    f"{part[0]!r:.60}. Was it trained with observe_graph or observe_previews?"
                )
        cells = sum(ruleset.observation.fields[part[0]].length for part in layout)
    return cells


def write_tensors(
    path: str | os.PathLike[str], kind: str, header: Any, tensors: Mapping[str, Array]
) -> None:
    """Write arrays atomically, with a JSON header under the metadata key `kind`."""
    arrays = {name: np.asarray(tensor, order="C") for name, tensor in tensors.items()}
    # One key, since safetensors writes several in a random order.
    text = json.dumps({**header, "checksum": _checksum(header, arrays)})
    write_atomically(path, save(arrays, {kind: text}))


def read_tensors(path: str | os.PathLike[str], kind: str) -> tuple[Any, dict[str, Array]]:
    """The header and the arrays that `write_tensors` wrote."""
    if not Path(path).is_file():
        raise InvalidInput(f"{path}: there is no such file.")
    try:
        with safe_open(path, "numpy") as file:
            metadata, names = file.metadata() or {}, file.keys()
            tensors = {name: file.get_tensor(name) for name in names}
    except (SafetensorError, OSError, TypeError, ValueError, AttributeError) as error:
        raise InvalidInput(f"{path}: is damaged, or not a safetensors file: {error}") from None
    if kind not in metadata:
        raise InvalidInput(f"{path}: is a safetensors file, but not a {kind}.")
    header = parse_json(metadata[kind], f"{path}: the header")
    if not isinstance(header, dict) or header.pop("checksum", None) != _checksum(header, tensors):
        raise InvalidInput(f"{path}: is damaged: its content does not match its checksum.")
    return header, tensors


def _checksum(header: Any, tensors: Mapping[str, Array]) -> int:
    checksum = zlib.crc32(json.dumps(header).encode())
    for name in sorted(tensors):
        checksum = zlib.crc32(tensors[name].tobytes(), checksum)
    return checksum


def file_digest(path: Path) -> str:
    """A short hash of a file's bytes."""
    try:
        with path.open("rb") as file:
            return f"sha256:{hashlib.file_digest(file, 'sha256').hexdigest()[:16]}"
    except OSError as error:
        raise InvalidInput(f"{path}: cannot be read: {error.strerror}.") from None


def read_policy(path: Path) -> tuple[Header, dict[str, Array]]:
    """The header and the weights of a policy file."""
    header, tensors = read_tensors(path, FORMAT)
    return validated(Header, header, str(path)), tensors


def write_policy(
    path: str | os.PathLike[str], header: Header, tensors: Mapping[str, Array]
) -> None:
    """Write a policy file atomically."""
    unused = {name for name, field in Header.model_fields.items() if field.default is None}
    unused -= header.model_dump(exclude_none=True).keys()
    write_tensors(path, FORMAT, header.model_dump(mode="json", exclude=unused), tensors)
