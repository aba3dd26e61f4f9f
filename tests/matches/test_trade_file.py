"""`planets match --trades`: the rows, the gains, and what becomes of the file."""

import csv
import json
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

import planets_env as pe
from planets_agents import Unfinished, match
from planets_env.kit import items

V0, V1 = "mission_planets-v0", "mission_planets-v1"
AGENTS = ["random", "random-v0", "greedy"]
PER_CARD = 0.01


class CardCounter:
    """A critic by which each card in hand is worth the same."""

    def act(self, view):
        return view.legal_actions()[0]

    def win_chances(self, games, slots):
        states = games.state_bytes.view(games.ruleset.engine.state.dtype)[slots, 0]
        return PER_CARD * states["hand_size"][:, : games.ruleset.players]


class Quitter:
    """Plays at random, and fails at the first offer that it is asked about."""

    def act(self, view):
        if view.phase == "answer":
            raise ValueError("No more.")
        return view.legal_actions()[view.turns % len(view.legal_actions())]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def study(game=V1, agents=AGENTS, games=6, file="t.csv", **settings):
    settings = {"max_rounds": 6, "trade_critic": CardCounter(), **settings}
    return match(game, agents, games, trades=file, **settings)


def read(file="t.csv"):
    with Path(file).open(newline="") as lines:
        return list(csv.DictReader(lines))


def size(cards):
    return sum(cards.values())


def expected_rows(record):
    """From the views of a replay. A row is (turn, kind, seat, partner, give, want, answers)."""
    rows, game = [], record.start()
    for move in record.moves():
        before, after, verb = game.spectate(), move.game.spectate(), move.name.partition(":")[0]
        game, seat, proposer = move.game, move.seat, before.turn_seat
        if verb == "propose" and seat == proposer:
            partner = after.addressed[0] if len(after.addressed) == 1 else None
            offer = [before.turns, "offer", seat, partner, after.offer.give, after.offer.want, {}]
            rows.append(offer)
            counters = {}
        elif verb == "propose":
            offer[-1][seat] = "counter"
            counters[seat] = [before.turns, "counter", seat, proposer, *after.counters[seat], {}]
            rows.append(counters[seat])
        elif verb in ("accept", "decline", "cancel") and seat != proposer:
            able = Counter(offer[5]) <= Counter(before.hands[seat])
            offer[-1][seat] = "unable" if not able else "accept" if verb == "accept" else "decline"
        elif verb in ("partner", "decline"):
            partner = (seat + int(move.name.partition(":")[2] or 0)) % game.players
            for other, counter in counters.items():
                able = Counter(counter[5]) <= Counter(before.hands[seat])
                refusal = "decline" if able else "unable"
                counter[-1][seat] = "accept" if other == partner else refusal
            if partner != seat:
                turn, _, author, _, give, want, _ = counters.get(partner, offer)
                other = seat if partner in counters else partner
                rows.append([turn, "deal", author, other, give, want, {other: "accept"}])
    return rows


@pytest.mark.parametrize(
    ("game", "rules"),
    [(V0, {}), (V1, {}), (V1, {"counters": False}), (V1, {"skip_forced": False})],
)
def test_the_rows_and_gains_are_those_of_the_saved_games(game, rules, monkeypatch):
    monkeypatch.setattr("planets_agents._games.mission_planets.trade_log._VALUED_AT_ONCE", 50)
    result = study(game, records="games", max_rounds=20, max_trade_cards=2, **rules)
    rows, gains = read(), Counter()
    records = [pe.Record.load(path) for path in sorted(Path("games").iterdir())]
    expected = [(n, r.agents, *row) for n, r in enumerate(records) for row in expected_rows(r)]
    for row, facts in zip(rows, expected, strict=True):
        number, agents, turn, kind, seat, partner, give, want, answers = facts
        cells = {"game": number, "turn": turn, "kind": kind, "seat": seat, "agent": agents[seat]}
        cells |= {"give": items(give), "want": items(want), "partner": "", "partner_agent": ""}
        if partner is not None:
            cells |= {"partner": partner, "partner_agent": agents[partner]}
        for other, agent in enumerate(agents):
            cells |= {f"answer_{other}": answers.get(other, ""), f"agent_{other}": agent}
        assert {key: row[key] for key in cells} == {key: str(x) for key, x in cells.items()}

        gain = PER_CARD * (size(want) - size(give))
        if set(answers.values()) == {"unable"}:
            assert row["gain"] == row["partner_gain"] == ""
        elif {"accept", "decline"} & set(answers.values()) and "terraforming" not in give | want:
            # That card scores, and so a deal with it may end the game.
            assert [float(row["gain"]), -float(row["partner_gain"])] == pytest.approx([gain] * 2)
        if kind == "deal":
            for one, other, key in (seat, partner, "gain"), (partner, seat, "partner_gain"):
                gains[agents[one], "own"] += float(row[key]) / result.games
                gains[agents[other], "partners"] += float(row[key]) / result.games
    assert {"offer", "deal"} <= {row["kind"] for row in rows}
    answers = {row[f"answer_{row['partner']}"] for row in rows if row["kind"] == "counter"}
    assert answers == (
        {"accept", "decline", "unable"} if game == V1 and "counters" not in rules else set()
    )
    assert any(gains.values())
    for agent in result.agents:
        own, partners = agent.trade_gain, agent.partners_gain
        assert [own.value, partners.value] == pytest.approx(
            [gains[agent.name, "own"], gains[agent.name, "partners"]]
        )
        assert own.low <= own.value <= own.high


