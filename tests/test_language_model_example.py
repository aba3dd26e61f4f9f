"""The example that turns a `prompt -> reply` function into an agent."""

import runpy
from pathlib import Path

import pytest

import planets_agents
import planets_env as pe

EXAMPLE = runpy.run_path(Path(__file__).parents[1] / "examples" / "language_model.py")
LanguageModelAgent, first_listed = EXAMPLE["LanguageModelAgent"], EXAMPLE["first_listed"]


def scripted(*replies):
    prompts = []

    def complete(prompt):
        prompts.append(prompt)
        return replies[len(prompts) - 1]

    return LanguageModelAgent(complete), prompts


@pytest.fixture
def view():
    game = pe.Game("mission_planets")
    return game.view(game.to_act)


@pytest.mark.parametrize(
    "reply",
    ["place:space_2", "Not place:space_1.\n\n**PLACE: Space 2**.", "```\nplace space2\n```"],
)
def test_a_reply_is_read_whatever_its_dress(view, reply):
    agent, prompts = scripted(reply)
    assert view.action_names[agent.act(view)] == "place:space_2"
    assert view.rules_text() in prompts[0] and view.text() in prompts[0]


def test_an_illegal_reply_is_quoted_back(view):
    agent, prompts = scripted("end_turn", "place:space_3")
    assert view.action_names[agent.act(view)] == "place:space_3"
    assert "'end_turn', which is not legal" in prompts[1]


def test_the_retries_are_bounded_and_counted(view):
    agent, prompts = scripted("", "no", "never", "place:space_1")
    assert agent.act(view) in view.legal_actions()
    assert len(prompts) == 3
    assert agent.counts == {"decisions": 1, "illegal_replies": 3, "random_moves": 1}


def test_it_plays_a_match_and_hears_the_news():
    prompts = []
    agent = LanguageModelAgent(lambda prompt: prompts.append(prompt) or first_listed(prompt))
    planets_agents.match("space_pirates", [agent, "random"], games=4)
    assert agent.counts == {"decisions": len(prompts), "illegal_replies": 0, "random_moves": 0}
    assert prompts and all("Since you last chose" in prompt for prompt in prompts)
