"""Checks that a seat learns nothing hidden, and that samples fit what it knows."""

import random
from collections import defaultdict
from collections.abc import Sequence
from zlib import crc32

import numpy as np

from planets_env._conformance.failures import expect, expect_cells, expect_same_state
from planets_env._conformance.rules import check_saving, check_state
from planets_env.core.definition.events import Event
from planets_env.core.definition.layout import Layout
from planets_env.core.game import Game
from planets_env.core.ruleset import Ruleset
from planets_env.core.view import View
from planets_env.utils.arrays import Array

_DEALS = 400
_TELLING = 30
"""So many deals with one view and one secret are no accident, if a third of its samples differ."""


def check_views(game: Game) -> None:
    """The envs observe the whole state, so they must write what the concealed one gives."""
    for seat in range(game.players):
        view, (observation, mask) = game.view(seat), game.observe(seat)
        legal = game.legal_actions() if seat == game.to_act else []
        for shown in (mask, view.action_mask):
            expect(np.flatnonzero(shown).tolist() == legal, "a mask is not the seat's own actions")
        cause = "`observe` reads what `conceal` erases, and so leaks it"
        expect_cells(game.ruleset.observation, observation == view.observation, cause)


def check_future_dice(game: Game) -> None:
    twin = game.clone()
    state = twin._state
    state.seed, state.draws = state.seed ^ 1, state.draws ^ 7
    state.loaded_dice[0] = state.loaded_turn_dice[0] = 1
    state.loaded_dice_left = state.loaded_turn_dice_left = 1
    for seat in range(game.players):
        _expect_same_view(game.view(seat), twin.view(seat), "a view changes with future dice")
        same = game.full_state(seat) == twin.full_state(seat)
        expect_cells(game.ruleset.full_state, same, "`observe` or `expose` reads future dice")


def check_samples(game: Game) -> None:
    for view in map(game.view, range(game.players)):
        sample = _sample(game, view.seat)
        check_state(sample)
        cause = "`sample_hidden` changes what the seat knows, or `conceal` keeps what it redraws"
        _expect_same_view(view, sample.view(view.seat), cause)
        if game.done:
            expect(sample.rewards == game.rewards, "a sample of a finished game pays otherwise")
    check_saving(_sample(game, game.turns % game.players))


def check_moves_tell_what_they_show(game: Game) -> None:
    """Two games that a seat cannot tell apart stay so, unless an event tells it more."""
    if game.done or not game.ruleset.spec.event_forms(game.view(0).world):
        return
    legal = game.legal_actions()
    for seat in range(game.players):
        action = legal[(seat + game.turns) % len(legal)]
        true, twin = game.clone(), _with_dice_of(game, _sample(game, seat))
        if action in twin.legal_actions():
            told = [_witnessed(next(each.unfold(action)), seat) for each in (true, twin)]
            if told[0] == told[1] and not (true.done or twin.done):
                name = game.action_names[action]
                cause = f"{name!r} shows seat {seat} something hidden that no event tells it"
                _expect_same_view(true.view(seat), twin.view(seat), cause)


def check_heuristic(game: Game) -> None:
    engine = game.ruleset.engine
    if engine.heuristic and not game.done:
        cells, view = game.state_bytes, game.view(game.to_act)
        action = engine.heuristic(engine.state(cells))
        expect(action in game.legal_actions(), f"`heuristic` picks the illegal action {action}")
        expect_same_state(game.ruleset, cells, game.state_bytes, "`heuristic` changes the game")
        for known in (view, _sample(game, view.seat)):
            same = engine.heuristic(engine.state(known.state_bytes.copy())) == action
            expect(same, "`heuristic` reads what the seat to act does not know")


def check_secrets_stay_hidden(ruleset: Ruleset, games: Sequence[Game]) -> None:
    """What a game declares as its secrets must sometimes come out otherwise in a sample."""
    if not ruleset.engine.secrets.fields:
        return
    truths, guesses = [], []
    for game in games:
        for seat in range(game.players):
            truths.append(_secrets(game, seat))
            guesses.append(_secrets(_sample(game, seat), seat))
    varies = (np.array(truths) != truths[0]).any(axis=0)
    missed = (np.array(truths) != guesses).any(axis=0)
    for name, cells in Layout(ruleset.engine.secrets).slices.items():
        hidden = missed[cells].any() or not varies[cells].any()
        expect(hidden, f"every sample gets the secret {name} right, so `conceal` does not hide it")


def check_deals(ruleset: Ruleset, games: Sequence[Game]) -> None:
    """In a game small enough for first views to recur, none may pin down what samples redraw."""
    dealt: dict[View, list[bytes]] = defaultdict(list)
    for seed in range(_DEALS):
        game = Game(ruleset, seed)
        for seat in range(ruleset.players):
            dealt[game.view(seat)].append(_secrets(game, seat).tobytes())
    for view, secrets in dealt.items():
        if len(secrets) >= _TELLING and len(set(secrets)) == 1:
            guesses = [_secrets(view.sample(seed), view.seat).tobytes() for seed in range(_TELLING)]
            expect(
                guesses.count(secrets[0]) > _TELLING * 2 / 3,
                f"the first view of seat {view.seat} gives away what `sample_hidden` redraws, in "
                "an event that `deal` tells or a field that `conceal` keeps",
            )


def check_perfect_recall(ruleset: Ruleset, games: Sequence[Game]) -> None:
    """If a game says so, no two pasts of a seat lead to one observation at a decision."""
    if not ruleset.engine.perfect_recall:
        return
    rng, past_of = random.Random(0), dict[tuple[int, bytes], str]()
    for seed in range(_DEALS):
        game, pasts = Game(ruleset, seed), [""] * ruleset.players
        while not game.done:
            view, action = game.view(game.to_act), rng.choice(game.legal_actions())
            past, now = f"{pasts[view.seat]} {view.events}", view.observation.tobytes()
            same = past_of.setdefault((view.seat, now), past) == past
            expect(same, "`perfect_recall` is declared, but two pasts give a seat one observation")
            pasts[view.seat] = f"{past} {now.hex()} {action}"
            game.step(action)


def _sample(game: Game, seat: int) -> Game:
    """By a seed that repeats, but differs from one position to the next."""
    return game.view(seat).sample(crc32(game.state_bytes.tobytes(), seat))


def _secrets(game: Game, seat: int) -> Array:
    return game.full_state(seat)[game.ruleset.observation.size :]


def _witnessed(events: Sequence[Event], seat: int) -> list[Event]:
    return [event.seen_by(seat) for event in events]


def _with_dice_of(game: Game, twin: Game) -> Game:
    twin._state.seed, twin._state.draws = game._state.seed, game._state.draws
    return twin


def _expect_same_view(view: View, other: View, cause: str) -> None:
    expect_same_state(view.ruleset, view.state_bytes, other.state_bytes, cause)
    expect(view == other, cause)
