"""`planets check` and `planets balance`."""

import json
from pathlib import Path

import pytest

import planets_agents
import planets_env as pe

GAMES = Path(pe.__file__).parent / "games"
PRESETS = sorted(GAMES.glob("*/*/*.toml"))
BOARD = (GAMES / "space_pirates/boards/small.toml").read_text(encoding="utf-8")
UNIVERSE = (GAMES / "mission_planets/universes/small.toml").read_text(encoding="utf-8")


@pytest.mark.parametrize("preset", PRESETS, ids=lambda path: f"{path.parent.name}-{path.stem}")
def test_check_knows_a_board_from_a_universe_and_draws_it(planets, preset):
    code, out, _ = planets(["check", preset])
    assert code == 0
    assert ("Mission Planets" in out) == (preset.parent.name == "universes")
    assert Path(f"{preset.stem}-check.svg").read_text(encoding="utf-8").startswith("<svg")


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        (BOARD.replace("plain = 4", "plain = 5"), "", "10 for 9 planets"),
        (BOARD.replace("bridges =", "briges ="), "", "Did you mean 'bridges'"),
        (f"version = 3\n{BOARD}", "", "Upgrade planets-env"),
        (f"version = 'one'\n{UNIVERSE}", "", "version must be a whole number"),
        (UNIVERSE, "--rule players=5", "5 players need one each"),
        ("title = 'notes'", "", "none of the keys"),
    ],
)
def test_check_names_the_file_and_the_cause_and_draws_nothing(planets, text, options, cause):
    Path("mine.toml").write_text(text, encoding="utf-8")
    code, _, complaint = planets(f"check mine.toml {options}")
    assert code == 1
    assert "mine.toml" in complaint and cause in complaint
    assert not Path("mine-check.svg").exists()


def test_check_notes_a_universe_that_nobody_can_win(planets):
    Path("mine.toml").write_text(UNIVERSE.replace("bases = 4", "bases = 1"), encoding="utf-8")
    assert "nobody can have more than 5 points, and 8 win" in planets("check mine.toml")[1]


def test_balance_counts_what_the_rules_fix():
    result = planets_agents.balance("mission_planets", games=50, players=3)
    assert (result.games, result.truncated, result.actions["place"]) == (50, 0, 3)
    assert result.actions["end_turn"] == pytest.approx(result.turns.value - 1, abs=0.1)
    assert sum(place.value for place in result.turn_order) == pytest.approx(1)


def test_balance_counts_truncated_games_as_won_by_nobody(planets):
    line = "balance space_pirates --games 8 --rule max_rounds=3 --json --plot a.png --out a.csv"
    result = json.loads(planets(line)[1])
    assert (result["truncated"], result["turns"]["mean"]) == (8, 6)
    assert [place["win_rate"] for place in result["turn_order"]] == [0, 0]
    assert Path("a.png").read_bytes().startswith(b"\x89PNG")
    assert "mean_turns" in Path("a.csv").read_text(encoding="utf-8")
