"""A game's options as OpenSpiel's parameters, which hold only numbers, flags and plain words."""

import json
import re
from typing import Any
from urllib.parse import quote, unquote

from planets_env.core.registry import find_game
from planets_env.core.ruleset import Ruleset, make_ruleset
from planets_env.utils.files import parse_json

_AS_JSON = "json:"
_WORD = re.compile(r"(?![Tt]rue$|[Ff]alse$)[A-Za-z_]\w*")


def default_parameters(game_id: str) -> dict[str, Any]:
    """One for each option. OpenSpiel takes a parameter's type from its default."""
    fields = find_game(game_id)[1].options.model_fields
    defaults = make_ruleset(game_id, {}).rules
    return {
        name: field.default if _is_plain(field.default) else _encoded(defaults[name])
        for name, field in fields.items()
    }


def parameters_of(ruleset: Ruleset) -> dict[str, Any]:
    """Those from which `ruleset_of` makes this ruleset again."""
    parameters, defaults = default_parameters(ruleset.id), make_ruleset(ruleset.id, {}).rules
    for name, value in ruleset.rules.items():
        # As text, since the order of a board's places matters.
        if json.dumps(value) != json.dumps(defaults.get(name)):
            fits = _is_plain(value) and type(value) is type(parameters[name])
            parameters[name] = value if fits else _encoded(value)
    return parameters


def ruleset_of(game_id: str, parameters: dict[str, Any]) -> Ruleset:
    return make_ruleset(game_id, {name: _decoded(name, x) for name, x in parameters.items()})


def _is_plain(value: Any) -> bool:
    return bool(_WORD.fullmatch(value)) if type(value) is str else type(value) in (bool, int, float)


def _encoded(value: Any) -> str:
    return _AS_JSON + quote(json.dumps(value, separators=(",", ":")), safe='[]{}:"')


def _decoded(name: str, value: Any) -> Any:
    if isinstance(value, str) and value.startswith(_AS_JSON):
        return parse_json(unquote(value.removeprefix(_AS_JSON)), name)
    return value
