"""An algorithm with a run's curriculum, league and averaged weights, one rollout at a time."""

import math
import random
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from copy import copy
from typing import Any

import numpy as np
import torch
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.logger import Logger

from planets_agents.policies.afterstate import LARGEST_WEIGHT
from planets_agents.policies.loading import make_policy
from planets_env import AgentSource
from planets_env.kit import Array, Domain, derive, domain_seed
from planets_training import devices
from planets_training.algorithms.base import SelfPlayAlgorithm
from planets_training.networks.choice import PolicyChoice, import_part
from planets_training.networks.recurrent import RecurrentNetwork
from planets_training.networks.weights import Diverged, copy_policy, update_average
from planets_training.run.config import Config, find_algorithm
from planets_training.run.league import League, Snapshot
from planets_training.sb3.export import has_policy_file
from planets_training.selfplay.env import SelfPlayEnv
from planets_training.selfplay.workers import Workers


class Learner:
    """The model, its env and its league.

    Each rollout seeds the generators from the run's seed and its own step count, so nothing that
    happens between rollouts, a restart included, can change what is learned.

    Attributes:
        is_updating: Whether the weights are in the middle of an update.
    """

    def __init__(
        self, config: Config, workers: Workers | None = None, opponents: Sequence[AgentSource] = ()
    ) -> None:
        self.config, self.workers = config, workers or Workers()
        self.league = League(config.league, opponents, self.workers)
        self.in_curriculum, self.is_updating = config.curriculum.share > 0, False
        self._seed = derive(domain_seed(Domain.TRAINING, config.seed), self.workers.rank)
        self._algorithm = find_algorithm(config.algorithm)
        self._device = devices.usable_device(
            config.device if self._algorithm.runs_on_gpu else "cpu", self.workers.local_rank
        )
        choice = self._algorithm.choose_policy(config.network, config.rulesets[0])
        self._network = PolicyChoice(*choice)
        with _seeded(self._seed):
            self.model = self._make_model()
        self.average = copy_policy(self.model.policy) if config.averaging else None
        self._begin_league()
        self.model.begin_learning(0, reset_num_timesteps=False)

    def _make_model(self) -> SelfPlayAlgorithm:
        """With random weights, and room for the most seats that the run will have."""
        config = self.config
        envs = [self._make_env(rules, ()) for rules in (config.rules, config.opening_rules)]
        env = max(envs, key=lambda each: each.most_players)
        settings = dict(config.learner)
        if size := settings["batch_size"]:
            settings["batch_size"] = max(math.ceil(size / self.workers.count), 2)
        model = self._algorithm(
            self._network.policy,
            env,
            policy_kwargs=self._network.options,
            device=self._device,
            distributed=self.workers,
            **settings,
        )
        model.set_logger(Logger(None, []))
        return model

    def _make_env(self, rules: dict[str, Any], opponents: Sequence[AgentSource]) -> SelfPlayEnv:
        """One worker's share of the games."""
        reward = self.config.shaping.reward
        has_memory = issubclass(self._network.policy, RecurrentNetwork)
        return SelfPlayEnv(
            self.config.game,
            math.ceil(self.config.num_envs / self.workers.count),
            list(opponents),
            reward=import_part("shaping.reward", reward) if ":" in reward else reward,
            decision_cost=self.config.shaping.decision_cost,
            history=self.config.network.history if has_memory else 0,
            device=devices.gpu_for(self._device) or "cpu",
            **rules,
        )

    @property
    def env(self) -> SelfPlayEnv:
        return self.model.env

    @property
    def steps(self) -> int:
        return self.model.num_timesteps

    @property
    def _playing_policy(self) -> Any:
        return self.average if self.average is not None and self.steps else self.model.policy

    def agent(self, name: str = "self") -> Any:
        """The policy as it is to play, frozen."""
        return self.model.to_agent(self._playing_policy, name)

    def snapshot(self, weights: Mapping[str, Array] | None = None) -> Snapshot:
        """A member of the league with the present weights, or with those of an earlier one."""
        agent = self.agent()
        if has_policy_file(agent):
            header = agent.header.model_copy(update={"value": None})
            own = {key: x for key, x in agent.tensors.items() if not key.startswith("value.")}
            return Snapshot(make_policy(header, weights or own, "self"), dict(weights or own))
        return self._snapshot_in_torch(weights or self._present_weights())

    def _present_weights(self) -> dict[str, Array]:
        """With the algorithm's own numbers, such as a temperature, which `to_agent` may read."""
        numbers = self.model.parts(self.model.shared_state, int | float)
        state = self._playing_policy.state_dict() | {f"/{name}": x for name, x in numbers.items()}
        return {key: devices.as_numpy(x).copy() for key, x in state.items()}

    def _snapshot_in_torch(self, weights: Mapping[str, Array]) -> Snapshot:
        model, policy = copy(self.model), copy_policy(self.model.policy)
        policy.load_state_dict({key: torch.tensor(weights[key]) for key in policy.state_dict()})
        for name, present in model.parts(model.shared_state, int | float).items():
            first = np.array(getattr(type(model), name, present))  # Release 0.1.0 stored none.
            setattr(model, name, weights.get(f"/{name}", first).item())
        return Snapshot(model.to_agent(policy, "self"), dict(weights))

    def _begin_league(self) -> None:
        """Make the present weights the only snapshot."""
        self.league.snapshots = [self.snapshot()] if self.config.league.snapshots else []
        self.deal()

    def deal(self, seed: int | None = None) -> None:
        """Start new games against the league, under the rules that hold now."""
        rules = self.config.opening_rules if self.in_curriculum else self.config.rules
        env = self._make_env(rules, self.league.agents)
        env.seat_probabilities = self.league.probabilities()
        self.model.start_games(env, derive(self._seed, self.steps) if seed is None else seed)

    def warm_start(self, agent: AgentSource) -> Iterator[int]:
        """Start from an agent, yielding how many more of its decisions were learned from."""
        config, model = self.config, self.model
        with _seeded(self._seed):
            yield from model.warm_start(agent, config.warm_start, config.rulesets, config.seed)
        if self.league.snapshots:
            self._begin_league()

    def improve(self, progress: float, callback: BaseCallback | None = None) -> bool:
        """Play a rollout and learn from it. False if the callback has ended the training."""
        config, model = self.config, self.model
        if self.in_curriculum and progress >= config.curriculum.share:
            self.in_curriculum = False
            self.deal()
        model.set_progress(progress)
        before, games_before = self.steps, self.env.batch.episodes.sum()
        with _seeded(derive(self._seed, before)):
            if not model.collect_rollouts(callback):
                return False
            self.is_updating = True
            model.train()

        if self.average is not None:
            share = (self.steps - before) / max(config.averaging * self.steps, 1)
            update_average(self.average, model.policy, min(share, 1))
        against_league, losses = self.league.take_record(self.env)
        every = config.league.snapshot_steps
        if self.league.snapshots and self.steps // every > before // every:
            self.league.admit(self.snapshot(), self.env)
        self.is_updating = False

        games = int(self.env.batch.episodes.sum() - games_before)
        model.logger.record("train/games", games * self.workers.count)
        if against_league:
            model.logger.record("train/league_win_rate", 1 - losses / against_league)
        return True

    def check(self) -> None:
        """Refuse weights that are finite, but so large that what they compute may not be."""
        if any(not x.abs().max() <= LARGEST_WEIGHT for x in self.model.policy.parameters()):
            raise Diverged


@contextmanager
def _seeded(seed: int) -> Iterator[None]:
    """Seed the global generators, which policies draw from, and then give the caller's back."""
    states = random.getstate(), np.random.get_state()
    # Naming a GPU makes a context on it, so only one that is in use is named.
    in_use = torch.cuda.is_initialized()  # type: ignore[no-untyped-call]
    gpus = [torch.cuda.current_device()] if in_use else []
    with torch.random.fork_rng(gpus):
        # `torch.manual_seed` takes milliseconds over the kinds of device that are not there.
        generator = torch if torch.accelerator.is_available() else torch.default_generator
        for seeder in (random.seed, np.random.seed, generator.manual_seed):
            seeder(seed % 2**32)
        try:
            yield
        finally:
            random.setstate(states[0])
            np.random.set_state(states[1])
