"""Records replay exactly, and nothing else passes for one."""

import copy
import json
import pickle
import random
import shutil

import pytest
from interface_tools import NAMES, TABLES, everything, finished, pick, random_games, short

import planets_env as pe
from planets_env.core.record_format import _checks


def played(name, seed=0, **rules):
    return finished(pe.Game(name, seed, **{"max_rounds": 30, **short(name), **rules}), seed)


def edited(record, **changes):
    return json.dumps(json.loads(record.to_json()) | changes)


@pytest.fixture(scope="module")
def record():
    return played("mission_planets", players=3, max_rounds=4).record(["Zoë", "<b>", "greedy"])


@pytest.mark.parametrize(("name", "players"), TABLES)
def test_a_saved_record_replays_exactly(name, players, tmp_path):
    game = played(name, seed=players, players=players, skip_forced=players != 3)
    record = game.record(notes={"loss": [0.5, None]})
    record.save(tmp_path / "new" / "game.json")
    loaded = pe.Record.load(tmp_path / "new" / "game.json")
    assert loaded == record == pickle.loads(pickle.dumps(record))
    assert loaded.notes == {"loss": [0.5, None]}
    assert everything(loaded.replay()) == everything(game)
    assert everything(list(loaded.moves())[-1].game) == everything(game)


@pytest.mark.parametrize("name", NAMES)
def test_moves_are_those_of_a_game_that_asks_for_every_one(name):
    record = played(name, players=3).record()
    asking = pe.Game(name, 0, players=3, max_rounds=30, skip_forced=False, **short(name))
    moves = list(record.moves())
    for move in moves:
        assert move.seat == asking.to_act
        assert move.chosen or asking.legal_actions() == [move.action]
        asking.step(move.name)
        assert (move.events, move.game.scores) == (asking.events, asking.scores)
    assert asking.done
    chosen = [(move.decision, move.name) for move in moves if move.chosen]
    assert chosen == list(enumerate(record.actions))
    assert len(chosen) < len(moves)


def test_unfinished_and_forfeited_games():
    game = pe.Game("space_pirates", 3)
    assert everything(pe.Record.from_json(game.record().to_json()).replay()) == everything(game)
    game.step(game.legal_actions()[0])
    loser = game.to_act
    game.forfeit()
    record = pe.Record.from_json(game.record().to_json())
    last = list(record.moves())[-1]
    assert (last.seat, last.name, last.chosen, last.events) == (loser, "forfeit", True, ())
    assert everything(record.replay()) == everything(last.game) == everything(game)


def test_the_default_board_is_named_and_a_custom_one_is_carried(tmp_path):
    board = pe.ruleset("space_pirates").rules["board"]
    assert (
        json.loads(played("space_pirates", board=board).record().to_json())["rules"]["board"]
        == "default"
    )

    path = tmp_path / "board.json"
    path.write_text(json.dumps(board | {"die": board["die"][::-1]}))
    game = played("space_pirates", board=path)
    text = game.record().to_json()
    path.unlink()
    assert everything(pe.Record.from_json(text).replay()) == everything(game)


def test_a_record_cannot_name_a_file(tmp_path, monkeypatch):
    path = tmp_path / "board.json"
    path.write_text(json.dumps(pe.ruleset("space_pirates").rules["board"]))
    with monkeypatch.context() as patch:
        patch.setattr("planets_env.core.record_format._brief_rules", lambda _: {"board": str(path)})
        text = pe.Game("space_pirates").record().to_json()
    with pytest.raises(pe.InvalidInput, match='board must be "default" or given in full'):
        pe.Record.from_json(text)


def test_games_without_a_record():
    game = pe.Game("space_pirates")
    for seedless in (game.view(0).sample(1), pe.Batch("space_pirates", 1).game(0)):
        with pytest.raises(pe.InvalidInput, match="dealt from a seed"):
            seedless.record()
    for labels in ({"agents": ["one"]}, {"agents": "ab"}, {"notes": {"at": object()}}):
        with pytest.raises(pe.InvalidInput, match=next(iter(labels))):
            game.record(**labels)


def test_an_edit_is_refused_at_its_move_even_if_the_new_action_is_legal(record):
    game = record.start()
    for index, name in enumerate(record.actions):
        others = [
            game.action_names[a] for a in game.legal_actions() if game.action_names[a] != name
        ]
        for other in [*others[:1], "jump:nowhere", "forfeit"]:
            actions = [*record.actions[:index], other, *record.actions[index + 1 :]]
            with pytest.raises(pe.InvalidInput, match=f"at move {index + 1}:"):
                pe.Record.from_json(edited(record, actions=actions))
        game.step(name)


