"""What ordinary tools do to JSON that they read and write again."""

import json
from decimal import Decimal


def _as_double(digits):
    """JavaScript and jq 1.6 print the fewest digits that name the nearest double, and no `.0`."""
    number = float(digits)
    return int(Decimal(repr(number))) if number.is_integer() else number


def _numbered_keys_first(pairs):
    return dict(sorted(pairs, key=lambda pair: int(pair[0]) if pair[0].isdigit() else 2**32))


def like_javascript(text):
    doubles = {"parse_int": _as_double, "parse_float": _as_double}
    data = json.loads(text, **doubles, object_pairs_hook=_numbered_keys_first)
    return json.dumps(data, separators=(",", ":"))


def like_jq(text):
    """As `jq --sort-keys`."""
    data = json.loads(text, parse_int=_as_double, parse_float=_as_double)
    return json.dumps(data, indent=2, sort_keys=True)


def with_doubles_in_full(text):
    return json.dumps(json.loads(text, parse_int=lambda digits: int(float(digits))))


def with_sorted_keys(text):
    return json.dumps(json.loads(text), sort_keys=True)


TOOLS = [like_javascript, like_jq, with_doubles_in_full, with_sorted_keys]