def test_the_games_are_those_of_a_plain_match():
    plain = match(V1, AGENTS, 6, max_rounds=6)
    assert np.array_equal(study().outcomes.scores, plain.outcomes.scores)
    assert plain.agents[0].trade_gain is None and "trade_gain" not in plain.figures()[0]


def test_the_command_shows_and_saves_the_gains(planets):
    line = f"match {V1} greedy-v1 baseline-v1 --games 4 --trades t.csv --out r.json --out r.csv"
    code, out, _ = planets(line)
    assert code == 0 and "Gain from trade" in out and "critic of baseline-v1" in out
    saved, flat = json.loads(Path("r.json").read_text()), read("r.csv")[1]
    gain = saved["agents"][1]["trade_gain"]
    assert gain["low"] < gain["mean"] < gain["high"] and gain["mean"] > 0
    assert (float(flat["trade_gain"]), flat["trade_critic"]) == (gain["mean"], "baseline-v1")
    assert saved["agents"][0]["partners_gain"] == gain


def test_workers_and_resuming_give_the_same_file(monkeypatch):
    monkeypatch.setattr("planets_agents._evaluation.matches.roster._NETWORK_GAMES", 3)
    whole = study().to_dict()
    study(games=3, file="part.csv", records="games")
    for settings in ({"workers": 2}, {"records": "games", "resume": True}):
        assert study(file="again.csv", **settings).to_dict() == whole
        assert read("again.csv") == read()


def test_ctrl_c_keeps_the_finished_games_beside_the_last_file(monkeypatch):
    class Tiring(CardCounter):
        calls = 0

        def win_chances(self, games, slots):
            Tiring.calls += 1
            if Tiring.calls > 2:  # The first only checks the critic.
                raise KeyboardInterrupt
            return super().win_chances(games, slots)

    monkeypatch.setattr("planets_agents._evaluation.matches.roster._NETWORK_GAMES", 3)
    first = study(games=3)
    with pytest.raises(Unfinished) as caught:
        study(trade_critic=Tiring())
    assert read("t.partial.csv") == read()
    assert caught.value.partial.agents == first.agents


def test_a_forfeit_leaves_an_offer_unanswered():
    result = study(agents=["random", Quitter], games=2, on_error="forfeit")
    assert result.agents[1].forfeits == 2
    last = read()[-1]
    assert (last["kind"], last["answer_0"], last["answer_1"]) == ("offer", "", "")


def test_a_name_stays_text():
    agent = CardCounter()
    agent.name = "=1+1"
    study(agents=["random", agent], games=2)
    assert {row["agent_0"] for row in read()} == {"random", "'=1+1"}


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("space_pirates random random --trades t.csv", "space_pirates-v0 has no trades"),
        (f"{V1} random random --trades t.csv --rule max_offers=0", "max_offers=0"),
        (f"{V1} random random --trades t.json", "ends in .csv"),
        (f"{V1} random random --trades t.csv --out t.csv", "both --trades and --out"),
        (f"{V1} random random --trade-critic baseline-v1", "needs trades"),
        (
            f"{V1} random random --trades t.csv --trade-critic greedy",
            "Valuing trades needs a critic",
        ),
    ],
)
def test_what_cannot_work_is_refused_with_a_reason(planets, line, reason):
    code, _, err = planets(f"match {line}")
    assert code == 1 and reason in err
    assert not list(Path().iterdir())