def test_other_damage_is_named(record):
    saved, count = json.loads(record.to_json()), len(record.actions)
    for changes, message in [
        ({"actions": record.actions[:5]}, "at move 6: it is missing"),
        ({"actions": [*record.actions, "end_turn"]}, f"at move {count + 1}: The game is over"),
        ({"seed": 1}, "before move 1"),
        ({"rules": saved["rules"] | {"hand_limit": 6}}, "before move 1"),
        ({"standing": saved["standing"] | {"scores": [9, 0, 0]}}, f"after move {count}.*scores"),
        ({"version": 3}, "Upgrade"),
        ({"format": "planets-state"}, "not a record"),
        ({"agents": ["one"]}, "1 names for 3 seats"),
        ({"sead": 0}, "Did you mean 'seed'"),
    ]:
        with pytest.raises(pe.InvalidInput, match=f"^game.json: .*{message}"):
            pe.Record.from_json(edited(record, **changes), "game.json")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_that_an_editor_saved_again_reads_the_same(record, encoding, tmp_path):
    saved = json.loads(record.to_json())
    saved["actions"] = [f" {name.upper()} " for name in record.actions]
    text = json.dumps(saved, indent=2, sort_keys=True, ensure_ascii=False)
    (tmp_path / "game.json").write_text(text, encoding, newline="\r\n")
    assert pe.Record.load(tmp_path / "game.json") == record


ODD_VALUES = [
    None,
    True,
    -1,
    0,
    7,
    2**63,
    1e400,
    0.5,
    "",
    "default",
    "forfeit",
    "\ud800",
    [],
    {},
    [[]],
]


def mutated(data, chooser):
    """A copy with one value, at any depth, replaced, dropped or doubled."""
    data = copy.deepcopy(data)
    parent, key = data, chooser.choice(list(data))
    while isinstance(child := parent[key], dict | list) and child and chooser.random() < 0.8:
        parent, key = (
            child,
            chooser.choice(list(child) if isinstance(child, dict) else range(len(child))),
        )
    if (chance := chooser.random()) < 0.2:
        del parent[key]
    else:
        parent[key] = [child, child] if chance < 0.3 else chooser.choice(ODD_VALUES)
    return data


@pytest.mark.parametrize("checks_redone", [False, True])
@pytest.mark.parametrize("name", NAMES[1:])
def test_fuzzed_records_load_whole_or_are_refused(name, checks_redone):
    game, chooser = played(name, max_rounds=3), random.Random(0)
    saved = json.loads(game.record(["a", "b"], {"x": [1]}).to_json())
    if checks_redone:  # This lets damage reach the rules, the board and the replay.
        saved["rules"] = game.ruleset.rules
    outcomes = set()
    for _ in range(500):
        data = mutated(saved, chooser)
        parts = [data.get(key) for key in ("game", "rules", "seed", "actions")]
        if checks_redone and isinstance(parts[3], list):
            data["checks"] = "".join(_checks(*parts[:3], map(str, parts[3])))
        try:
            record = pe.Record.from_json(json.dumps(data))
        except pe.InvalidInput:
            outcomes.add("refused")
            continue
        outcomes.add("loaded")
        assert pe.Record.from_json(record.to_json()) == record
        assert checks_redone or everything(record.replay()) == everything(game)
    assert outcomes == {"loaded", "refused"}


def test_damaged_bytes_never_give_another_game(record, tmp_path):
    whole, chooser, path = record.to_json().encode(), random.Random(0), tmp_path / "game.json"
    for _ in range(400):
        at = chooser.randrange(len(whole))
        path.write_bytes(whole[:at] + chooser.randbytes(1) + chooser.choice([b"", whole[at + 1 :]]))
        try:
            loaded = pe.Record.load(path)
        except pe.InvalidInput as error:
            assert str(path) in str(error)
        else:
            assert everything(loaded.replay()) == everything(record.replay())


def test_envs_that_share_a_folder_save_each_finished_game(tmp_path):
    settings = {"max_rounds": 3, "record_to": tmp_path / "records"}
    aec, single = pe.env("space_pirates", **settings), pe.gym_env("space_pirates", **settings)
    parallel, games = pe.parallel_env("space_pirates", **settings), []
    for seed, env in enumerate([aec, single, parallel] * 2):
        env.reset(seed=99)  # Left unfinished, so not saved.
        env.reset(seed=seed)
        while not env.game.done:
            action = pick(*env.game.observe(env.game.to_act))
            env.step(dict.fromkeys(env.agents, action) if env is parallel else action)
        games.append(env.game.to_json())
    records = [pe.Record.load(path) for path in (tmp_path / "records").iterdir()]
    assert sorted(record.replay().to_json() for record in records) == sorted(games)
    (last_of_single,) = (record for record in records if record.seed == 4)
    assert last_of_single.agents[single.seat] == "learner"
    assert last_of_single.agents[1 - single.seat] == "greedy"


def test_a_record_that_cannot_be_written_costs_no_step(tmp_path):
    env = pe.env("space_pirates", max_rounds=1, record_to=tmp_path / "records")
    shutil.rmtree(tmp_path / "records")
    (tmp_path / "records").write_text("a file in its place")
    env.reset(seed=0)
    with pytest.warns(UserWarning, match="A record was not saved"):
        while not env.game.done:
            env.step(env.game.legal_actions()[0])
    assert all(env.truncations.values())


def test_a_loaded_state_still_has_its_record():
    game = pe.Game("mission_planets", 1)
    for _ in zip(range(30), random_games(game), strict=False):
        pass
    assert pe.Game.from_json(game.to_json()).record() == game.record()
