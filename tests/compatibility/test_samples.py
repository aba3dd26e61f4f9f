"""Files that were saved with a release open whole, and play on as they did then."""

import json
from pathlib import Path

import pytest

import planets_env as pe
from planets_agents.bots import GreedyBot, GreedyV1
from planets_training import make_config

SAMPLES = Path(__file__).parent / "samples"
SCORES = {
    "v1-space_pirates": (7, 3, 10),
    "v1-space_pirates_advanced": (2, 2, 3),
    "v1-mission_planets": (4, 4, 8),
    "v2-space_pirates": (1, 5, 0),
    "v2-space_pirates_advanced": (2, 1, 1),
    "v2-mission_planets": (7, 0, 8),
}


def played_out(game, bot=GreedyBot):
    while not game.done:
        game.step(bot().act(game.view(game.to_act)))
    return game


@pytest.mark.parametrize("name", SCORES)
def test_a_record_replays_and_a_state_from_its_middle_ends_alike(name):
    record = pe.Record.load(SAMPLES / f"record-{name}.json")
    game = pe.Game.from_json((SAMPLES / f"state-{name}.json").read_text(encoding="utf-8"))
    assert (record.replay().scores, record.agents) == (SCORES[name], ("greedy",) * 3)
    assert not game.done
    assert played_out(game).record().actions == record.actions


def test_a_state_from_the_middle_of_a_counter_offer_goes_on_as_its_record_does():
    record = pe.Record.load(SAMPLES / "record-v2-mission_planets-v1.json")
    text = (SAMPLES / "state-v2-mission_planets-v1.json").read_text(encoding="utf-8")
    game = pe.Game.from_json(text)
    assert (game.spectate().phase, len(game.spectate().counters)) == ("counter", 2)
    assert played_out(game, GreedyV1).record().actions == record.actions
    assert game.scores == record.replay().scores == (2, 1, 2, 5)


@pytest.mark.parametrize(
    ("name", "option", "file", "scores", "turns"),
    [
        ("space_pirates_advanced", "board", "board-v1.toml", (6, 2), 21),
        ("space_pirates", "board", "generator-v1.toml", (3, 9), 62),
        ("mission_planets", "universe", "universe-v1.toml", (0, 9), 7),
    ],
)
def test_a_world_gives_the_same_game(name, option, file, scores, turns):
    game = played_out(pe.Game(name, 7, **{option: SAMPLES / file}))
    assert (game.scores, game.turns) == (scores, turns)


def test_a_config_keeps_every_value():
    saved = json.loads((SAMPLES / "config-v1.json").read_text(encoding="utf-8"))
    loaded = make_config("mission_planets", SAMPLES / "config-v1.json").model_dump(mode="json")
    assert saved.pop("version") == 1
    assert (loaded["algorithm"], loaded["num_envs"]) == ("ppo", saved["ppo"].pop("num_envs"))
    saved["learner"] = saved.pop("ppo") | {"lead": saved["shaping"].pop("lead")}
    saved["league"]["snapshots"] = saved["league"].pop("past_selves")
    for key, value in saved.items():
        assert loaded[key] == (loaded[key] | value if isinstance(value, dict) else value)


def test_a_first_version_state_opens_amid_forced_moves_though_its_seed_looks_rounded():
    game = pe.Game("space_pirates", 10**18)
    for _ in range(3):
        game.step(game.legal_actions()[0])
    moves = list(game.record().moves())
    assert not all(move.chosen for move in moves)
    for move in moves:
        saved = json.loads(move.game.to_json())
        del saved["exact"]
        journal = {**saved["journal"], "events": [[1, 0, 0, 0, 0, -1, 0]] * 128}
        opened = pe.Game.from_json(json.dumps({**saved, "version": 1, "journal": journal}))
        assert (opened.seed, opened.legal_actions()) == (10**18, move.game.legal_actions())
