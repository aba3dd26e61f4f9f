"""Checks on what callers pass in. Compiled code trusts its input, so everything comes by here."""

import math
import operator
import re
import unicodedata
from collections.abc import Sequence
from numbers import Real
from typing import Annotated, Any, TypeVar, get_args

import numpy as np
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    GetCoreSchemaHandler,
    ValidationError,
    model_validator,
)

from planets_env.utils.arrays import Array
from planets_env.utils.errors import InvalidInput, brief, unknown

AnyModel = TypeVar("AnyModel", bound=BaseModel)
MAX_NAME_LENGTH = 40


def as_integer(value: Any) -> int | None:
    """A Python or NumPy integer as an `int`; anything else, `True` and `2.0` too, as `None`."""
    if isinstance(value, bool | np.bool_):
        return None
    try:
        return operator.index(value)
    except TypeError:
        return None


def integer(name: str, value: Any, low: int, high: int | None = None) -> int:
    """Return `value` as an `int` if it is a whole number within the bounds."""
    number = as_integer(value)
    if number is None or number < low or (high is not None and number > high):
        span = f"of at least {low}" if high is None else f"from {low} to {high}"
        raise InvalidInput(f"{name} must be a whole number {span}, not {brief(value)}.")
    return number


def real(name: str, value: Any, low: float = -math.inf, high: float = math.inf) -> float:
    """Return `value` as a `float` if it is a finite number within the bounds."""
    is_number = isinstance(value, Real) and not isinstance(value, bool)
    if not (is_number and low <= value <= high and abs(value) < math.inf):
        kind = "a finite number" if high == math.inf else f"a number from {low} to {high}"
        raise InvalidInput(f"{name} must be {kind}, not {brief(value)}.")
    return float(value)


def as_array(name: str, values: Any, error: type[Exception] = InvalidInput) -> Array:
    """Return `values` as an array, unless their rows are uneven or they are no array at all."""
    try:
        return _on_host(values)
    except (ValueError, TypeError, BufferError) as cause:
        raise error(f"{name} cannot be read as an array: {cause}") from None


def _on_host(values: Any) -> Array:
    """torch and CuPy leave a GPU only when told to."""
    if hasattr(values, "detach") and hasattr(values, "cpu"):
        values = values.detach().cpu()
    elif hasattr(values, "get") and hasattr(values, "__cuda_array_interface__"):
        values = values.get()
    return np.asarray(values)


def integers(name: str, values: Any, length: int, error: type[Exception] = InvalidInput) -> Array:
    """Return `values` as a new `int64` array if they are `length` whole numbers in a row."""
    array = as_array(name, values, error)
    if array.shape != (length,):
        raise error(f"{name} must have the shape ({length},), not {array.shape}.")
    if array.dtype.kind not in "iu" and length:
        raise error(f"{name} must be whole numbers, not {array.dtype}.")
    return array.astype(np.int64)


def indices(name: str, values: Any, size: int) -> Array:
    """Return a row of indices below `size` as a new `int64` array. `None` means all of them."""
    if values is None:
        return np.arange(size)
    array = as_array(name, values)
    chosen = integers(name, array, array.size)
    if len(chosen) and not 0 <= chosen.min() <= chosen.max() < size:
        raise InvalidInput(f"{name} must lie from 0 to {size - 1}.")
    return chosen


def flag(name: str, value: Any) -> bool:
    """Return `value` if it is true or false, and not just truthy."""
    if not isinstance(value, bool | np.bool_):
        raise InvalidInput(f"{name} is true or false, not {brief(value)}.")
    return bool(value)


def one_of(name: str, value: Any, choices: Sequence[str]) -> str:
    """Return `value` if it is one of the choices."""
    if not isinstance(value, str) or value not in choices:
        raise InvalidInput(unknown(name, value, choices))
    return value


def check_version(version: Any, newest: int) -> None:
    """Refuse a file of a later release."""
    if integer("version", version, 1) > newest:
        raise InvalidInput(f"version {version} is newer than this release. Upgrade planets-env.")


def _whole(value: Any) -> int:
    number = as_integer(value)
    if number is None:
        raise ValueError(f"must be a whole number, not {brief(value)}")
    return number


def _digits_as_number(value: Any) -> Any:
    digits = isinstance(value, str) and re.fullmatch(r"\s*+[0-9]{1,100}\s*", value)
    return int(value) if digits else value


def _name(text: str) -> str:
    name = unicodedata.normalize("NFC", " ".join(text.split(maxsplit=MAX_NAME_LENGTH)).lower())
    if not 0 < len(name) <= MAX_NAME_LENGTH or not name.isprintable() or name.startswith("#"):
        raise ValueError(
            f"a name has 1 to {MAX_NAME_LENGTH} printable characters and does not start with '#', "
            f"unlike {brief(text)}"
        )
    return name


Whole = Annotated[int, BeforeValidator(_whole)]
Seed = Annotated[Whole, Field(ge=0), BeforeValidator(_digits_as_number)]
"""A seed that people type. In quotes, its digits are safe from tools that round big numbers."""
Name = Annotated[str, AfterValidator(_name)]
"""A user's name for a component. Its case, stray spaces and form of accents do not matter."""


class Model(BaseModel):
    """Base of options and files: immutable, and refusing unknown keys with a suggestion.

    A file's model lists the versions that it reads, as in `version: Literal[1, 2]`.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", validate_default=True, defer_build=True)

    @classmethod
    def __get_pydantic_core_schema__(cls, source: Any, handler: GetCoreSchemaHandler) -> Any:
        schema = handler(source)
        _stop_at_first_bad_item(schema)
        return schema

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown(cls, data: Any) -> Any:
        table, fields = data if isinstance(data, dict) else {}, cls.model_fields
        if "version" in table and "version" in fields:  # First, since a later one has new keys.
            match get_args(fields["version"].annotation):
                case (*_, int(newest)):
                    check_version(table["version"], newest)
        for key in table:
            if key not in fields:
                raise ValueError(unknown("key", key, fields))
        return data


def _stop_at_first_bad_item(schema: Any) -> None:
    """Set `fail_fast` on every collection: an error for each of a million items takes gigabytes."""
    if isinstance(schema, dict):
        if schema.get("type") in ("list", "tuple", "set", "frozenset", "dict"):
            schema["fail_fast"] = True
        schema = [part for key, part in schema.items() if key != "default"]
    if isinstance(schema, list):
        for part in schema:
            _stop_at_first_bad_item(part)


def validated(model: type[AnyModel], data: Any, subject: str = "") -> AnyModel:
    """Build a model, or raise one error that names the subject, each bad field and the cause."""
    try:
        return model.model_validate(data)
    except ValidationError as error:
        problems = "; ".join(_describe(problem) for problem in error.errors()[:5])
        raise InvalidInput(f"{subject}: {problems}" if subject else problems) from None


def _describe(problem: Any) -> str:
    where = ".".join(brief(step).strip("'") for step in problem["loc"])
    if problem["type"] == "value_error":
        cause = str(problem["ctx"]["error"])
    elif problem["type"] == "missing":
        cause = "is missing"
    else:
        cause = f"{problem['msg']}, not {brief(problem['input'])}"
    return f"{where}: {cause}" if where else cause
