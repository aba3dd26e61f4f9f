"""Boards, universes and configs as people type them: case, spaces and accents' forms may vary."""

import os
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field, TypeAdapter, model_validator

from planets_env.utils.checks import (
    MAX_NAME_LENGTH,
    Model,
    Name,
    as_integer,
    check_version,
    validated,
)
from planets_env.utils.errors import InvalidInput, brief, unknown
from planets_env.utils.files import read_document

VERSION = 2
"""Of the formats that people type. A file without a `version` key is of version 1, for good."""
DEFAULT_COMPONENTS = "default"
MAX_KEYS = 1000
MOST_WORLDS = 2000
"""Of one option. All are made before the first game, which takes some seconds for this many."""


def _number_as_text(value: Any) -> Any:
    number = as_integer(value)
    return value if number is None else str(number)


def as_keyword(value: Any) -> Any:
    """Text in the spelling of our own names. Anything else is passed on as it is."""
    if not isinstance(value, str):
        return value
    return re.sub(r"[\s_-]+", "_", value.strip().lower(), count=MAX_NAME_LENGTH)


Label = Annotated[Name, BeforeValidator(_number_as_text)]
"""A name of the user's choosing, which may be a number, as on many printed boards."""
Keyword = Annotated[Name, AfterValidator(as_keyword)]
"""One of the game's own names, so that `New Earth` is `new_earth`."""


def distinct_keys(key_type: Any) -> BeforeValidator:
    """Refuse two keys of a table that read as one name, where one would silently be dropped."""
    keys = TypeAdapter(dict[key_type, Any])

    def check(table: Any) -> Any:
        if isinstance(table, Mapping) and (
            len(table) > MAX_KEYS or len(keys.validate_python(table)) < len(table)
        ):
            _rekeyed(table, lambda key: next(iter(keys.validate_python({key: None}))))
        return table

    return BeforeValidator(check)


def tidy_keys(data: Any) -> Any:
    """A table with its keys spelled as fields are. Anything else is passed on as it is."""
    return _rekeyed(data, as_keyword) if isinstance(data, Mapping) else data


def _rekeyed(table: Mapping[Any, Any], respell: Callable[[Any], Any]) -> dict[Any, Any]:
    if len(table) > MAX_KEYS:
        raise InvalidInput(f"a table has {len(table):,} keys, and the limit is {MAX_KEYS:,}")
    spellings: dict[Any, Any] = {}
    for key in table:
        if (first := spellings.setdefault(respell(key), key)) != key:
            raise InvalidInput(f"{brief(first)} and {brief(key)} are the same name")
    return {tidy: table[key] for tidy, key in spellings.items()}


def unversioned(data: Any) -> Any:
    """A whole document with tidy keys, and without its optional `version`."""
    if isinstance(table := tidy_keys(data), dict):
        check_version(table.pop("version", 1), VERSION)
    return table


def read_user_file(path: str | os.PathLike[str]) -> Any:
    """Read a board, a universe or a config, as `unversioned` gives it."""
    data = read_document(path)
    try:
        return unversioned(data)
    except InvalidInput as error:
        raise InvalidInput(f"{path}: {error}") from None


class Components(Model):
    """Base of boards, universes, configs and their parts."""

    @model_validator(mode="before")
    @classmethod
    def _tidy_keys(cls, data: Any) -> Any:
        return tidy_keys(data)


def components_field() -> Any:
    """The option that names a game's board or universe."""
    return Field(
        DEFAULT_COMPONENTS, description="A preset's name, a TOML or JSON file, a dict, or a list."
    )


class _Loader(BeforeValidator):
    """Marks an option that reads a file when it is given text."""


def component_options(options: type[Model]) -> list[str]:
    """The names of the options that have a `components_loader`."""
    fields = options.model_fields.items()
    return [key for key, field in fields if any(type(each) is _Loader for each in field.metadata)]


def check_self_contained(options: type[Model], rules: Mapping[str, Any]) -> None:
    """Saved rules may come from anyone, so they name no files."""
    for key in component_options(options):
        parts = rules[key] if isinstance(rules.get(key), list) else [rules.get(key)]
        if any(isinstance(part, str) and part != DEFAULT_COMPONENTS for part in parts):
            raise InvalidInput(f'rules.{key} must be "{DEFAULT_COMPONENTS}" or given in full.')


def components_loader(model_for: Callable[[Any], type[Model]], presets: Path) -> BeforeValidator:
    """Reads such an option. `model_for` says which model a file's or a dict's data is meant as.

    A list of several gives a tuple of models.
    """

    def load(source: Any, check: Callable[..., Model]) -> Model:
        if not isinstance(source, str | os.PathLike):
            return check(model_for(source), unversioned(source))
        data = read_user_file(_find(source, presets))
        return validated(model_for(data), data, str(source))

    def load_all(sources: Any) -> Model | tuple[Model, ...]:
        if not isinstance(sources, list | tuple):
            return load(sources, lambda model, data: model.model_validate(data))
        if not sources:
            raise InvalidInput("must not be an empty list")
        entries, worlds = [], 0
        for number, source in enumerate(sources, 1):
            try:
                entries.append(load(source, validated))
            except InvalidInput as error:
                raise InvalidInput(f"entry {number}: {error}") from None
            if (worlds := worlds + getattr(entries[-1], "count", 1)) > MOST_WORLDS:
                raise InvalidInput(f"the list has more than {MOST_WORLDS:,} worlds in all")
        return tuple(entries) if len(entries) > 1 else entries[0]

    return _Loader(load_all)


def _find(source: str | os.PathLike[str], presets: Path) -> str | os.PathLike[str]:
    """A bare word is a preset's name, or else a file's."""
    if not isinstance(source, str) or not re.fullmatch(r"\w*", word := source.strip().lower()):
        return source
    named = {preset.stem: preset for preset in sorted(presets.glob("*.toml"))}
    if word not in named and not os.path.lexists(source):
        raise InvalidInput(f"{unknown('preset', source, named)} No file has that name either.")
    return named.get(word, source)
