"""The server's guards and refusals. Requests go to the app itself, with headers set by hand."""

import sys
from importlib import import_module

import pytest

import planets_env as pe
from planets_agents.play import HumanGame
from planets_agents.play.server import create_app, listen
from planets_env.utils.errors import MissingExtra

SEED = 987654321012345
OWN = {"Host": "127.0.0.1:8000", "Origin": "http://127.0.0.1:8000"}


@pytest.fixture
def client():
    return create_app(HumanGame("mission_planets", ["human", "random"], SEED)).test_client()


def look(client):
    return client.get("/scene").json


def first_move(client):
    scene = look(client)
    return {"ticket": scene["ticket"], "action": scene["choices"][0]["action"]}


def do(client, verb, **command):
    return client.post(
        f"/do/{verb}", json={"ticket": look(client)["ticket"], **command}, headers=OWN
    )


@pytest.mark.parametrize("path", ["/", "/scene", "/record", "/static/play.js"])
@pytest.mark.parametrize("host", ["example.test", "localhost.example.test:8000", "127.0.0.1.test"])
def test_another_host_is_refused(client, host, path):
    response = client.get(path, headers={"Host": host})
    assert response.status_code == 400
    assert "not trusted" in response.json["error"]


@pytest.mark.parametrize("origin", [None, "null", "http://example.test", "http://127.0.0.1:8001"])
def test_another_origin_is_refused(client, origin):
    before = look(client)
    headers = {"Host": OWN["Host"], **({"Origin": origin} if origin else {})}
    assert client.post("/do/play", json=first_move(client), headers=headers).status_code == 403
    assert client.get("/scene", headers=headers).status_code == (403 if origin else 200)
    assert look(client) == before


def test_a_move_sent_twice_is_played_once(client):
    move = first_move(client)
    assert client.post("/do/play", json=move, headers=OWN).status_code == 200
    after = look(client)
    again = {**move, "action": "end_turn"}
    assert client.post("/do/play", json=again, headers=OWN).status_code == 409
    assert look(client) == after


@pytest.mark.parametrize(
    ("verb", "command", "status"),
    [
        ("play", {"action": "end_turn"}, 400),
        ("play", {"action": "nonsense"}, 400),
        ("play", {"action": 4}, 400),
        ("play", {}, 400),
        ("play", {"action": "x" * 5000}, 413),
        ("play", {"seat": 1}, 400),
        ("take-back", {}, 400),
        ("deal", {}, 400),
        ("peek", {}, 404),
    ],
)
def test_a_bad_command_changes_nothing(client, verb, command, status):
    before = look(client)
    response = do(client, verb, **command)
    assert (response.status_code, list(response.json)) == (status, ["error"])
    assert look(client) == before


@pytest.mark.parametrize(
    "body", [b"", b"{", b"[]", b"\xff\xfe\x00", b"[" * 4000, b'{"\\ud800": 1}']
)
def test_a_malformed_body_is_refused(client, body):
    assert client.post("/do/play", data=body, headers=OWN).status_code == 400


def test_the_seed_and_record_are_kept_back_until_the_end(client):
    sent = [do(client, "play", **first_move(client)) for _ in range(3)]
    sent += [do(client, "hint"), client.get("/scene"), client.get("/record")]
    assert [response.status_code for response in sent] == [200] * 5 + [400]
    assert not any(str(SEED) in f"{response.text}{response.headers}" for response in sent)

    assert do(client, "resign").json["result"]["words"] == "You gave up. player_1 won."
    assert do(client, "resign").status_code == do(client, "hint").status_code == 400
    assert pe.Record.from_json(client.get("/record").text).seed == SEED

    assert do(client, "deal").json["result"] is None
    assert client.get("/record").status_code == 400
    do(client, "resign")
    assert pe.Record.from_json(client.get("/record").text).seed != SEED


def test_it_listens_on_loopback_and_names_a_port_in_use(client):
    with listen(client.application) as server:
        assert server.socket.getsockname() == ("127.0.0.1", server.port)
        with pytest.raises(pe.InvalidInput, match=f"port {server.port}"):
            listen(client.application, server.port)


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "flask", None)
    monkeypatch.delitem(sys.modules, "planets_agents.play.server")
    with pytest.raises(MissingExtra, match=r"\[play\]"):
        import_module("planets_agents.play.server")
