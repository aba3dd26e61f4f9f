"""The `expert` agent: a policy whose doubts a search settles."""

from typing import Any

import numpy as np

from planets_agents.abilities import Critic, Guide, estimates_while_waiting, is_critic
from planets_agents.knowledge import knowledge_of
from planets_agents.search.candidates import TEMPERATURE, Candidates, expected_leads
from planets_agents.search.halving import refine
from planets_agents.search.playouts import Playouts
from planets_agents.seeded import CompiledAgent
from planets_env import AgentSource, InvalidInput, Ruleset, View, Views
from planets_env.kit import Array, derive_each, win_reward
from planets_env.players.abilities import BatchAgent, RecurrentAgent, ViewsAgent, offers
from planets_env.players.failures import making
from planets_env.players.finding import agent_maker, agent_name
from planets_env.players.player import Player
from planets_env.utils.checks import integer, integers

MAX_SIMULATIONS = 100_000
MAX_DEPTH = 1_000_000
_PLAYOUTS_AT_ONCE = 16_384
"""Views are searched a few at a time, so that memory does not grow with their number."""
_PLAYOUTS_FOR_A_CHANCE = 64


class Expert(CompiledAgent):
    """Tries the actions that a policy is unsure of in samples of its view, and asks a critic.

    It gets only `Views`, so it cannot read a hidden card or a future die.

    Args:
        policy: Proposes the actions, and plays on from them: a trained policy, or its name or file.
        critic: Values where the playouts end. The default is the policy's own.
        opponent: An agent that is known to have the other seats, and so plays them in the
            playouts too. Offers are then searched as well.
        simulations: The most playouts for one decision. The default takes under 20 ms on one core.
        depth: How many turns a playout lasts, the present one included.
    """

    name = "expert"
    reads_events = False
    preferences_only_rank = True
    """It always takes the action with the largest share."""
    win_chance_while_waiting = True

    def __init__(
        self,
        policy: AgentSource = "baseline-v1",
        critic: AgentSource | None = None,
        opponent: AgentSource | None = None,
        simulations: int | None = None,
        depth: int = 3,
    ) -> None:
        if simulations is not None:
            simulations = integer("expert: simulations", simulations, 1, MAX_SIMULATIONS)
        self.simulations = simulations
        self.depth = integer("expert: depth", depth, 1, MAX_DEPTH)
        self._policy = _load("policy", policy, Guide)
        self._critic = self._policy if critic is None else _load("critic", critic, Critic)
        self._opponent = (
            None if opponent is None else _load("opponent", opponent, BatchAgent, ViewsAgent)
        )
        self._ruleset: Ruleset | None = None

    def bind(self, ruleset: Ruleset) -> None:
        """Refuse a game that its policy, its critic or its opponent cannot play."""
        policy = _bound("policy", self._policy, ruleset).agent
        critic = _bound("critic", self._critic, ruleset).agent
        if not is_critic(critic):
            raise InvalidInput(
                f"expert: {agent_name(critic)} has no critic. "
                "Name one that has, as in critic=baseline-v1."
            )
        opponent = None if self._opponent is None else _bound("opponent", self._opponent, ruleset)
        self._playouts, self._ruleset = Playouts(policy, critic, opponent, self.depth), ruleset
        self._playouts.expect_kernels(ruleset)

    def act_views(self, views: Views, seeds: Array) -> Array:
        seeds, actions = integers("seeds", seeds, len(views)), np.empty(len(views), np.int64)
        at_once = max(_PLAYOUTS_AT_ONCE // max(self.simulations or 0, 128), 1)
        for start in range(0, len(views), at_once):
            part = slice(start, start + at_once)
            some = Views(views.rulesets, views.states[part])  # Playouts need no history.
            actions[part] = self._leads(some, seeds[part]).argmax(axis=1)
        return actions

    def preferences(self, view: View) -> dict[int, float]:
        """The policy's probabilities, as the search has corrected them."""
        leads = self._leads(Views.of(view), np.array([self.peek_seed(view)]))[0]
        weights = np.exp((leads - leads.max()) / TEMPERATURE)
        return {action: float(weights[action] / weights.sum()) for action in view.legal_actions()}

    def win_chance(self, view: View) -> float | None:
        """The mean of playouts of its choice, or its critic's estimate while the seat waits.

        None in a game that is played for pay.
        """
        if view.ruleset.engine.rules.payoff is not win_reward:
            return None
        if not view.legal_actions():
            waits = estimates_while_waiting(self._critic)
            return self._critic.win_chance(view) if waits else None
        views, seeds = Views.of(view), np.array([self.peek_seed(view)])
        rows = np.zeros(_PLAYOUTS_FOR_A_CHANCE, np.int64)
        plans = self.act_views(views, seeds)[rows, None]
        # Later samples than the search's own, which flatter the action that they chose.
        drawn = derive_each(seeds[rows], MAX_SIMULATIONS + np.arange(len(rows)))
        return float(np.clip(self._playouts.values(views, rows, plans, drawn).mean(), 0, 1))

    def _leads(self, views: Views, seeds: Array) -> Array:
        """Each action's estimated lead over the policy's favorite, with a row a view."""
        if views.ruleset is not self._ruleset:
            self.bind(views.ruleset)
        playouts, games = self._playouts, views.sample(seeds)
        leads = expected_leads(playouts.policy.odds(games))
        if playouts.opponent:  # A planned offer is sure to be played, unless it is tested.
            instead = np.arange(len(views)), playouts.policy.choose(games, None, seeds)
            leads[instead] = np.nan_to_num(leads[instead], neginf=-TEMPERATURE)
        candidates = Candidates.in_doubt(leads)
        if playouts.opponent:
            candidates = candidates.with_offers(views, seeds, playouts)
        plans, priors = candidates

        def play(rows: Array, tried: Array, drawn: Array) -> Array:
            return playouts.values(views, rows, plans[rows, tried], drawn)

        usual = knowledge_of(views.ruleset.engine).guided_playouts // games.players
        estimates = refine(priors, seeds, self.simulations or usual, play)
        rows, tried = np.nonzero(np.isfinite(priors))
        first_actions = rows, plans[rows, tried, 0]
        leads[first_actions] = -np.inf
        np.maximum.at(leads, first_actions, estimates[rows, tried])
        return leads


_NEEDS = {
    "policy": "a trained policy",
    "critic": "a trained policy",
    "opponent": "an agent with act_batch or act_views and no memory",
}


def _load(role: str, source: AgentSource, *protocols: type) -> Any:
    """Now, since training may overwrite a file."""
    try:
        with making(name := agent_name(source)):
            make, _ = agent_maker(source)
            agent = make()  # A copy of an instance, which may be bound to another game elsewhere.
    except InvalidInput as error:
        raise InvalidInput(f"expert: {role}: {error}") from None
    remembers = role == "opponent" and offers(agent, RecurrentAgent)
    if remembers or not offers(agent, *protocols):
        raise InvalidInput(f"expert: {role} must be {_NEEDS[role]}, which {name} is not.")
    return agent


def _bound(role: str, agent: Any, ruleset: Ruleset) -> Player:
    try:
        return Player(agent, ruleset)
    except InvalidInput as error:
        raise InvalidInput(f"expert: {error} Name another, as in expert:{role}=runs/a.") from None
