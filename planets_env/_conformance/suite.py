"""`check_game`, which runs every check."""

from typing import Any

from planets_env._conformance import chance, interfaces, rules, secrecy
from planets_env._conformance.failures import checking
from planets_env._conformance.positions import Chooser, find_positions
from planets_env.core.registry import player_counts
from planets_env.core.ruleset import Ruleset, make_ruleset, make_rulesets
from planets_env.core.view import View
from planets_env.utils.checks import integer

_OF_A_POSITION = {
    "determinism": rules.check_moves,
    "constants": rules.check_constants,
    "observations": rules.check_observations,
    "dice": secrecy.check_future_dice,
    "views": secrecy.check_views,
    "saving": rules.check_saving,
    "records": rules.check_record,
    "forfeits": rules.check_forfeit,
    "samples": secrecy.check_samples,
    "events": secrecy.check_moves_tell_what_they_show,
    "the heuristic": secrecy.check_heuristic,
    "words": rules.check_words,
}
_OF_ALL_POSITIONS = {
    "secrets": secrecy.check_secrets_stay_hidden,
    "first views": secrecy.check_deals,
    "perfect recall": secrecy.check_perfect_recall,
    "successors": chance.check_successors,
    "batches": interfaces.check_batches,
    "search operations": interfaces.check_search_operations,
    "envs": interfaces.check_envs,
}


def check_game(
    name: str, *, decisions: int = 2000, choose: Chooser | None = None, **options: Any
) -> None:
    """Check that a game keeps the promises on which envs, agents and searches rely.

    It plays seeded games, so a failure repeats. It cannot know whether the rules are the ones
    that you meant.

    Args:
        name: The game.
        decisions: Whole games are played until they add up to this many, at each player count.
            More also check more positions in depth.
        choose: Picks an action from a view, such as an agent's `act`, to reach positions that
            random play does not. The default is the game's `heuristic`, if it has one.
        **options: The game's options. Without `players`, every count is checked.

    Raises:
        BrokenGame: At the first failure, with its cause and position.
    """
    decisions = integer("decisions", decisions, 1)
    for ruleset in make_rulesets(name, {"players": player_counts(name), **options}):
        _check(ruleset, decisions, choose or (_heuristic if ruleset.engine.heuristic else None))


def _check(ruleset: Ruleset, decisions: int, choose: Chooser | None) -> None:
    with checking("the definition", ruleset):
        rules.check_definition(ruleset)
    games = find_positions(ruleset, decisions, choose)
    for topic, check in _OF_A_POSITION.items():
        for game in games:
            with checking(topic, ruleset, game):
                check(game)
    for topic, check_all in _OF_ALL_POSITIONS.items():
        with checking(topic, ruleset):
            check_all(ruleset, games)
    if ruleset.engine.rules.preview and not ruleset.options.observe_previews:
        _check_previews(ruleset, decisions, choose)


def _check_previews(plain: Ruleset, decisions: int, choose: Chooser | None) -> None:
    """Previews are part of an observation, so the checks of observations serve for them."""
    ruleset = make_ruleset(plain.id, {**plain.rules, "observe_previews": True})
    for game in find_positions(ruleset, decisions, choose):
        with checking("previews", ruleset, game):
            rules.check_observations(game)
            secrecy.check_future_dice(game)
            secrecy.check_views(game)
            secrecy.check_samples(game)


def _heuristic(view: View) -> int:
    engine = view.ruleset.engine
    assert engine.heuristic
    return engine.heuristic(engine.state(view.state_bytes.copy()))
