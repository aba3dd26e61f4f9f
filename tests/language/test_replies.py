"""Reading the move in a model's reply."""

import pickle

import pytest
from tabletop import mission

import planets_env as pe
from planets_agents.language import BadReply, read_reply

GAME = mission("ice", "ice", "fuel", players=3, version=1)
VIEW = GAME.view(0)
WRAPPINGS = [
    "{}",
    "  **{}**.\r\n",
    "Action: {}",
    "I hold little, and could not found a base.\n\n**Final answer:** `{}`",
    "Nothing else is worth it. Action: {}",
    "Action:\n{}",
    "### Action: {}\nReason: found is not possible, and fuel is better kept.",
    "The answer is {}.",
    "So $\\boxed{{{}}}$",
    "I should not found, so \\boxed{{\\text{{{}}}}}",
    "Answer: \\boxed{{{}}}",
    "<answer>Action: {}</answer>",
    '{{"reasoning": "I could found, but will not.", "action": "{}"}}',
    '```json\n{{\n  "Move": "{}",\n  "why": "It is safe."\n}}\n```',
    '<tool_call>{{"name": "play", "arguments": {{"action": "{}"}}}}</tool_call>',
    "<answer>\n{}\n</answer>",
    "<think>Action: found\n<answer>found</answer></think><action>{}</action>",
    "found or not?</think>{}<|im_end|>",
    "<|channel|>analysis<|message|>found<|end|><|channel|>final<|message|>{}",
    "- {} (End your turn)",
    "Options:\n1. found\n2. give:ice\n\n{}",
    "```\n{}\n```",
    "```{}```",
    "I will play {}.",
    "Action: {0}\n\n<answer>{0}</answer>",
]


@pytest.mark.parametrize("move", ["End Turn", "play:fuel", "offer 2 ice for 1 gas to player_2"])
def test_an_answer_is_read_from_each_wrapping(move):
    for wrapping in WRAPPINGS:
        action = read_reply(VIEW, wrapping.format(move))
        assert GAME.steps_of(action) == GAME.steps_of(move), wrapping


BAD = {
    "empty": [None, "", " \n", "<think>end_turn</think>\n", "<|im_end|>"],
    "truncated": [
        "<think>Moves to avoid:\nend_turn",
        "<think>a</think>end_turn<think>but",
        "<answer>offer 1 ice for 1 gas",
        "\\boxed{end_turn",
        '{"action": "end_turn", "why": "be',
        "```\nend_turn",
    ],
    "unreadable": [
        "I like turtles.",
        "I will not play end_turn.",
        "Moves to avoid:\n- end_turn",
        "end_turn\nThat would be too timid.",
        "end_turn?",
        "Action: <one of them>",
        "Action: not end_turn",
        "Action: end_turn (no, wait)",
        "7",
        "{}" * 100_000,
        "Action: " * 30_000,
        "*" * 200_000 + "\n " * 50_000,
    ],
    "ambiguous": [
        "end_turn\nplay:fuel",
        "- end_turn\n- play:fuel",
        "Action: end_turn or play:fuel",
        "Action: end_turn\nAction: play:fuel",
        "Action: end_turn\nAction: fly to the moon",
        "\\boxed{end_turn}\nplay:fuel",
        "Action: end_turn\nWait, the fuel is better.",
        "Answer: I should avoid \\boxed{end_turn}",
        "I must not play \\boxed{end_turn}",
        "What about \\boxed{end_turn}? It seems slow.",
        "The move to avoid:\nend_turn",
        "I could play:\n\nAction: end_turn",
        "- give:ice, give:fuel (Trade: give a card)",
        '[{"action": "end_turn"}, {"action": "play:fuel"}]',
    ],
    "illegal": [
        "accept",
        "Action: jump:atlantis",
        "offer 3 ice for 1 gas",
        "Action: offer 1 ice for 1 ice",
        "Action: counter 1 ice for 1 gas",
    ],
}


@pytest.mark.parametrize("kind", BAD)
def test_a_bad_reply_has_a_kind_and_is_never_played(kind):
    for reply in BAD[kind]:
        with pytest.raises(BadReply) as caught:
            read_reply(VIEW, reply)
        assert pickle.loads(pickle.dumps(caught.value)).kind == kind, (reply or "")[:80]


def test_a_reply_that_is_no_text_is_the_callers_mistake():
    with pytest.raises(pe.InvalidInput, match="text or None"):
        read_reply(VIEW, {"content": "end_turn"})
