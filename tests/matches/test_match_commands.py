import json
import os
import signal
import sys
import time

import pytest
from match_agents import start_planets, wait_for

import planets_env as pe
from planets_agents import match, tournament

GAME = "space_pirates"
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs process groups")


def test_json_is_all_that_reaches_standard_output(planets):
    agents = ["greedy", "match_agents:Chatty", "random"]
    code, out, err = planets(
        f"match {GAME} {' '.join(agents)} --games 4 --seed 5 --rule may_stay=true --json"
    )
    result = json.loads(out)
    assert (code, result["games"]) == (0, 6)
    assert {"games", "truncated", "mean_turns", "agents"} <= result.keys()
    assert {"name", "win_rate", "low", "high", "mean_score"} <= result["agents"][0].keys()
    assert result == match(GAME, agents, 4, 5, may_stay=True).to_dict()
    assert "a new game" in err


@pytest.mark.parametrize(
    "command", [f"match {GAME} greedy random", f"benchmark random --game {GAME}"]
)
def test_tables_and_files(planets, tmp_path, command):
    files = ["a.json", "a.csv", "a.md", "deep/a.tex"]
    code, out, _ = planets(f"{command} --out {' --out '.join(files)}")
    assert code == 0
    assert all(words in out for words in ("95% interval", "Truncated: ", "greedy"))
    assert all(pe.__version__ in (tmp_path / file).read_text() for file in files)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("match pirates greedy random", "Unknown game"),
        (f"match {GAME} greedy", "at least two"),
        (f"match {GAME} greedy random --rule seed=1", "Unknown option 'seed'"),
        (f"match {GAME} greedy random --rule players", "key=value"),
        (f"match {GAME} greedy random --out a.xlsx", "must end in"),
        (f"match {GAME} greedy nowhere:Bot", "Cannot import"),
        (f"tournament {GAME} greedy random --games 99999999", "The most is"),
        ("benchmark nobody", "Unknown agent"),
    ],
)
def test_a_mistake_gets_one_line(planets, tmp_path, line, message):
    code, out, err = planets(line)
    assert (code, out, err.count("\n")) == (1, "", 1)
    assert message in err
    assert not list(tmp_path.iterdir())


def test_a_failing_agent_leaves_its_game(planets, tmp_path):
    code, _, err = planets(f"match {GAME} greedy match_agents:Faulty")
    (file,) = tmp_path.iterdir()
    assert code == 1
    assert all(words in err for words in ("'match_agents:Faulty' failed", file.name))
    assert "Traceback" not in err
    assert "ZeroDivisionError" in pe.Record.load(file).notes["traceback"]


def test_a_closed_pipe_ends_quietly(tmp_path):
    process = start_planets("match", GAME, "random", "random", "--json", cwd=tmp_path)
    process.stdout.close()
    with process:
        assert "Error" not in process.stderr.read()


@posix_only
def test_ctrl_c_stops_the_workers_too(tmp_path):
    line = f"match {GAME} random match_agents:Stalling --workers 2"
    process = start_planets(*line.split(), cwd=tmp_path, STALL_AFTER="0")
    wait_for(tmp_path / "stalled", process)
    os.killpg(process.pid, signal.SIGINT)
    _, err = process.communicate(timeout=120)  # Waits for the workers too, who share the pipes.
    assert (process.returncode, err.splitlines()[-1]) == (130, "Interrupted.")
    assert "Traceback" not in err


@posix_only
def test_ctrl_c_again_ends_a_command_whose_code_does_not_listen(tmp_path):
    process = start_planets("match", GAME, "random", "match_agents:Deaf", cwd=tmp_path)
    wait_for(tmp_path / "stalled", process)
    while process.poll() is None:
        process.send_signal(signal.SIGINT)
        time.sleep(0.2)
    _, err = process.communicate(timeout=120)
    assert (process.returncode, err.splitlines()[-1]) == (130, "Interrupted.")
    assert "Traceback" not in err


@posix_only
def test_a_killed_tournament_ends_as_if_it_had_not_been(planets, tmp_path):
    agents = ["greedy", "match_agents:Stalling", "random"]
    line = f"tournament {GAME} {' '.join(agents)} --games 100 --rule max_rounds=60 --json"
    process = start_planets(*line.split(), "--workers", 2, cwd=tmp_path, STALL_AFTER="60")
    wait_for(tmp_path / "stalled", process)
    process.kill()
    process.communicate(timeout=120)  # The workers must notice, and end by themselves.
    (folder,) = (tmp_path / "runs").iterdir()
    assert not (folder / "tournament.json").exists()

    code, out, _ = planets(f"{line} --resume")
    assert code == 0
    assert out == (folder / "tournament.json").read_text()
    assert json.loads(out) == tournament(GAME, agents, 100, max_rounds=60).to_dict()
