"""Mission Planets, version 1: a whole offer or counter-offer in one call."""

import random
from collections import Counter
from contextlib import suppress

import pytest
from corpus import HAGGLING, positions
from invariants import CARDS
from tabletop import mission, play

import planets_agents
import planets_env as pe
from planets_agents.play import HumanGame
from planets_env.games.mission_planets.v1.proposals import Proposal

V1 = "mission_planets-v1"
STEPS = ["give:ice", "give:ice", "give:sand", "want:fuel", "propose:+2"]


def table(**rules):
    hands = {1: ["fuel"], 2: ["gas", "gas"]}
    return mission("ice", "ice", "sand", hands=hands, players=3, version=1, **rules)


@pytest.mark.parametrize(
    "offer",
    [
        "offer 2 ice, 1 sand for 1 fuel to +2",
        " Offer: a SAND card and 2 ice\tfor fuel to Player 2\n",
        "offer ice, sand, ice for 1 fuel card to player_2",
        Proposal({"sand": 1, "ice": 2, "gas": 0}, {"fuel": 1}, to=2),
    ],
)
def test_a_whole_offer_plays_the_usual_steps(offer):
    assert play(table(), offer).to_json() == play(table(), *STEPS).to_json()
    assert play(table(), "give:sand", offer).view(2) == play(table(), *STEPS).view(2)


@pytest.mark.parametrize("before", [[], ["counter"]])
def test_a_gift_is_countered(before):
    counter = "counter 1 fuel for 2 ice to player_0"
    game = play(table(), "offer 1 sand for nothing", *before, counter, "decline", "partner:+1")
    assert game.view(0).hand == {"sand": 1, "fuel": 1}


@pytest.mark.parametrize(
    ("before", "offer", "cause"),
    [
        ([], "offer 3 ice for 1 fuel", "cannot give 3 ice, since you hold 2 ice, 1 sand"),
        ([], "offer 1 ice for 4 fuel", "at most 3 cards"),
        ([], "offer 1 ice for 1 ice", "ice on both sides"),
        ([], "offer nothing for nothing", "at least one card"),
        ([], "offer 1 ice for 1 fule", "Did you mean 'fuel'"),
        ([], "offer 1 ice for 1 fuel to +3", "Choose from: +1, player_1, +2, player_2"),
        ([], Proposal({"ice": 1}, to=0), "from +1 to +2"),
        ([], "offer 1 ice", "cannot be read"),
        ([], "offer 1 ice, for fuel", "card is missing"),
        ([], "counter 1 ice for 1 fuel", "Begin with `offer`"),
        (["want:gas"], "offer 1 ice for 1 fuel", "draft has 1 gas more"),
        (["want:gas", "cancel"], "offer 1 ice for 1 fuel", "No more offers"),
        (["offer ice for gas"], "offer 1 fuel for 1 ice", "Begin with `counter`"),
        (["offer ice for gas"], "counter 1 fuel for 1 ice to +1", "takes no `to`"),
    ],
)
def test_a_flawed_offer_is_named_and_changes_nothing(before, offer, cause):
    game = play(table(max_offers=1), *before)
    saved = game.to_json()
    with pytest.raises(pe.IllegalAction) as caught:
        game.step(offer)
    assert cause in str(caught.value) and game.to_json() == saved


def test_version_0_has_no_whole_offers():
    with pytest.raises(pe.IllegalAction, match="Unknown action"):
        mission("ice").step("offer 1 ice for 1 fuel")
    with pytest.raises(pe.IllegalAction, match="no whole offers"):
        mission("ice").step(Proposal({"ice": 1}))


def test_a_view_allows_the_offers_that_the_engine_does():
    rng, verdicts = random.Random(0), Counter()
    for game in positions(HAGGLING[1])[::2]:
        if game.done or any((view := game.view(game.to_act)).draft):
            continue
        give = rng.choices([*view.hand, *view.hand, "ice"], k=rng.randrange(4))
        want = rng.choices([card for card in CARDS if card not in give], k=rng.randrange(1, 3))
        counter = view.seat != view.turn_seat
        names = ["counter"] * (view.phase == "answer")
        names += [*map("give:{}".format, give), *map("want:{}".format, want), "propose"]
        by_engine = by_view = False
        with suppress(pe.IllegalAction):
            by_engine = bool(play(game.clone(), *names))
        with suppress(pe.IllegalAction):
            by_view = bool(Proposal(Counter(give), Counter(want), counter=counter).steps(view))
        assert by_view == by_engine
        verdicts[counter, by_view] += 1
    assert len(verdicts) == 4


def test_the_candidates_are_legal_and_ask_for_counted_cards():
    game = play(table(), "offer 1 ice for 1 gas", "decline", "accept", "decline")
    assert game.view(1).candidate_offers() == []
    offers = game.view(0).candidate_offers()
    assert {str(offer) for offer in offers} == {
        f"offer {give} for {want} to +2"
        for give in ["1 ice", "1 sand", "2 ice", "1 ice, 1 sand"]
        for want in ["1 gas", "2 gas"]
    }
    for offer in offers:
        assert game.steps_of(offer) == game.steps_of(str(offer))
    game.step("offer 1 sand for nothing to +2")
    assert [str(each) for each in game.view(2).candidate_offers(1)] == [
        "counter 1 gas for 1 ice",
        "counter 1 gas for 1 sand",
    ]


class Trader:
    def act(self, view):
        assert not any(view.draft), "it is not asked amid its own offer"
        return next(iter(view.candidate_offers(1)), view.legal_actions()[0])


def test_an_agent_makes_whole_offers_in_matches_and_in_envs():
    result = planets_agents.match(V1, [Trader, Trader], 2, count_trades=True, max_rounds=6)
    assert all(agent.trading["offers"] > 0 for agent in result.agents)
    envs, offered = pe.vector_env(V1, 2, Trader, max_rounds=6), 0
    _, info = envs.reset(seed=0)
    for _ in range(30):
        offered += info["action_mask"][:, pe.ruleset(V1).action_ids["counter"]].sum()
        *_, info = envs.step(info["action_mask"].argmax(axis=1))
    assert offered


def test_a_person_types_a_whole_offer():
    game = HumanGame(V1, ["human", "random"], seed=0, adviser="random")
    while game.view.phase != "act":
        game.play(game.view.legal_actions()[0])
    game.play("offer nothing for 1 fuel")
    assert "You proposed the trade." in [line.words for line in game.story]
