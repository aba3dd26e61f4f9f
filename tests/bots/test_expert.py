import numpy as np
import pytest
from match_agents import save_policy

import planets_env as pe
from planets_agents import FrozenAgent, match
from planets_agents._games.mission_planets.offers import list_offers
from planets_agents.bots import GreedyBot, RandomBot
from planets_agents.policies import Baseline, BaselineV1, BaselineV2
from planets_agents.search import Expert, halving
from planets_agents.search.playouts import Playouts
from planets_agents.seeded import CompiledAgent
from planets_env.utils.threads import using_threads

GAMES = ["space_pirates", "space_pirates_advanced", "mission_planets", "mission_planets-v1"]


class Clueless(RandomBot):
    """A policy that is unsure of everything, with a critic that counts points."""

    has_critic = True

    def odds(self, games, slots=None):
        return games.masks / games.masks.sum(axis=1, keepdims=True)

    def choose(self, games, slots, seeds):
        return self.act_views(games.views(slots), seeds)

    def win_chances(self, games):
        weights = np.exp(games.scores / 2)
        return weights / weights.sum(axis=1, keepdims=True)


def positions(name, **rules):
    batch = pe.Batch(name, 8, **rules)
    for step in range(1, 60):
        batch.step(batch.random_actions(), np.arange(8) * 8 >= step)
    return batch


def seated(expert, view, seed):
    expert.reset(view.seat, seed)
    return expert


@pytest.mark.parametrize("opponent", [None, "greedy"])
@pytest.mark.parametrize("name", GAMES)
def test_its_choice_rests_on_its_view_and_seed_alone(name, opponent):
    batch, seeds = positions(name, players=[2, 3, 4], history=16), np.arange(8)
    policy = "baseline-v1" if name == "space_pirates_advanced" else Clueless
    expert = Expert(policy, opponent=opponent, simulations=24, depth=2)
    chosen = expert.act_views(batch.views(), seeds)
    assert batch.masks[seeds, chosen].all()
    assert (expert.act_views(batch.sample(seeds + 99).views(), seeds) == chosen).all()
    for slot in seeds[:, None]:
        assert expert.act_views(batch.views(slot), slot) == chosen[slot]


def playout_values(policy, views, plans, depth):
    """In eight samples of each view, which threads share."""
    policy.bind(views.ruleset)
    rows = np.repeat(np.arange(len(views)), 8)
    with using_threads(3):
        playouts = Playouts(policy, policy, None, depth)
        return playouts.values(views, rows, plans[rows, None], np.arange(len(rows))).tolist()


@pytest.mark.parametrize(
    ("name", "kind", "depth", "rules"),
    [
        ("space_pirates_advanced", BaselineV1, 3, {"skip_forced": False}),
        (
            "space_pirates_advanced",
            BaselineV1,
            32,
            {"max_rounds": 16, "board": ["small", "default"]},
        ),
        ("mission_planets-v1", BaselineV2, 4, {}),
    ],
)
def test_native_playouts_give_the_values_of_those_in_a_batch(name, kind, depth, rules):
    class StepByStep(kind):
        def choose(self, *arguments):
            asked.append(arguments)
            return super().choose(*arguments)

    batch, asked, policy = pe.Batch(name, 9, players=[2, 3, 4], **rules), [], kind()
    for _ in range(15):
        batch.step(policy.choose(batch, None, 0))
    views, plans = batch.views(), policy.choose(batch, None, 0)
    policy.choose = None  # Native playouts have no use for it.
    values = playout_values(policy, views, plans, depth)
    assert values == playout_values(StepByStep(), views, plans, depth)
    assert asked and len(set(values)) > 3


def test_playouts_that_come_to_a_trade_are_played_in_a_batch():
    class StepByStep(BaselineV2):
        pass

    batch, policy = positions("mission_planets-v1", players=3), BaselineV2()
    views, plans = batch.views(), batch.random_actions()
    values = playout_values(policy, views, plans, 2)
    assert values == playout_values(StepByStep(), views, plans, 2)
    assert np.isnan(policy.play_out(batch.ruleset, batch.state_bytes, plans, 2)[:, 0]).any()


def test_without_playouts_it_follows_its_policy():
    views, seeds = positions("space_pirates_advanced").views(), np.arange(8)
    policy = BaselineV1()
    policy.bind(views.ruleset)
    assert (Expert(simulations=1).act_views(views, seeds) == policy.act_views(views, seeds)).all()


def test_it_makes_a_good_player_of_a_clueless_policy():
    expert = Expert(Clueless, simulations=24, depth=1)
    result = match("mission_planets", [expert, "random"], games=12, universe="small", max_offers=0)
    assert result.agents[0].low > 0.5


def test_its_opinions_agree_with_its_choice_and_leave_its_stream_alone():
    for view in positions("space_pirates_advanced").views():
        expert = seated(Expert(Clueless, simulations=24), view, 5)
        shares = expert.preferences(view)
        assert list(shares) == view.legal_actions() and sum(shares.values()) == pytest.approx(1)
        assert 0 < expert.win_chance(view) < 1
        assert expert.act(view) == max(shares, key=shares.get)
    assert expert.win_chance(view.sample(0).view(1 - view.seat)) is None


