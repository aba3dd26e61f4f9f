"""Finding the move in a model's reply."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple, TypeAlias, get_args

from planets_env import IllegalAction, InvalidInput, View
from planets_env.core.view import CompoundAction
from planets_env.kit import spelling
from planets_env.utils.errors import brief

Kind: TypeAlias = Literal["empty", "truncated", "unreadable", "ambiguous", "illegal"]
KINDS: tuple[Kind, ...] = get_args(Kind)
Action: TypeAlias = int | CompoundAction

_LONGEST_ANSWER = 400
_CAUSES = {
    "empty": "The reply holds no answer.",
    "truncated": "The reply breaks off.",
    "unreadable": "The reply does not end in an action.",
    "ambiguous": "The reply does not settle on one action.",
    "illegal": "That action is not legal now.",
}

_THINKING = "think|thinking|thought|reasoning|scratchpad"
_THINKING_BEGINS = re.compile(rf"<(?:{_THINKING})>|\[think\]|<\|channel\|>analysis")
_THINKING_ENDS = re.compile(rf"</(?:{_THINKING})>|\[/think\]|<\|channel\|>final<\|message\|>")
_SPECIAL_TOKEN = re.compile(r"<\|\w{1,30}\|>|</s>|<end_of_turn>")

_KEY = r"(?:final[ _])?(?:answer|action|move|choice|decision)"
_MARKS = [
    re.compile(rf"<(?P<tag>{_KEY})>(?P<answer>[^<]*)</(?P=tag)>"),
    re.compile(r"\\boxed\{(?P<answer>(?:[^{}]|\{[^{}]*\})*)\}"),
    re.compile(rf"""["']{_KEY}["']\s*:\s*["'](?P<answer>[^"'\n]*)["']"""),
    re.compile(
        rf"(?:^|(?<=[.!] ))[ #>*_]{{0,9}}(?:my |the )?{_KEY}[*_ ]{{0,5}}(?::|=|is\b:?)"
        r"[\s*_]{0,9}(?P<answer>[^\s*_].*)",
        re.MULTILINE,
    ),
]
_LATEX = re.compile(r"\\(?:text[a-z]{0,2}|math[a-z]{2})\{|[\\{}$]")
_BULLET = re.compile(r"\s*(?:[-*•]|[0-9]{1,3}[.)])\s+")
_DRESS = " \t\n`*_\"'“”.!;[]<>#"
_FIRST_PERSON = re.compile(r"(?:so,? )?i(?:'ll| will)? ((?:(?:choose|pick|play|go with):? )?(.+))")
_ALTERNATIVES = re.compile(r"[,;/\n]| or | and | then ")

_HEDGE = re.compile(
    r"n't\b|\b(?:not|never|avoid\w*|bad|worst|if|unless|could|might|maybe|perhaps|"
    r"consider\w*|options?|example|e\.g)\b"
)
_SECOND_THOUGHT = re.compile(
    r"\b(?:wait|actually|instead(?! of)|second thoughts?|scratch that|correction|reconsider|"
    r"rather(?! than)|mistake)\b|\bno[,.!]|^\s*\?"
)


class BadReply(IllegalAction):
    """A reply that gives no legal move. Its message can be shown to the model.

    Attributes:
        kind: `empty`, `truncated`, `unreadable`, `ambiguous` or `illegal`.
    """

    def __init__(self, kind: Kind, message: str = "") -> None:
        super().__init__(message or _CAUSES[kind])
        self.kind = kind


class _Answer(NamedTuple):
    text: str
    start: int
    end: int


def read_reply(view: View, text: str | None) -> Action:
    """The move that a reply settles on, as `Game.step` takes it: an id, or a whole offer.

    An answer is marked by a label such as `Action:`, by tags, by `\\boxed{}` or as JSON, or else is
    the last line. Thinking is skipped, and all answers outside it must agree.

    Raises:
        BadReply: If there is no such move, or it is not legal.
    """
    if text is not None and not isinstance(text, str):
        raise InvalidInput(f"A reply is text or None, not {brief(text)}.")
    said = _said_aloud((text or "").casefold())
    marked = list(_marked_answers(said))
    answers = marked + [each for each in _bare_answers(said) if _named(view, each.text)]
    if not answers:
        raise BadReply("ambiguous" if _names_several(view, said) else "unreadable")
    last = max(answers, key=lambda answer: answer.end)
    if not marked and said[last.end :].strip(_DRESS):
        raise BadReply("ambiguous" if len(answers) > 1 else "unreadable")
    moves = {_named(view, each.text) or spelling(_undressed(each.text)) for each in answers}
    if len(moves) > 1 or _is_unsettled(said, last):
        raise BadReply("ambiguous")
    return _legal(view, last.text)


def _said_aloud(reply: str) -> str:
    """What follows the thinking. A chat template may have opened that before the reply began."""
    said = _THINKING_ENDS.split(reply)[-1]
    unclosed = (
        _THINKING_BEGINS.search(said)
        or said.count("```") % 2
        or said.count("{") > said.count("}")
        or len(re.findall(f"<{_KEY}>", said)) > len(re.findall(f"</{_KEY}>", said))
    )
    if unclosed:
        raise BadReply("truncated")
    said = re.sub(r"```(?:\w+\n(?!```))?", "", _SPECIAL_TOKEN.sub("", said.replace("\r", "")))
    if not said.strip():
        raise BadReply("empty")
    return said.replace("\u2019", "'").strip()


def _marked_answers(said: str) -> Iterator[_Answer]:
    """Of marks within one another, such as `Answer: \\boxed{hold}`, only the innermost counts."""
    for mark in _MARKS:
        for found in mark.finditer(said):
            if not any(inner.search(found["answer"]) for inner in _MARKS):
                yield _Answer(found["answer"], *found.span())
            else:
                at = found.start("answer")
                for inner in _marked_answers(found["answer"][:_LONGEST_ANSWER]):
                    yield _Answer(inner.text, at + inner.start, at + inner.end)


def _bare_answers(said: str) -> Iterator[_Answer]:
    """Each line that is no item of a list, unless that item is the whole reply."""
    for line in re.finditer(r".+", said):
        if line[0] == said or not _BULLET.match(line[0]):
            yield _Answer(line[0], *line.span())


def _is_unsettled(said: str, answer: _Answer) -> bool:
    """Whether the words that lead to an answer only weigh it, or those after it take it back."""
    lead = said[: answer.start][-_LONGEST_ANSWER:].rstrip(" *")
    if lead.rstrip("\n *").endswith(":"):
        lead = lead.rstrip()
    clause = re.split(r"[.!?](?: |$)|\n|\bso\b|\"[,}]", lead)[-1]
    return bool(_HEDGE.search(clause) or _SECOND_THOUGHT.search(said[answer.end :]))


def _undressed(answer: str) -> str:
    """Without markup, and without the explanation that the prompt puts after an action."""
    if bullet := _BULLET.match(answer):
        answer = answer[bullet.end() :]
    answer = _LATEX.sub("", answer).strip(_DRESS)
    if (aside := re.fullmatch(r"([^(]+)\((.*)\)", answer)) and not _SECOND_THOUGHT.search(aside[2]):
        answer = aside[1] if not aside[2].startswith("or ") else answer
    return re.sub(r"[`*\"]", "", answer).strip(_DRESS)


def _named(view: View, answer: str) -> str | None:
    """The usual text of the move that an answer is, legal or not."""
    if len(answer) > _LONGEST_ANSWER:
        return None
    answer, names = _undressed(answer), {spelling(name): name for name in view.action_names}
    spoken = _FIRST_PERSON.fullmatch(answer)
    for text in (answer, *(spoken.groups() if spoken else ())):
        if name := names.get(spelling(text)):
            return name
        try:
            if compound := view.read_compound(text):
                return str(compound)
        except IllegalAction:
            continue
    return None


def _names_several(view: View, text: str) -> bool:
    parts = _ALTERNATIVES.split(text[-_LONGEST_ANSWER:].partition(" (")[0])
    return len({_named(view, part) for part in parts} - {None}) > 1


def _legal(view: View, answer: str) -> Action:
    names, text = view.action_names, _named(view, answer) or _undressed(answer)
    if text in names and names.index(text) in view.legal_actions():
        return names.index(text)
    try:
        if text not in names and (compound := view.read_compound(text)):
            compound.steps(view)
            return compound
    except IllegalAction as error:
        raise BadReply("illegal", str(error)) from None
    if _names_several(view, answer):
        raise BadReply("ambiguous")
    if re.fullmatch(r"[\w:+]+", text) and text.split(":")[0] in {n.split(":")[0] for n in names}:
        raise BadReply("illegal", f"{brief(text)} is not legal now.")
    raise BadReply("unreadable", f"{brief(text)} is no action.")
