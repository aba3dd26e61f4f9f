"""Programs that were written against a release keep working."""

import json
import subprocess
import sys
import zipfile
from pathlib import Path
from pkgutil import resolve_name

import public_surface
import pytest

RELEASES = sorted((Path(__file__).parent / "releases").iterdir())
POSITIONAL = ("POSITIONAL_ONLY", "POSITIONAL_OR_KEYWORD")

PLAY_THE_COPY = """
import random
import planets_env as pe
from planets_agents import match

pe.register_game("copy-v0", "my_pirates.spec:ADVANCED")
copy, ours = pe.Game("copy", 3), pe.Game("space_pirates_advanced", 3)
chooser = random.Random(0)
while not ours.done:
    assert copy.view(copy.to_act).text().replace("copy", ours.ruleset.name) == (
        ours.view(ours.to_act).text()
    )
    action = chooser.choice(ours.legal_actions())
    copy.step(action), ours.step(action)
assert copy.scores == ours.scores and copy.spectate().svg().startswith("<svg")
assert pe.Game.from_json(copy.to_json()).scores == ours.scores
assert pe.Game.from_position("copy", {"turn": 1}).view(1).sample(0).to_act == 1
results = [match(name, ["greedy", "random"], 20) for name in ("copy", "space_pirates_advanced")]
assert results[0].agents == results[1].agents
"""


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def release(request):
    return request.param


@pytest.fixture
def surface(release):
    return json.loads((release / "surface.json").read_text(encoding="utf-8"))


def breaks(before, now):
    """The parameters that make a call which fitted `before` fail or change its meaning."""
    places = {name: place for place, (name, _, _) in enumerate(now)}
    known = {name for name, _, _ in before}
    for place, (name, kind, default) in enumerate(before):
        if kind.startswith("VAR"):
            fits = kind in [each for _, each, _ in now]
        else:
            fits = name in places and default in (None, now[places[name]][2])
            if fits and kind in POSITIONAL:
                fits = places[name] == place and now[place][1] in (kind, POSITIONAL[1])
        if not fits:
            yield name
    for name, kind, default in now:
        if name not in known and default is None and not kind.startswith("VAR"):
            yield name


@pytest.mark.parametrize(
    ("now", "expected"),
    [
        (lambda a, b=1, c=2, *, d=3: None, []),
        (lambda a, b=2: None, ["b"]),
        (lambda a, *, b=1: None, ["b"]),
        (lambda b, a=1: None, ["a", "b"]),
        (lambda a, b=1, *, c: None, ["c"]),
    ],
)
def test_what_counts_as_a_break(now, expected, monkeypatch):
    monkeypatch.setattr(public_surface, "is_ours", lambda _: True)
    before = public_surface.parameters(lambda a, b=1: None)
    assert list(breaks(before, public_surface.parameters(now))) == expected


def test_every_name_takes_the_calls_that_it_took(surface):
    broken = {}
    for path, before in surface["names"].items():
        now = public_surface.parameters(resolve_name(path))
        if before is not None and (culprits := list(breaks(before, now or []))):
            broken[path] = culprits
    assert broken == {}


def test_every_command_keeps_its_flags_and_demands_no_more(surface):
    commands = public_surface.commands()
    for line, before in surface["commands"].items():
        assert before.keys() <= commands[line].keys(), line
        assert all(before.get(word) for word, needed in commands[line].items() if needed), line


def test_every_entry_point_and_route_is_there(surface):
    assert set(surface["entry_points"]) <= set(public_surface.entry_points())
    assert set(surface["routes"]) <= set(public_surface.routes())


def test_a_copy_of_a_released_game_plays_from_outside(release, tmp_path):
    with zipfile.ZipFile(release / "space_pirates.zip") as archive:
        archive.extractall(tmp_path)
    folder = (tmp_path / "space_pirates").rename(tmp_path / "my_pirates")
    for path in folder.rglob("*.py"):
        source = path.read_text(encoding="utf-8")
        renamed = source.replace("planets_env.games.space_pirates", folder.name)
        path.write_text(renamed, encoding="utf-8")
    command = [sys.executable, "-c", PLAY_THE_COPY]
    ran = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr
