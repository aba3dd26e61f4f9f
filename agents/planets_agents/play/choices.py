"""The legal actions, arranged for a person to pick from."""

from typing import NamedTuple

from planets_env import View
from planets_env.kit import Meaning


class Choice(NamedTuple):
    """A legal action by name, and what it does."""

    action: str
    meaning: Meaning

    @property
    def label(self) -> str:
        words, option = self.meaning.words, self.meaning.option
        return f"{words}: {option}" if option else words


def choice(view: View, action: int) -> Choice:
    return Choice(view.action_names[action], view.explain(action))


def choices(view: View) -> list[Choice]:
    """Actions on the board come first, then those such as `end_turn`, then an offer's cards."""
    legal = [choice(view, action) for action in view.legal_actions()]
    return sorted(legal, key=lambda each: _place(each.meaning))


def _place(meaning: Meaning) -> tuple[bool, bool]:
    return meaning.draft and bool(meaning.option), not (meaning.piece or meaning.option)
