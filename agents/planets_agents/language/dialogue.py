"""What one seat's model is asked in a game, and what is made of its replies."""

import random
from typing import TypeAlias

from planets_agents.language.replies import KINDS, Action, BadReply, read_reply
from planets_env import View
from planets_env.utils.checks import integer

Messages: TypeAlias = list[dict[str, str]]

COUNTS = ("decisions", "calls", *KINDS, "random_moves")
MAX_ATTEMPTS = 100
_INSTRUCTION = (
    "At each decision you get the position and your legal actions. Reason if you like, then end "
    "with a line that begins with `Action:` and names one of them."
)


def system_prompt(view: View) -> str:
    """What all games of a ruleset share comes first, then what never changes in this one."""
    board, _ = view.split_situation()
    return _joined(view.rules_text(), _INSTRUCTION, board, f"You are player_{view.seat}.")


def decision_prompt(view: View) -> str:
    """All else that the seat may know, so that the model needs no earlier prompt."""
    _, position = view.split_situation()
    return _joined(position, view.news(), view.menu(compound=True))


def _joined(*parts: str) -> str:
    return "\n\n".join(filter(None, parts))


class Dialogue:
    """After `attempts` bad replies to one decision, a random move is played for the model."""

    def __init__(self, attempts: int, seed: int) -> None:
        self._attempts = integer("attempts", attempts, 1, MAX_ATTEMPTS)
        self._random = random.Random(seed)
        self._faults: list[BadReply] = []
        self.counts = dict.fromkeys(COUNTS, 0)

    def prompt(self, view: View) -> str:
        complaint = f"Your reply was refused. {self._faults[-1]} Try again." if self._faults else ""
        return _joined(decision_prompt(view), complaint)

    def messages(self, view: View) -> Messages:
        return [
            {"role": "system", "content": system_prompt(view)},
            {"role": "user", "content": self.prompt(view)},
        ]

    def hear(self, view: View, reply: str | BadReply | None) -> Action | None:
        """The move to play, or `None` if the model is to be asked again."""
        action = None
        try:
            if isinstance(reply, BadReply):
                raise reply
            action = read_reply(view, reply)
        except BadReply as fault:
            self.counts[fault.kind] += 1
            self._faults.append(fault)
        self.counts["calls"] += 1
        if len(self._faults) == self._attempts:
            self.counts["random_moves"] += 1
            action = self._random_move(view)
        if action is not None:
            self.counts["decisions"] += 1
            self._faults = []
        return action

    def _random_move(self, view: View) -> int:
        """It begins no draft if it can help it, since the model would have to finish that."""
        legal = view.legal_actions()
        return self._random.choice(
            [each for each in legal if not view.explain(each).draft] or legal
        )
