"""What agents know of a particular game, beyond its rules.

A package offers a `Knowledge` in the entry-point group `planets_agents.knowledge`, under the name
of the game's engine. Ours do the same.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from typing import Any, NamedTuple

from planets_agents.knowledge.observation_features import observation_fits
from planets_agents.knowledge.seat_network import mark
from planets_agents.knowledge.trade_log import TradeLog, Values
from planets_env import Event, InvalidInput, Ruleset
from planets_env.kit import Array, Engine, Struct, rule, win_reward

__all__ = [
    "Afterstates",
    "Cases",
    "Knowledge",
    "ScorerFeatures",
    "TradeActions",
    "Trader",
    "WorldFile",
    "knowledge_of",
    "mark",
    "shipped_policy",
]

_GROUP = "planets_agents.knowledge"


class ScorerFeatures(NamedTuple):
    """What a scorer network reads. The two rules write into a row of zeros, and return its size."""

    components: Callable[[Ruleset], Array]
    """The printed components that the rules need, beside an observation."""
    describe_situation: Callable[[Array, Array, Array], int]
    """Of an observation, the components and the row."""
    describe_choice: Callable[[Array, Array, int, Array], int]
    """Of an observation, the components, a legal action and the row."""


class Cases(NamedTuple):
    """Compiled rules that say where an action leads, in place of the game's successors.

    A game with secrets needs them. An action has numbered cases. Each belongs to an outcome of
    chance, and among the cases of one outcome the seat may choose.
    """

    count_cases: Callable[[Any, int], int]
    """Of a state and an action. With 0, the action is left to `Knowledge.bargain`."""
    weigh_case: Callable[[Any, int, int], tuple[int, float]]
    """Of those and a case: its outcome's number and probability, which is 0 if it cannot be."""
    play_case: Callable[[Any, int, int], int]
    """Plays a case on a copy, and returns a code for the moment at which it has stopped."""
    changes_rivals: Callable[[int], bool]
    """Whether an action can change the features of other seats than the one to act."""


class Afterstates(NamedTuple):
    """How a network values the positions that actions lead to.

    A game without secrets needs no part: its observation and its successors serve.
    """

    describe: Callable[[Any, int, int, bool, Array], int] | None = None
    """A rule that marks a seat's features at a moment, at home or away, and returns how many exist.

    Without `cases` the moment is 0. Without this, the features are the observation's cells.
    """
    cases: Cases | None = None
    home_fields: tuple[str, ...] = ()
    """The fields that set a world apart. Features of single places count only in the home world."""


class TradeActions(NamedTuple):
    """The ids of the actions with which seats trade."""

    drafting: Array
    """Each adds a card to a draft."""
    closing: Array
    """Playing the first legal one, again and again, ends an offer in a deal if there can be one."""
    accepting: Array
    """Those of `closing` with which a rival says yes. Where one is legal, the rival chooses."""
    declining: Array
    """Those of `closing` with which a rival says no."""


class Trader(NamedTuple):
    """How to bargain by learned networks, with the types of `knowledge.trader`."""

    memory: type[Struct]
    """What a seat keeps during one game. It begins as zeros."""
    choose: Callable[[Any, Any, Any, Any, int], int]
    """A rule of a `Desk`, a concealed state, a memory, `Notes` and their row. It gives the next
    step of a trade, or else `NO_ACTION`."""
    first_closing: int
    """The action that closes a deal with the next seat. Those for the later seats follow it."""
    is_on: Callable[[Ruleset], bool]
    """Whether the rule options allow trade."""


class WorldFile(NamedTuple):
    """A kind of file that holds a game's components, for `planets check`."""

    game: str
    option: str
    """The rule option that takes such a file."""
    keys: frozenset[str]
    """The keys by which it is told from other kinds."""
    describe: Callable[[Any, Ruleset], list[str]]
    """Lines about one of a ruleset's worlds."""


