"""A file means the same after jq, JavaScript or a key sorter saved it, or else it is refused."""

import json
from pathlib import Path

import numpy as np
import pytest
from resaving import TOOLS, like_javascript, like_jq, with_doubles_in_full, with_sorted_keys

import planets_agents
import planets_env as pe
from planets_agents._evaluation.tournaments.ledger import Ledger
from planets_agents._evaluation.tournaments.plan import Plan
from planets_agents.dataset import write_dataset
from planets_agents.reports.provenance import changed_rules
from planets_env.utils.exact import with_exact

SAMPLES = Path(__file__).parent / "samples"
NAMES = ["space_pirates", "space_pirates_advanced", "mission_planets"]
BIG = 6_364_136_223_846_793_005
BOARD = SAMPLES / "board-v2.toml"
PLACES = ["harbor", "vega", "12", "rigel", "3", "deneb"]

each_tool = pytest.mark.parametrize("tool", TOOLS)


def sample(name):
    return (SAMPLES / f"{name}.json").read_text(encoding="utf-8")


@each_tool
@pytest.mark.parametrize("name", NAMES)
def test_states_and_records_survive(name, tool):
    state, record = sample(f"state-v2-{name}"), sample(f"record-v2-{name}")
    game, twin = pe.Game.from_json(state), pe.Game.from_json(tool(state))
    assert (twin.seed, twin.action_names) == (BIG, game.action_names)
    assert np.array_equal(twin.state_bytes, game.state_bytes)
    loaded = pe.Record.from_json(tool(tool(record)))
    assert loaded == pe.Record.from_json(record)
    assert (loaded.seed, loaded.notes) == (BIG, {"agent_seed": BIG + 2})


def test_what_is_written_today_survives_and_reads_as_plain_json(tmp_path):
    rules, pair = {"seed": BIG, "board": BOARD, "skip_forced": False}, ["greedy", "random"]
    game = pe.Game("space_pirates", **rules)
    write_dataset(tmp_path / "games.npz", "space_pirates", pair, 1, **rules)
    with np.load(tmp_path / "games.npz") as dataset:
        texts = [game.to_json(), game.record().to_json(), str(dataset["header"])]
    results = [
        planets_agents.match("space_pirates", pair, games=2, **rules),
        planets_agents.tournament("space_pirates", pair, games=2, **rules),
        planets_agents.balance("space_pirates", games=2, **rules),
    ]
    for text in [*texts, *(json.dumps(result.to_dict()) for result in results)]:
        for data in (json.loads(text), pe.restore_json(json.loads(like_jq(text)))):
            assert (data["version"], data["seed"], data["rules"]) == (2, BIG, game.ruleset.rules)
            assert list(data["rules"]["board"]["places"]) == PLACES


def test_a_match_can_be_repeated_from_its_resaved_result():
    saved = pe.restore_json(json.loads(like_jq(sample("match-v2"))))
    names = [agent["name"] for agent in saved["agents"]]
    settings = {"games": saved["games"], "seed": saved["seed"], **saved["rules"]}
    again = planets_agents.match(saved["game"], names, **settings)
    assert again.mean_turns == saved["mean_turns"]


@each_tool
def test_typed_rows_and_a_quoted_seed_survive(tool, tmp_path):
    board = pe.ruleset("space_pirates", board=BOARD).rules["board"]
    rows = board | {"places": [[name, *at] for name, at in board["places"].items()]}
    for text, original in [
        (json.dumps(rows), BOARD),
        (json.dumps(with_exact(board)), BOARD),
        (sample("generator-v2"), {"planets": 6, "seed": BIG}),
    ]:
        (tmp_path / "board.json").write_text(tool(text))
        loaded = pe.ruleset("space_pirates", board=tmp_path / "board.json")
        assert loaded is pe.ruleset("space_pirates", board=original)


