"""The rule options that every game has."""

import os
from pathlib import Path
from typing import Any

from pydantic import Field, StrictBool

from planets_env.core.checks import AnyModel, Model, Whole, validated
from planets_env.core.engine.state import MAX_ROUNDS, MAX_SEATS
from planets_env.core.files import read_document


class BaseOptions(Model):
    """A game's options add to these, and narrow `players`."""

    players: Whole = Field(2, ge=2, le=MAX_SEATS, description="Number of seats.")
    skip_forced: StrictBool = Field(
        True, description="Play a decision with one legal action unasked, except a seat's first."
    )
    max_rounds: Whole = Field(
        500, ge=1, le=MAX_ROUNDS, description="Rounds after which the game is truncated."
    )
    observe_graph: StrictBool = Field(
        False, description="Append the whole map's connections to each observation."
    )


def components_field() -> Any:
    """The option that names a game's board or universe."""
    return Field("default", description="A preset's name, a TOML or JSON file, or a dict.")


def load_components(model: type[AnyModel], source: Any, presets: Path) -> Any:
    """Turn a preset's name or a file's path into a model, and pass anything else on as it is."""
    if not isinstance(source, str | os.PathLike):
        return source
    named = {preset.stem: preset for preset in presets.glob("*.toml")}
    path = named.get(source, source) if isinstance(source, str) else source
    return validated(model, read_document(path), str(source))
