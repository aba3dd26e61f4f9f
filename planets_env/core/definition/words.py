"""Small pieces of English that games share."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Literal, NamedTuple, TypeAlias

YOU = "you"
"""A name for the reader's own seat. Events are told in the past tense, so their verbs fit it."""

Piece: TypeAlias = tuple[Literal["place", "card", "rival", "bank", "seat"], str]
"""A sort of thing and its name, which a drawing marks as `data-<sort>="<name>"`.

A `card` is in the viewer's own hand, and a `rival` is one that is known to be in another.
"""


class Meaning(NamedTuple):
    """What an action does, for a person or a language model."""

    words: str
    """Shared by the actions that differ only in their `option`."""
    option: str = ""
    """The place or card that is chosen, unless `words` name it."""
    piece: Piece | None = None
    """What stands for the action in the drawing."""
    costly: bool = False
    """Whether it uses up a card in a way that a stray click should not."""
    draft: bool = False
    """Whether it only prepares another action, such as an offer, and shows its player nothing."""
    also: Piece | None = None
    """A second thing that stands for the action, wherever the drawing has it."""


class Section(NamedTuple):
    """A paragraph of the rules, which may end in a list."""

    heading: str
    words: str
    points: Sequence[str] = ()

    def text(self) -> str:
        opening = f"{self.heading}: {self.words}".rstrip() if self.heading else self.words
        return "\n- ".join([opening, *self.points])


class Rulebook(NamedTuple):
    """The rules in brief, in parts that a page can lay out."""

    sections: Sequence[Section]
    goal: str = ""
    """One sentence, such as `have the most treasures.`"""

    def text(self) -> str:
        return "\n\n".join(section.text() for section in self.sections)


def sentence(words: str) -> str:
    """Close a sentence that begins with a name. Only `you` takes a capital."""
    return f"{words[0].upper()}{words[1:]}." if words.startswith(f"{YOU} ") else f"{words}."


def counted(amount: int, noun: str) -> str:
    """Such as `1 jump` or `2 jumps`."""
    return f"{amount} {noun}" if amount == 1 else f"{amount} {noun}s"


def one(noun: str) -> str:
    """Such as `a fire card` or `an ice card`."""
    return f"an {noun}" if noun[0] in "aeiou" else f"a {noun}"


def joined(words: Iterable[str]) -> str:
    """Such as `fire, ice and sand`."""
    *most, last = list(words) or ["nobody"]
    return f"{', '.join(most)} and {last}" if most else last


def items(counts: Mapping[str, int]) -> str:
    """Such as `2 fire, 1 fuel`."""
    return ", ".join(f"{amount} {name}" for name, amount in counts.items() if amount) or "nothing"


def held(known: Mapping[str, int], size: int) -> str:
    """A hand of which only a part may be known."""
    return items({**known, "unknown": size - sum(known.values())})
