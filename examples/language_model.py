"""Let a language model play: wrap any `prompt -> reply` function, and enter it in a match.

Run `python examples/language_model.py`, then put your own model in the place of `first_listed`.
"""

import copy
import random
from collections.abc import Callable

import planets_agents
import planets_env as pe
from planets_env.kit import spelling

INSTRUCTION = "Reason if you like, then end with one line that holds only a legal action's name."


class LanguageModelAgent:
    """Asks `complete` at each decision. After `attempts` illegal replies it plays at random.

    Args:
        complete: Takes a prompt and returns the model's reply.
        attempts: The most calls for one decision.

    Attributes:
        counts: The decisions, illegal replies and random moves so far, in all games.
    """

    def __init__(self, complete: Callable[[str], str], attempts: int = 3) -> None:
        if attempts < 1:
            raise ValueError(f"attempts must be at least 1, not {attempts}.")
        self.complete = complete
        self.attempts = attempts
        self.counts = {"decisions": 0, "illegal_replies": 0, "random_moves": 0}
        self._random = random.Random(0)

    def __deepcopy__(self, memo: dict[int, object]) -> "LanguageModelAgent":
        """An agent is copied for each further seat. The copies share the model and the counts."""
        return copy.copy(self)

    def reset(self, seat: int, seed: int) -> None:
        self._random = random.Random(seed)

    def act(self, view: pe.View) -> int:
        self.counts["decisions"] += 1
        prompt = "\n\n".join([view.rules_text(), view.text(), INSTRUCTION])
        for _ in range(self.attempts):
            answer = last_line(self.complete(prompt))
            for action in view.legal_actions():
                if spelling(view.action_names[action]) == spelling(answer):
                    return action
            self.counts["illegal_replies"] += 1
            prompt += f"\n\nYou answered {answer[:80]!r}, which is not legal. {INSTRUCTION}"
        self.counts["random_moves"] += 1
        return self._random.choice(view.legal_actions())


def last_line(reply: str) -> str:
    """The last line that says anything, without the marks that models put around an answer."""
    lines = [line.strip(" \t`*\"'.-") for line in reply.splitlines()]
    return next(filter(None, reversed(lines)), "")


def first_listed(prompt: str) -> str:
    """Stands in for a model, so that the example runs anywhere: names the first legal action."""
    return prompt.partition("Legal actions:\n- ")[2].split()[0].rstrip(",")


if __name__ == "__main__":
    agent = LanguageModelAgent(first_listed)
    planets_agents.match("space_pirates", [agent, "greedy"], games=20).show()
    print(agent.counts)