def test_it_plays_for_the_payoff_of_a_game_that_has_one():
    """Calling with a jack wins as seldom as passing, and loses a chip more."""
    batch = pe.Batch("kuhn_poker", 30)
    batch.step(np.full(30, batch.action_names.index("bet")))
    chosen = Expert(Clueless).act_views(batch.views(), np.arange(30))
    cards = batch.observations[:, batch.observation_layout["card"]].argmax(axis=1)
    answers = {(card, batch.action_names[each]) for card, each in zip(cards, chosen, strict=True)}
    assert answers == {(0, "pass"), (1, "bet"), (2, "bet")}


def refined(priors, values, noise, simulations=144):
    """The choices in 500 rows of the same candidates, and the playouts that each row took."""
    spent, dice = np.zeros(500, int), np.random.default_rng(0)

    def play(rows, tried, seeds):
        np.add.at(spent, rows, 1)
        return np.array(values)[tried] + seeds % 7 + noise * dice.normal(size=len(rows))

    estimates = halving.refine(np.tile(priors, (500, 1)), np.arange(500), simulations, play)
    return estimates.argmax(axis=1), spent


def test_evidence_overrules_the_prior_and_noise_does_not():
    priors = [0, -0.01, -0.02, -np.inf]
    assert (refined(priors, [0, 0, 0.02, 1], noise=0.01)[0] == 2).all()
    assert (refined(priors, priors, noise=2)[0] == 0).all()


@pytest.mark.parametrize("simulations", [1, 20, 144])
def test_it_keeps_to_its_budget_and_spends_none_without_doubt(simulations):
    most = refined([0.0] * 3, [0] * 3, 1, simulations)[1].max()
    assert simulations - 3 * halving.ROUNDS < most <= simulations
    assert not refined([0, -np.inf], [0, 1], 1, simulations)[1].any()


class Generous(GreedyBot):
    def act_views(self, views, seeds):
        accept = views.ruleset.action_names.index("accept")
        can = views.sample(seeds).masks[:, accept]
        return np.where(can, accept, super().act_views(views, seeds))


@pytest.mark.parametrize("name", GAMES[2:])
def test_it_finds_the_offer_that_a_known_opponent_should_refuse(name):
    hands = {0: ["ice"], 1: ["new_earth", "new_earth"]}
    position = {"rolled": True, "hands": hands, "ships": {0: "new_earth", 1: "gas"}}
    game = pe.Game.from_position(name, position)
    players = Expert(Clueless, opponent=Generous, simulations=24), Generous()
    while game.turns == 1:
        game.step(players[game.to_act].act(game.view(game.to_act)))
    assert game.view(0).bases[0] == ("new_earth",)


@pytest.mark.parametrize("most", [1, 3])
@pytest.mark.parametrize("name", GAMES[2:])
def test_listed_offers_can_be_made_from_any_draft(name, most):
    listed, rules = 0, {"players": 3, "max_trade_cards": most, "skip_forced": False}
    for view in positions(name, **rules).views():
        for plan in list_offers(view)[::7]:
            game, listed = view.sample(0), listed + 1
            for action in plan[plan >= 0][:-1]:
                game.step(action)
            assert game.view(view.seat).phase in ("answer", "partner")
    assert listed > 3


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"simulations": 0}, "simulations must be a whole number"),
        ({"depth": "deep"}, "depth must be a whole number"),
        ({"policy": "greedy"}, "policy must be a trained policy, which greedy is not"),
        ({"critic": "runs/none"}, "expert: critic: Unknown agent"),
        ({"opponent": "match_agents:OneByOne"}, "opponent must be an agent with act_batch"),
        ({"policy": Baseline}, "baseline has no critic. Name one"),
    ],
)
def test_bad_settings(settings, cause):
    with pytest.raises(pe.InvalidInput, match=cause):
        Expert(**settings).bind(pe.ruleset("space_pirates"))


def test_a_policy_file_guides_it_and_counts_toward_its_identity(tmp_path):
    name, identities = f"expert:policy={tmp_path / 'a.safetensors'},critic=baseline-v1", set()
    for seed in 0, 1:
        save_policy(tmp_path / "a.safetensors", "space_pirates", seed)
        identities.add(FrozenAgent(name).digest)
    assert len(identities) == 2
    assert match("space_pirates", [name, "random"], games=2, max_rounds=3).games == 2


def test_a_game_without_a_shipped_policy_needs_one_named():
    with pytest.raises(pe.InvalidInput, match=r"kuhn_poker-v0.*expert:policy="):
        match("kuhn_poker", ["expert", "random"])


def test_a_known_opponent_hears_what_happens_in_the_playouts():
    heard = []

    class Listener(CompiledAgent):
        def act_views(self, views, seeds):
            heard.extend(len(view.events) for view in views)
            return [view.legal_actions()[0] for view in views]

    expert = Expert(opponent=Listener, simulations=8)
    match("space_pirates_advanced", [expert, "random"], games=2, max_rounds=10)
    assert heard and all(heard)
