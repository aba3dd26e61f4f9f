"""Whether an algorithm suits a config: it can run with it, and every setting has an effect."""

from collections.abc import Iterator
from operator import attrgetter

from planets_agents import make_agent
from planets_env import InvalidInput
from planets_training.networks.choice import unread_options
from planets_training.networks.recurrent import GruNetwork, RecurrentNetwork
from planets_training.networks.scorer import ScorerPolicy
from planets_training.run.config import Config, League, find_algorithm
from planets_training.selfplay.env import pays_wins


def check_suits(config: Config, tuned: Config) -> None:
    """Raise `InvalidInput` with the reason. A setting that is as `tuned` has it was not given."""
    algorithm, ruleset = find_algorithm(config.algorithm), config.rulesets[0]
    reward, cost = config.shaping.reward, config.shaping.decision_cost
    algorithm.check_game(ruleset, pays_wins(ruleset, reward, cost))
    algorithm.check_device(config.device)
    policy, _ = algorithm.choose_policy(config.network, ruleset)
    if config.warm_start.agent is not None:
        agent = make_agent(config.warm_start.agent, ruleset)
        algorithm.check_warm_start(agent, config.warm_start, config.network)
    unread = unread_options(policy, ruleset)
    if unread and not config.league.opponents:  # An opponent may need them.
        raise InvalidInput(f"rules.{unread[0]} would have no effect on a {policy.__name__}.")

    for keys, reason in _without_effect(config, policy):
        for key in keys.split():
            given, usual = map(attrgetter(key), (config, tuned))
            if given and given != usual:
                raise InvalidInput(f"{key} would have no effect: {reason}.")


def _without_effect(config: Config, policy: type) -> Iterator[tuple[str, str]]:
    network, curriculum, evaluation = config.network, config.curriculum, config.evaluation
    has_scorer, has_memory = issubclass(policy, ScorerPolicy), issubclass(policy, RecurrentNetwork)
    if not has_memory:
        yield "network.history", "only a recurrent network reads events"
    elif not issubclass(policy, GruNetwork):
        yield "network.trunk", "network.policy_kwargs is what goes to a network of your own"
    if not has_scorer:
        yield "network.head", "only a scorer has a head"
    if network.policy or (network.kind == "scorer" and not has_scorer):
        yield "network.kind", "a policy, an extractor or an observation of your own replaces it"
    if network.policy_kwargs.keys() & {"net_arch", "trunk", "widths"}:
        yield "network.trunk", "network.policy_kwargs gives the widths"
    if not config.league.snapshots:
        yield "league.snapshot_share league.snapshot_steps", "league.snapshots asks for none"
    elif not config.league.snapshot_share:
        yield "league.snapshots", "league.snapshot_share gives them no seats"
    if not curriculum.share:
        yield "curriculum.rules", "curriculum.share is 0"
    if not curriculum.rules:
        yield "curriculum.share", "curriculum.rules is empty"
    if config.warm_start.agent is None:
        keys = "warm_start.decisions warm_start.learning_rate warm_start.ent_coef"
        yield keys, "warm_start.agent names nobody"
    if not evaluation.opponents:
        yield "evaluation.games evaluation.every_steps", "evaluation.opponents is empty"
    if not evaluation.final_opponents:
        yield "evaluation.final_games", "evaluation.final_opponents is empty"
    if not evaluation.opponents and not evaluation.final_opponents:
        yield "evaluation.rules evaluation.regret", "no match is played"


def check_league(league: League, more_opponents: int) -> None:
    """This waits for `train`, which may be given more opponents."""
    has_opponents, share = bool(league.opponents or more_opponents), league.opponent_share
    if league.snapshots == 0 and not has_opponents:
        raise InvalidInput("config: league.snapshots = 0 would have no effect: nobody is named.")
    if share == League().opponent_share:
        return
    if not has_opponents:
        raise InvalidInput("config: league.opponent_share would have no effect: nobody is named.")
    if league.snapshots == 0 and share != 1:
        raise InvalidInput(
            "config: league.opponent_share would have no effect: with league.snapshots = 0 "
            "the named opponents have all other seats."
        )
    if share == 0:
        raise InvalidInput("config: league.opponent_share = 0 gives the opponents no seats.")
    if share == 1 and league.snapshots:
        raise InvalidInput("config: league.opponent_share = 1 gives the snapshots no seats.")
