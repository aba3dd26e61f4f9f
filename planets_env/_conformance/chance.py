"""Checks that `successors` lists what play gives, as often as play gives it."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from math import log

from planets_env._conformance.failures import checking, expect
from planets_env._conformance.rules import actions_by_kind
from planets_env.core.engine.successors import TooManySuccessors
from planets_env.core.game import Game
from planets_env.core.ruleset import Ruleset
from planets_env.core.seeds import Domain, domain_seed

_SAMPLES = 300
_SAMPLES_IF_CERTAIN = 10
_FALSE_ALARM = 1e-9
_ADVICE = "; take all chance from the kit's dice, and roll the turn die once a turn"


def check_successors(ruleset: Ruleset, games: Sequence[Game]) -> None:
    """Try each kind of action in its first position, and in the first where it has chance."""
    tried: set[tuple[str, bool]] = set()
    for game in games:
        for kind, (*_, action) in actions_by_kind(game).items():
            if (kind, True) in tried:
                continue
            with checking("successors", ruleset, game), suppress(TooManySuccessors):
                listed = {_position(after): p for p, after in game.successors(action)}
                if (kind, len(listed) > 1) not in tried:
                    _compare_with_play(game, action, listed)
                tried.add((kind, len(listed) > 1))


def _compare_with_play(game: Game, action: int, listed: dict[bytes, float]) -> None:
    name, samples = game.action_names[action], _SAMPLES if len(listed) > 1 else _SAMPLES_IF_CERTAIN
    played = Counter(_played(game, action, seed) for seed in range(samples))
    expect(played.keys() <= listed.keys(), f"{name!r} leads to an unlisted position{_ADVICE}")
    for position, probability in listed.items():
        share = played[position] / samples
        expect(
            samples * _divergence(share, probability) < -log(_FALSE_ALARM),
            f"{name!r} has a successor of probability {probability:.3f} that came up in "
            f"{share:.3f} of {samples} plays{_ADVICE}",
        )


def _played(game: Game, action: int, seed: int) -> bytes:
    twin = game.clone()
    twin._state.seed = domain_seed(Domain.REROLLS, seed)
    twin.ruleset.kernels.step(twin._buffer, action, False)
    return _position(twin)


def _position(game: Game) -> bytes:
    cells = game.state_bytes
    state = game.ruleset.engine.state(cells)
    state.seed = state.draws = 0
    return cells.tobytes()


def _divergence(share: float, probability: float) -> float:
    """Relative entropy. Chernoff bounds the probability of such a share by exp(-plays * this)."""
    pairs = (share, probability), (1 - share, 1 - probability)
    return sum(seen * log(seen / max(due, _FALSE_ALARM)) for seen, due in pairs if seen)
