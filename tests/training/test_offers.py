"""Lookahead's copies close their offers, as single games would."""

import numpy as np
import pytest
import torch
from corpus import midgame

from planets_training.networks.lean import LegalDistribution
from planets_training.selfplay.offers import Offers


def always(answer):
    def assess(_, masks):
        rows, actions = masks.nonzero(as_tuple=True)
        return LegalDistribution(1000.0 * (actions == answer), rows, actions, len(masks))

    return assess


def close(game, answer, answering):
    """Play a game's open offer to its end, and return the kinds of action that this took."""
    played = []
    while not game.done:
        names = {game.ruleset.action_names[a]: a for a in game.view(game.to_act).legal_actions()}
        wishes = ["propose", *(f"partner:+{n}" for n in range(1, 6)), answer, "decline"]
        name = next((each for each in wishes if each in names), None)
        if name is None or ("accept" in names and not answering):
            break
        game.step(names[name])
        played.append(name.partition(":")[0])
    return played


@pytest.mark.parametrize(
    ("answer", "answering", "kinds"),
    [
        ("accept", True, {"propose", "accept", "partner"}),
        ("decline", True, {"propose", "decline", "partner"}),
        ("accept", False, {"propose", "partner"}),
    ],
)
def test_the_policy_answers_and_an_accepted_offer_is_a_deal(answer, answering, kinds):
    source = midgame("mission_planets", 400, 60, players=[2, 4])
    copies = source.take(np.arange(source.size), auto_reset=False)
    copies.step(source.random_actions())
    games, rewards = [copies.game(slot) for slot in range(copies.size)], copies.rewards.copy()
    offers = Offers(source.ruleset, always(source.action_names.index(answer)), torch.device("cpu"))
    offers.settle(copies, np.full((copies.size, 6), answering))
    assert {kind for game in games for kind in close(game, answer, answering)} >= kinds
    for slot, game in enumerate(games):
        assert copies.game(slot).state_bytes.tobytes() == game.state_bytes.tobytes()
        assert game.done or (copies.rewards[slot] == rewards[slot]).all()


@pytest.mark.parametrize(("name", "drafts"), [("mission_planets", 26), ("space_pirates", 0)])
def test_only_the_cards_of_an_offer_are_rationed_and_charged(name, drafts):
    ruleset = midgame(name, 1, 0).ruleset
    offers, actions = Offers(ruleset, None, torch.device("cpu")), torch.arange(ruleset.action_count)
    even = LegalDistribution(0.0 * actions, 0 * actions, actions, 1)
    shares = offers.rationed(even).log_probs.exp()
    rare = shares < shares.max() / 10
    assert rare.sum() == drafts
    assert torch.equal(rare, offers.costs > 0)
    assert all(ruleset.action_names[a].startswith(("give:", "want:")) for a in actions[rare])