@each_tool
def test_any_note_survives(tool):
    notes = {"a/b": {"~1": [-BIG, str(BIG)]}, "": 2**200 + 1, "7": 0.0, "exact": 2**53 + 1}
    record = pe.Game("space_pirates").record(notes=notes)
    assert pe.Record.from_json(tool(record.to_json())).notes == notes


def test_an_edit_is_not_undone():
    saved = with_exact({"seed": BIG, "next": BIG, "gone": [BIG], "places": {"b": 0, "a": 0}})
    saved |= {"seed": 5, "next": BIG + 1, "gone": None, "places": {"a": 0, "c": 0, "b": 1}}
    restored = json.dumps(pe.restore_json(saved))
    assert restored == json.dumps(
        {"seed": 5, "next": BIG + 1, "gone": None, "places": {"b": 1, "a": 0, "c": 0}}
    )


@pytest.mark.parametrize("pointer", ["", "seeds/0", "/game/0", "/seeds/00", "/seeds/1", "/seeds"])
def test_a_pointer_that_leads_to_no_number_changes_nothing(pointer):
    saved = {"game": "a", "seeds": [int(float(BIG))], "exact": {pointer: str(BIG)}}
    assert pe.restore_json(saved) == {"game": "a", "seeds": [int(float(BIG))]}


def test_a_seed_from_the_system_needs_no_protection():
    assert max(pe.Game("space_pirates", None).seed for _ in range(20)) < 2**53


def test_the_default_board_in_another_order_is_another_board():
    board = json.loads(with_sorted_keys(json.dumps(pe.ruleset("space_pirates").rules["board"])))
    game = pe.Game("space_pirates", board=board)
    assert pe.Record.from_json(game.record().to_json()).ruleset is game.ruleset
    assert list(changed_rules(game.ruleset)) == ["board"]


def test_a_tournament_does_not_resume_with_its_places_in_another_order(tmp_path):
    def plan(*places):
        rules = {"board": {"places": {name: [0, 0] for name in places}}}
        rest = {"on_error": "raise", "agents": ("a", "b"), "identities": (None, None)}
        return Plan(game="space_pirates-v0", players=2, rules=rules, seed=BIG, deals=1, **rest)

    for _ in range(2):
        Ledger(plan("vega", "rigel"), tmp_path, resume=True)
    with pytest.raises(pe.InvalidInput, match="differs in its rules"):
        Ledger(plan("rigel", "vega"), tmp_path, resume=True)


@pytest.mark.parametrize(
    ("name", "tool", "cause"),
    [
        ("state-v1-big-seed", with_doubles_in_full, "seed was rounded"),
        ("state-v1-round-seed-undealt", with_doubles_in_full, "seed was rounded"),
        ("state-v1-space_pirates", with_sorted_keys, "another order"),
        ("state-v1-big-seed", with_sorted_keys, "another order"),
        ("record-v1-own-board", with_sorted_keys, "keys were sorted"),
        ("record-v1-own-board", like_javascript, "alter numbers in a version 1 record"),
    ],
)
def test_version_1_is_refused_where_damage_shows(name, tool, cause):
    load = (pe.Game if name.startswith("state") else pe.Record).from_json
    load(sample(name))
    with pytest.raises(pe.InvalidInput, match=cause):
        load(tool(sample(name)))


def test_version_1_opens_where_no_harm_was_done_or_its_owner_says_so():
    assert pe.Game.from_json(json.dumps(json.loads(sample("state-v1-round-seed")))).seed == 10**18
    assert pe.Record.from_json(like_jq(sample("record-v1-mission_planets"))).seed == 7
    rounded = json.loads(with_doubles_in_full(sample("state-v1-big-seed")))
    assert pe.Game.from_json(json.dumps(rounded | {"exact": {}})).seed == int(float(BIG))


def test_a_sorted_record_without_its_exact_key_is_refused():
    saved = json.loads(with_sorted_keys(sample("record-v2-space_pirates_advanced")))
    del saved["exact"]
    with pytest.raises(pe.InvalidInput, match="another order"):
        pe.Record.from_json(json.dumps(saved))