@dataclass(frozen=True)
class Knowledge:
    """Everything is optional. An agent that needs a missing part refuses the game."""

    greedy: Callable[[Any, int], int] | None = None
    """A compiled rule of a state and a set of skills. It reads only what the seat to act knows."""
    features: ScorerFeatures | None = None
    afterstates: Afterstates | None = None
    bargain: Callable[[Any, Any, bool], int] | None = None
    """A rule of an `Appraiser`, a concealed state, and whether to begin offers. It gives the next
    step of a trade, or else `NO_ACTION`."""
    is_trading: Callable[[Any], bool] | None = None
    """A rule that says whether a state has an open trade. `bargain` needs it."""
    trader: Trader | None = None
    withdraw_offer: Callable[[Any], None] | None = None
    """A rule that drops the open trade of a state, if any, so that the position can be valued."""
    trade_actions: Callable[[Ruleset], TradeActions | None] = lambda ruleset: None
    """None in a game without trade."""
    world_file: WorldFile | None = None
    playouts: Mapping[str, int] = field(default_factory=dict)
    """By the game's name: what `search` can play out in 20 ms, times the player count."""
    guided_playouts: int = 108
    """The same for `expert`, which is to take a few milliseconds."""
    count_trades: Callable[[Iterable[Sequence[Event]], int], Mapping[str, list[int]]] | None = None
    """Named counts for each seat, given the events of each move of a game and its player count."""
    trade_log: Callable[[Ruleset, int, Values], TradeLog] | None = None
    """Makes a log for so many games, which values their offers and deals by a critic."""
    list_offers: Callable[[Any], Array] | None = None
    """The trades that a search may try in a view, as rows of actions padded with `NO_ACTION`."""
    count_positions: Callable[[Ruleset], Iterable[int]] = lambda ruleset: ()
    """Parts that add up to a low estimate, so that `solve` can refuse a large game at once."""
    folder: Path | None = None
    """Holds the shipped policies, as `<agent>/<game id>.safetensors`. Without the id's version, a
    file serves all versions."""


@cache
def knowledge_of(engine: Engine) -> Knowledge:
    """What is installed for an engine, if anything. Its own `heuristic` serves as `greedy`."""
    offered = entry_points(group=_GROUP)
    knowledge = _load(offered[engine.name]) if engine.name in offered.names else Knowledge()
    if (knowledge.bargain or knowledge.trader) and not knowledge.is_trading:
        raise InvalidInput(f"The `bargain` or `trader` of {engine.name} needs an `is_trading`.")
    knowledge = replace(knowledge, afterstates=_afterstates(engine, knowledge.afterstates))
    if (heuristic := engine.heuristic) is None:
        return knowledge

    @rule
    def choose(state: Any, skills: int) -> int:
        return heuristic(state)

    return replace(knowledge, greedy=choose)


def _afterstates(engine: Engine, own: Afterstates | None) -> Afterstates | None:
    """A game without secrets has them unasked, if winning is all that counts in it."""
    rules = engine.rules
    if own is None:
        serves = not rules.has_secrets and rules.payoff is win_reward and observation_fits(engine)
        return Afterstates() if serves else None
    if rules.has_secrets and own.cases is None:
        raise InvalidInput(f"{engine.name} has secrets, so its `Afterstates` need `cases`.")
    if own.describe is None and (own.cases or not observation_fits(engine)):
        raise InvalidInput(f"The `Afterstates` of {engine.name} need a `describe`.")
    return own


def shipped_policy(agent_id: str, ruleset: Ruleset) -> Path | None:
    """The file with an agent's weights for a game, if one ships."""
    if (folder := knowledge_of(ruleset.engine).folder) is None:
        return None
    files = (folder / agent_id / f"{name}.safetensors" for name in (ruleset.id, ruleset.name))
    return next((file for file in files if file.exists()), None)


def world_files() -> list[WorldFile]:
    """The kinds that the installed games read."""
    kinds = (_load(entry).world_file for entry in entry_points(group=_GROUP))
    return [kind for kind in kinds if kind is not None]


def _load(entry: EntryPoint) -> Knowledge:
    failure = f"The knowledge of {entry.name!r} cannot be loaded from {entry.value!r}"
    try:
        knowledge = entry.load()
    except Exception as error:  # Importing runs another package's code, which may raise anything.
        raise InvalidInput(f"{failure}: {type(error).__name__}: {error}") from error
    if not isinstance(knowledge, Knowledge):
        raise InvalidInput(f"{failure}: that is a {type(knowledge).__name__}, not a Knowledge.")
    return knowledge
