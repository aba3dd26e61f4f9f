"""Checks of one game's states, moves, endings, files and words."""

from collections import defaultdict
from functools import cache
from typing import Any

import numpy as np

from planets_env._conformance.failures import BrokenGame, expect, expect_cells, expect_same_state
from planets_env.core.definition.actions import spelling
from planets_env.core.definition.spec import Engine
from planets_env.core.engine.play import move
from planets_env.core.engine.state import MAX_ACTIONS
from planets_env.core.game import Game
from planets_env.core.records import Record
from planets_env.core.ruleset import Ruleset


def check_definition(ruleset: Ruleset) -> None:
    engine, names = ruleset.engine, ruleset.action_names
    expect(1 <= engine.action_count <= MAX_ACTIONS, f"a game has 1 to {MAX_ACTIONS} actions")
    expect(len(names) == engine.action_count, "`action_names` must name every action id")
    for own in set(ruleset.names_by_world):
        expect(len(set(map(spelling, own))) == len(own), "two actions have the same name")
    has_both = bool(engine.previews.fields) == (engine.rules.preview is not None)
    expect(has_both, "`Engine.previews` and `Rules.preview` go together")
    for features in (engine.observation, engine.graph, engine.previews, engine.secrets):
        for name, field in features.fields.items():
            fits = field.low == 0 and 0 < field.high <= np.iinfo(np.int8).max
            expect(fits, f"the feature {name} must run from 0 to a bound of 1 to 127")


def check_state(game: Game) -> None:
    """What holds after every step."""
    ruleset, legal = game.ruleset, game.legal_actions()
    cells = game.state_bytes
    for kind, places, names, low, high in _bounds(ruleset.engine):
        values = cells.view(kind)[places]
        if (outside := (values < low) | (values > high)).any():
            raise BrokenGame(f"the state field {names[outside][0]} is outside its declared bounds")
    if game.done:
        rewards, most = game.rewards, ruleset.engine.max_payoff
        expect(abs(sum(rewards)) < 1e-6, f"the payoffs {rewards} do not sum to zero")
        expect(max(map(abs, rewards)) <= most, f"the payoffs {rewards} pass `max_payoff`, {most}")
    else:
        expect(0 <= game.to_act < game.players, f"there is no seat {game.to_act} to act")
        expect(legal, "`allow_actions` allows nothing in a running game")
        expect(legal[-1] < ruleset.action_count, "`allow_actions` allows an id past `action_count`")


@cache
def _bounds(engine: Engine) -> list[tuple[Any, ...]]:
    """For each type of integer: the place, field and bounds of every saved cell of that type."""
    state, by_type = engine.state, defaultdict(list)
    for name, field in state.fields.items():
        if field.saved:
            first = state.offset(name) // field.dtype.itemsize
            for place in range(first, first + field.length):
                by_type[field.dtype].append((place, name, field.low, field.high))
    return [(kind, *map(np.array, zip(*rows, strict=True))) for kind, rows in by_type.items()]


def check_constants(game: Game) -> None:
    ruleset, state = game.ruleset, game._state
    template = ruleset.engine.state(ruleset.templates[state.world])
    for name, field in state.fields.items():
        if field.constant:
            same = np.array_equal(state.record[name], template.record[name])
            expect(same, f"the state field {name} is declared constant, but changes")


def check_observations(game: Game) -> None:
    layout, before = game.ruleset.full_state, game.state_bytes
    for seat in range(game.players):
        everything = game.full_state(seat)
        expect_same_state(game.ruleset, before, game.state_bytes, "observing changes the game")
        within = (everything >= 0) & (everything <= layout.high)
        expect_cells(layout, within, "`observe` or `expose` writes outside the declared bounds")


def actions_by_kind(game: Game) -> dict[str, list[int]]:
    """The legal ones, by the part of their names before the colon."""
    by_kind = defaultdict(list)
    for action in game.legal_actions():
        by_kind[game.action_names[action].partition(":")[0]].append(action)
    return by_kind


def check_moves(game: Game) -> None:
    """Python, which checks its indices, plays each kind of action as compiled code does."""
    ruleset, rules = game.ruleset, game.ruleset.engine.rules
    for *_, action in actions_by_kind(game).values():
        cells, compiled = game.state_bytes, game.clone()
        state = ruleset.engine.state(cells)
        move(state, action, rules.apply, rules.allow_actions)
        state.record["outbox"] = state.outbox_size = 0
        next(compiled.unfold(action))
        cause = f"{game.action_names[action]!r} gives another state when it is played again"
        expect_same_state(ruleset, cells, compiled.state_bytes, cause)
        check_state(compiled)


def check_forfeit(game: Game) -> None:
    if not game.done:
        loser, game = game.to_act, game.clone()
        game.forfeit()
        others = tuple(seat for seat in range(game.players) if seat != loser)
        expect(game.done and game.winners == others, "`finish` must call `end_game`")
        check_state(game)
        check_saving(game)


def check_saving(game: Game) -> None:
    loaded = Game.from_json(game.to_json())
    cause = "loading changes the game; `restore` must rebuild what is not saved"
    expect_same_state(game.ruleset, loaded.state_bytes, game.state_bytes, cause)
    expect(loaded.view(0) == game.view(0), "loading changes the events")


def check_record(game: Game) -> None:
    if game.done:
        replayed = Record.from_json(game.record().to_json()).replay()
        cause = "the same seed and actions give another game"
        expect_same_state(game.ruleset, replayed.state_bytes, game.state_bytes, cause)


def check_words(game: Game) -> None:
    seat = max(game.to_act, 0)
    expect(game.view(seat).rules_text(), "`rules_text` is empty")
    for view in (game.view(seat), game.view((seat + 1) % game.players), game.spectate()):
        text = view.text()
        for action in view.legal_actions():
            expect(game.action_names[action] in text, "`text` leaves out a legal action")
    expect(all(map(view.narrate, game.events)), "`narrate` says nothing of an event")
