"""An agent with preferences, and a way to read a page's data."""

import base64
import gzip
import json
import re


class Opinionated:
    """Plays the last legal action, and says that it leans toward it."""

    def act(self, view):
        return view.legal_actions()[-1]

    def preferences(self, view):
        legal = view.legal_actions()
        total = len(legal) * (len(legal) + 1) / 2
        return {action: rank / total for rank, action in enumerate(legal, 1)}

    def win_chance(self, view):
        return 0.25 if view.seat == 0 else None


def unpacked(path):
    packed = re.search(r'type="text/plain">(.*?)</script>', path.read_text(encoding="utf-8"))[1]
    return json.loads(gzip.decompress(base64.b64decode(packed)))


def pictures(data, track):
    lines = {}
    for scene in data["tracks"][track]["scenes"]:
        lines.update(scene["changes"])
        yield "\n".join(data["strings"][lines[at]] for at in range(scene["lines"]))
