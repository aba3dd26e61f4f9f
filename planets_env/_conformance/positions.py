"""The positions at which a game is checked."""

import random
from collections import defaultdict
from collections.abc import Callable
from itertools import count

from planets_env._conformance.failures import checking, expect
from planets_env._conformance.rules import actions_by_kind, check_state
from planets_env.core.game import Game
from planets_env.core.ruleset import Ruleset
from planets_env.core.view import View

Chooser = Callable[[View], int]

_CHOSEN_SHARE = 0.6
_DECISIONS_FOR_ONE_KEPT = 1000
_AT_LARGE = 20
_LONGEST_TURN = 2000


def find_positions(ruleset: Ruleset, decisions: int, chooser: Chooser | None) -> list[Game]:
    """Play whole games, and keep a few positions for each kind of action and of ending."""
    rng, played = random.Random(0), 0
    of_each = max(2, decisions // _DECISIONS_FOR_ONE_KEPT)
    kinds: dict[object, _Reservoir] = defaultdict(lambda: _Reservoir(of_each, rng))
    at_large = _Reservoir(_AT_LARGE, rng)
    for seed in count():
        with checking("the deal", ruleset):
            game = Game(ruleset, seed)
            expect(not game.done, f"the game of seed {seed} is over before anybody has decided")
        with checking("the rules", ruleset, game):
            turn = began = 0
            while True:
                check_state(game)
                by_kind = actions_by_kind(game)
                for kind in by_kind or [game.truncated]:
                    kinds[kind].offer(game)
                at_large.offer(game)
                if game.done:
                    break
                # The chooser moves a game on; a random kind of action reaches what it avoids.
                if chooser and rng.random() < _CHOSEN_SHARE:
                    game.step(chooser(game.view(game.to_act)))
                else:
                    game.step(rng.choice(rng.choice(list(by_kind.values()))))
                played += 1
                if game.turns != turn:
                    turn, began = game.turns, played
                expect(played - began < _LONGEST_TURN, "a turn never ends; call `pass_turn`")
        if played >= decisions:
            break
    games = (game for kept in (*kinds.values(), at_large) for game in kept.games)
    return sorted(games, key=lambda game: len(game.history))  # The simplest failure comes first.


class _Reservoir:
    """A uniform sample of the positions offered to it."""

    def __init__(self, size: int, rng: random.Random) -> None:
        self.games: list[Game] = []
        self._size, self._rng, self._offered = size, rng, 0

    def offer(self, game: Game) -> None:
        self._offered += 1
        if len(self.games) < self._size:
            self.games.append(game.clone())
        elif (place := self._rng.randrange(self._offered)) < self._size:
            self.games[place] = game.clone()
