"""`planets play`, mostly with `--terminal`."""

from queue import Queue

import pytest

import planets_env as pe


@pytest.fixture
def run(planets):
    def run(*args, typed=()):
        code, out, err = planets(["play", *args], typed)
        return code, out + err

    return run


@pytest.mark.parametrize("name", ["space_pirates", "space_pirates_advanced", "mission_planets"])
def test_a_whole_game_by_numbers(run, name, tmp_path):
    args = name, "human", "greedy", "--terminal", "--seed", 1, "--records", tmp_path
    code, out = run(*args, "--hint", "greedy", typed=["1"] * 3000)
    [path] = tmp_path.iterdir()
    game = pe.Record.load(path).replay()
    ending = {(0,): "You won.", (1,): "player_1 won.", (0, 1): "You and player_1 shared the win."}
    assert code == 0
    assert f"\n{ending[game.winners]}\nSaved the record" in out


def test_commands_names_and_slips(run):
    typed = [
        "",
        "0",
        "99",
        "²",
        "fly",
        "back",
        "rules",
        "hint",
        "Place: Space 6",
        "give ice",
        "back",
    ]
    args = "mission_planets", "human", "random", "--terminal", "--seed", 2, "--hint", "greedy"
    code, out = run(*args, typed=typed)
    assert code == 0
    assert out.count("There is no choice") == out.count("is not possible now") == 3
    for words in ["the first to have 8", "Hint: ", "You placed a ship on space_6.", "unfinished"]:
        assert words in out
    assert "You offer 1 ice." in out and "You offered" not in out


@pytest.mark.parametrize(("name", "agent"), [("space_pirates", "expert"), ("kuhn_poker", "search")])
def test_the_strongest_agent_is_the_usual_opponent_and_adviser(run, monkeypatch, name, agent):
    games = []
    monkeypatch.setattr("planets_agents.cli.play.play_in_terminal", games.append)
    assert run(name, "--terminal")[0] == 0
    assert (games[0].agents, games[0]._adviser.name) == (("human", agent), agent)


def test_a_game_without_a_picture_is_played_in_the_terminal_only(run):
    code, out = run("kuhn_poker", "human", "random", "--terminal", typed=["hint", "2", "2"])
    assert code == 0 and "Hint: " in out and " won." in out
    assert run("kuhn_poker", "human", "random") == (
        1,
        "Error: kuhn_poker-v0 has no picture, which the page needs. Play it with --terminal.\n",
    )


def test_agents_that_compile_are_tried_before_the_game_and_no_others(run, monkeypatch):
    tried = []
    monkeypatch.setattr("planets_agents.search.SearchBot.act_views", lambda *_: tried.append(1))
    monkeypatch.setattr("replay_tools.Opinionated.act", lambda *_: tried.append(2))
    run(
        "space_pirates",
        "human",
        "replay_tools:Opinionated",
        "--terminal",
        "--hint",
        "search",
        "--rule",
        "skip_forced=false",
    )
    assert tried == [1]


def test_a_second_record_leaves_the_first(run, tmp_path):
    for _ in range(2):
        run(
            "space_pirates",
            "human",
            "random",
            "--terminal",
            "--records",
            tmp_path,
            typed=["resign"],
        )
    assert len({pe.Record.load(path).seed for path in tmp_path.iterdir()}) == 2


class Interrupting:
    """Stands for a Ctrl-C while it thinks about its second move."""

    def act(self, view):
        if view.turns > 2:
            raise KeyboardInterrupt
        return view.legal_actions()[0]


@pytest.mark.parametrize(
    ("rival", "typed", "code", "made"),
    [("random", ["1", "quit"], 0, 2), (f"{__name__}:Interrupting", ["1", "1"], 130, 3)],
)
def test_a_game_that_is_left_in_the_terminal_is_kept(run, tmp_path, rival, typed, code, made):
    options = "--terminal", "--hint", "random", "--rule", "may_stay=true", "--seed", 1
    result = run("space_pirates", "human", rival, *options, "--records", "games", typed=typed)
    [path] = (tmp_path / "games").iterdir()
    assert result[0] == code and f"Saved the unfinished game as games/{path.name}" in result[1]
    assert len(pe.Record.load(path).actions) == made


def test_each_game_of_the_page_is_on_disk_after_every_move(run, monkeypatch, tmp_path):
    def visit(server):
        client, own = server.app.test_client(), {"Origin": "http://localhost"}
        for verb in ("play", "resign", "deal", "play"):
            scene = client.get("/scene").json
            action = scene["choices"][0]["action"] if verb == "play" else ""
            client.post(
                f"/do/{verb}", json={"ticket": scene["ticket"], "action": action}, headers=own
            )
        on_disk.extend(map(pe.Record.load, sorted((tmp_path / "games").iterdir())))
        server.server_close()
        raise KeyboardInterrupt

    on_disk = []
    monkeypatch.setattr("werkzeug.serving.BaseWSGIServer.serve_forever", visit)
    options = "--no-browser", "--hint", "random", "--records", "games"
    _, out = run("mission_planets", "human", "random", *options)
    assert [record.standing.done for record in on_disk] == [True, False]
    assert "record as games/mission_planets-1.json" in out
    assert "unfinished game as games/mission_planets-2.json" in out


def test_a_record_that_cannot_be_saved_is_printed(run, monkeypatch):
    def refuse(record, path):
        raise pe.InvalidInput("The disk is full.")

    monkeypatch.setattr(pe.Record, "save", refuse)
    options = "--terminal", "--hint", "random", "--records", "games"
    _, out = run("mission_planets", "human", "random", *options, typed=["1", "quit"])
    assert "The disk is full. Here is the record:" in out and '"actions": ["place:' in out


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["random", "random"], "Exactly one seat"),
        (["human", "random", "--rule", "colour=1"], "Unknown option"),
        (["human", "random", "--hint", "nobody"], "Unknown agent"),
        (["human", "random", "--port", 70000], "port must be"),
        (["human", "random", "--records", __file__], "cannot hold the records"),
    ],
)
def test_a_mistake_is_named(run, args, cause):
    code, out = run("space_pirates", *args, "--no-browser")
    assert code == 1
    assert cause in out


def test_the_page_is_announced_and_opened(run, monkeypatch):
    opened = Queue()
    monkeypatch.setattr("webbrowser.open", opened.put)
    monkeypatch.setattr("werkzeug.serving.BaseWSGIServer.serve_forever", lambda s: s.server_close())
    code, out = run("space_pirates", "human", "random")
    assert code == 0
    assert f"Play at {opened.get(timeout=30)} " in out
