"""A `SelfPlayPPO` with a run's schedules, curriculum and league, one rollout at a time."""

import random
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from copy import copy, deepcopy
from numbers import Real

import numpy as np
import torch
from stable_baselines3.common.callbacks import BaseCallback

from planets_agents.policies import Policy
from planets_agents.policies.loading import make_policy
from planets_env import AgentSource
from planets_env.kit import Array, Domain, derive, domain_seed
from planets_env.players.player import Player
from planets_training.config import Config
from planets_training.devices import as_tensor
from planets_training.export import as_agent
from planets_training.gradients import check_finite, follow
from planets_training.imitation import imitate
from planets_training.league import League, PastSelf
from planets_training.mlp_weights import as_array
from planets_training.models import make_env, make_model
from planets_training.seat_network import SeatNetwork
from planets_training.torch_policy import TorchPolicy
from planets_training.workers import Workers

_CRITIC_WARM_UP = 0.3
"""After a warm start, the critic alone learns from this many steps for each imitated decision."""


class Learner:
    """The model, its env and its league.

    Each rollout seeds the generators from the run's seed and its own step count, so nothing that
    happens between rollouts, a restart included, can change what is learned.
    """

    def __init__(
        self,
        config: Config,
        workers: Workers | None = None,
        opponents: Sequence[AgentSource] = (),
        callbacks: Sequence[BaseCallback] = (),
    ) -> None:
        self.config, self.workers = config, workers or Workers()
        self.ruleset = config.rulesets[0]
        self.league = League(config.league, opponents, self.workers)
        self.in_curriculum = config.curriculum.share > 0
        self._seed = derive(domain_seed(Domain.TRAINING, config.seed), self.workers.rank)
        with _seeded(self._seed):
            self.model = make_model(config, self.workers)
        if isinstance(self.model.policy, SeatNetwork) and config.warm_start.agent:
            self.model.policy.check_like(Player(config.warm_start.agent, self.ruleset).agent)
        self.average = deepcopy(self.model.policy) if config.averaging else None
        _, self.callback = self.model._setup_learn(config.steps or 0, list(callbacks))
        self.begin_league()

    @property
    def steps(self) -> int:
        return self.model.num_timesteps

    def snapshot(self, name: str = "self") -> Policy:
        """The policy as it is to play, frozen."""
        model, cooled = copy(self.model), self.config.lookahead.play_temperature
        if self.average is not None and self.steps:
            model.policy = self.average
        with model.at_temperature(model.temperature if cooled is None else cooled):
            return as_agent(model, self.ruleset, name)

    def past_self(self, weights: Mapping[str, Array] | None = None) -> PastSelf:
        """A member of the league with the present weights, or with those of an earlier one."""
        policy, agent = self.model.policy, self.snapshot()
        if not isinstance(agent, TorchPolicy):
            kind = agent.header.model_copy(update={"value": None})
            own = {key: x for key, x in agent.tensors.items() if not key.startswith("value.")}
            return PastSelf(make_policy(kind, weights or own, "self"), dict(weights or own))
        present = deepcopy(policy.state_dict())
        weights = weights or {key: as_array(x) for key, x in present.items()}
        policy.load_state_dict({key: torch.tensor(x) for key, x in weights.items()})
        agent = as_agent(self.model, self.ruleset, "self")
        policy.load_state_dict(present)
        return PastSelf(agent, dict(weights))

    def begin_league(self) -> None:
        """Make the present weights the only past self."""
        self.league.selves = [self.past_self()] if self.config.league.past_selves else []
        self.deal()

    def deal(self, seed: int | None = None) -> None:
        """Start new games against the league, under the rules that hold now."""
        rules = self.config.opening_rules if self.in_curriculum else self.config.rules
        self.env = env = make_env(self.config, self.workers, self.league.agents, rules)
        env.odds = self.league.odds()
        env.seed(derive(self._seed, self.steps) if seed is None else seed)
        self.model.set_env(env)
        self.model._last_obs = env.reset()
        self.model.rollout_buffer.clear()

    def warm_start(self, agent: str) -> Iterator[int]:
        """Imitate an agent, yielding how many more decisions were learned from."""
        model = self.model
        if isinstance(model.policy, SeatNetwork):
            model.policy.take_weights(Player(agent, self.ruleset).agent)
            self.begin_league()
            return
        with _seeded(self._seed):
            yield from imitate(model, self.config, agent)
            self.workers.share_tensors(list(model.policy.parameters()))
            if model.pull:
                follow(model.slow_policy, model.policy, 1)
            self.begin_league()
            # A critic that knows nothing yet would undo what was imitated.
            model.critic_only, quiet = True, model._init_callback(None)
            while (
                model.lookahead and self.steps < _CRITIC_WARM_UP * self.config.warm_start.decisions
            ):
                model.collect_rollouts(self.env, quiet, model.rollout_buffer, model.n_steps)
                model.train()
            model.critic_only, model.num_timesteps = False, 0

    def improve(self, progress: float) -> dict[str, float] | None:
        """Play a rollout and learn from it, `progress` of the way through the run.

        Returns what is to be logged, or None if a callback has ended the training.
        """
        config, model, ppo = self.config, self.model, self.config.ppo
        if self.in_curriculum and progress >= config.curriculum.share:
            self.in_curriculum = False
            self.deal()
        rate = float(np.interp(progress, (0, 1), (ppo.learning_rate, ppo.final_learning_rate)))
        model.lr_schedule, model._current_progress_remaining = lambda _: rate, 1 - progress
        model.ent_coef = float(np.interp(progress, (0, 1), (ppo.ent_coef, ppo.final_ent_coef)))

        before, games_before = self.steps, self.env.batch.episodes.sum()
        with _seeded(derive(self._seed, before)):
            if not model.collect_rollouts(
                self.env, self.callback, model.rollout_buffer, ppo.n_steps
            ):
                return None
            model.train()

        if self.average is not None:
            share = (self.steps - before) / max(config.averaging * self.steps, 1)
            follow(self.average, model.policy, min(share, 1))

        against_league, losses = self.league.take_record(self.env)
        every = config.league.snapshot_steps
        if self.league.selves and self.steps // every > before // every:
            self.league.admit(self.past_self(), self.env)

        figures: dict[str, float] = {
            "games": int(self.env.batch.episodes.sum() - games_before) * self.workers.count
        }
        record = {"league_win_rate": 1 - losses / against_league} if against_league else {}
        logged = model.logger.name_to_value.items()
        numbers = {k.removeprefix("train/"): float(v) for k, v in logged if isinstance(v, Real)}
        del numbers["n_updates"]
        model.dump_logs()
        return figures | record | numbers

    @torch.no_grad()
    def check(self) -> None:
        """Refuse weights that are finite, but so large that what they compute is not."""
        batch, model = self.env.batch, self.model
        if isinstance(model.policy, SeatNetwork):
            check_finite(weights.square() for weights in model.policy.parameters())
            return
        seen = as_tensor(batch.observations, model.device)
        choices, values = model.assess(seen, batch.masks != 0)
        check_finite([choices.log_probs, values.square()])


@contextmanager
def _seeded(seed: int) -> Iterator[None]:
    """Seed the global generators, which policies draw from, and then give the caller's back."""
    states = random.getstate(), np.random.get_state()
    devices = range(torch.cuda.device_count() if torch.cuda.is_available() else 0)
    with torch.random.fork_rng(devices):
        # `torch.manual_seed` takes milliseconds over the kinds of device that are not there.
        generator = torch if torch.accelerator.is_available() else torch.default_generator
        for seeder in (random.seed, np.random.seed, generator.manual_seed):
            seeder(seed % 2**32)
        try:
            yield
        finally:
            random.setstate(states[0])
            np.random.set_state(states[1])
