"""The calls and prompt tokens of one seat in four-seat games of `mission_planets-v1`.

A bot stands in for the model, against three `greedy-v1`. It needs `transformers`, so run it as
`.venv-trl/bin/python -m benchmarks.prompts` after `make test-trl`.
"""

from collections import Counter

from transformers import AutoTokenizer

from planets_agents.language.dialogue import decision_prompt, system_prompt
from planets_agents.replay import play_game

TOKENIZER = "HuggingFaceTB/SmolLM2-135M-Instruct"
GAMES = 20


def views_of(record, seat):
    game = record.start()
    for action in record.actions:
        if game.to_act == seat:
            yield game.view(seat)
        game.step(action)


def main():
    tokenize = AutoTokenizer.from_pretrained(TOKENIZER).tokenize
    for agent in ("greedy-v1", "random"):
        totals = Counter()
        for seed in range(GAMES):
            record = play_game("mission_planets-v1", [agent, *["greedy-v1"] * 3], seed)
            for view in views_of(record, 0):
                totals["calls, step by step"] += 1
                totals["tokens, step by step"] += len(tokenize(view.rules_text() + view.text()))
                if view.phase not in ("offer", "counter"):
                    system, prompt = tokenize(system_prompt(view)), tokenize(decision_prompt(view))
                    totals["calls"] += 1
                    totals["tokens"] += len(system) + len(prompt)
                    totals["tokens after the system prompt"] += len(prompt)
        print(agent, {name: round(total / GAMES) for name, total in totals.items()})


if __name__ == "__main__":
    main()
