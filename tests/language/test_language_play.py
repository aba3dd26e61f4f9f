"""Sessions, and language models in matches."""

import asyncio
import itertools
import re
import threading

import pytest

import planets_agents
import planets_env as pe
from planets_agents.bots import GreedyV1
from planets_agents.language import BadReply, LanguageModelAgent, ProviderError, Session

V1 = "mission_planets-v1"
PIG = {"goal": 10}


def first_listed(prompt):
    return "Action: " + re.search(r"Legal actions:\n- ([^ ,]+)", prompt)[1]


def pig_match(model, games=12, **settings):
    return planets_agents.match("pig", [model, "random"], games, **PIG, **settings)


@pytest.mark.parametrize("name", ["space_pirates_advanced", V1, "kuhn_poker"])
def test_the_prompts_hold_all_of_a_views_text_and_the_system_prompt_stays(name):
    session = Session(name, "random", seed=3, seat=1, max_rounds=8)
    system = session.system
    while not session.done:
        view, said = session.view, f"{session.system}\n{session.prompt}".splitlines()
        facts = [view.rules_text(), view.situation(), view.news(), view.question()]
        unstarred = re.sub(r" \(\* has a treasure\)|\*", "", "\n".join(facts))
        assert set(unstarred.splitlines()) - {""} <= set(said)
        assert session.system == system
        reward = session.reply(first_listed(session.prompt))
    assert reward == session.record().replay().rewards[1]
    assert session.counts["calls"] == session.counts["decisions"] > 0
    with pytest.raises(pe.GameOver):
        session.reply("end_turn")


def test_a_trade_is_one_reply():
    session = Session(V1, GreedyV1, players=4)
    while session.view.phase != "act":
        session.reply(first_listed(session.prompt))
    assert "- offer <cards> for <cards>" in session.prompt and "want:" not in session.prompt
    session.reply("Action: offer nothing for 1 gas to player_2")
    assert "player_0 proposed the trade to player_2 alone" in session.prompt


def test_a_bad_reply_is_told_and_the_last_attempt_gives_a_counted_random_move():
    session = Session("pig", "random", **PIG)
    session.reply("hold", truncated=True)
    assert "refused. The reply breaks off." in session.prompt
    session.reply(None)
    before = session.view
    session.reply("roll\nhold")
    assert session.view != before and "refused" not in session.prompt
    counted = {name: count for name, count in session.counts.items() if count}
    kinds = {"truncated": 1, "empty": 1, "ambiguous": 1}
    assert counted == {"decisions": 1, "calls": 3, "random_moves": 1, **kinds}


def test_functions_and_coroutines_play_many_games_at_once_and_the_same_ones():
    numbers, threads, tasks = itertools.count(), threading.Barrier(4), asyncio.Barrier(4)

    def function(prompt):
        if next(numbers) < 4:
            threads.wait(10)
        return first_listed(prompt)

    async def coroutine(messages):
        if next(numbers) < 4:
            await asyncio.wait_for(tasks.wait(), 10)
        return first_listed(messages[1]["content"])

    alone = pig_match(LanguageModelAgent(first_listed, concurrency=1, name="m"))
    assert pig_match(LanguageModelAgent(function, name="m")) == alone
    numbers = itertools.count()
    assert pig_match(LanguageModelAgent(coroutine, chat=True, name="m")) == alone


def test_the_result_counts_replies_across_workers():
    def cut_off_twice(prompt):
        if "refused" in prompt:
            return
        raise BadReply("truncated")

    model = LanguageModelAgent(cut_off_twice, attempts=2, concurrency=2)
    result = pig_match(model, 50, workers=2)
    assert result == pig_match(model, 50)
    replies = result.to_dict()["agents"][0]["replies"]
    same = {replies[key] for key in ("decisions", "truncated", "empty", "random_moves")}
    assert same == {replies["calls"] / 2} and replies["calls"] > 50
    assert not result.agents[1].replies and result.figures()[1]["calls"] == 0
    assert ["Random moves", str(replies["random_moves"])] in result.tables()[-1].rows


def test_a_providers_error_forfeits_nothing_and_the_match_resumes(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    calls = []

    def flaky(prompt):
        calls.append(prompt)
        if len(calls) == fails_at:
            raise TimeoutError("no answer")
        return first_listed(prompt)

    model, fails_at = LanguageModelAgent(flaky, concurrency=1), None
    whole = pig_match(model)
    assert not list(tmp_path.iterdir())
    needed = len(calls)
    fails_at = needed + needed // 2
    with pytest.raises(ProviderError, match="TimeoutError: no answer"):
        pig_match(model, on_error="forfeit")
    [folder] = tmp_path.iterdir()
    assert str(folder) in caplog.text
    kept = sum(
        s.get("calls", 0) for f in folder.iterdir() for s in pe.Record.load(f).notes["replies"]
    )
    assert pig_match(model, records=folder, resume=True) == whole
    assert kept and len(calls) == fails_at + needed - kept
    with pytest.raises(pe.InvalidInput, match="another seed"):
        pig_match(model, seed=1, records=folder, resume=True)
    with pytest.raises(pe.InvalidInput, match="other agents"):
        pig_match(LanguageModelAgent(first_listed), records=folder, resume=True)


def test_any_match_resumes_from_its_records(tmp_path):
    whole = pig_match("random", records=tmp_path)
    saved = {file: file.read_bytes() for file in tmp_path.iterdir()}
    (tmp_path / "game-000003.json").unlink()
    assert pig_match("random", records=tmp_path, resume=True) == whole
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == saved
