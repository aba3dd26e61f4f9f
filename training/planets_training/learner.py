"""MaskablePPO against a league, one rollout at a time."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.utils import set_random_seed

from planets_agents.policies import Policy
from planets_env import InvalidInput
from planets_env._util.memory import check_memory
from planets_env.kit import Domain, derive, domain_seed
from planets_training.config import Config
from planets_training.export import as_agent
from planets_training.imitation import imitate
from planets_training.league import League, LeagueEnv, PastSelf
from planets_training.lean import LeanMlpPolicy, LeanPolicy, LeanRolloutBuffer
from planets_training.scorer import ScorerPolicy
from planets_training.vec import vec_env

_SCHEDULED = {"num_envs", "learning_rate", "final_learning_rate", "final_ent_coef"}
_LOGGED = ("value_loss", "entropy_loss", "approx_kl", "clip_fraction", "explained_variance")


class Learner:
    """The model, its env and its league.

    Each rollout seeds the generators from the run's seed and its own step count, so nothing that
    happens between rollouts, a restart included, can change what is learned.
    """

    def __init__(self, config: Config) -> None:
        self.config = config
        self.ruleset = config.rulesets[0]
        self.league = League(config.league)
        self.in_curriculum = config.curriculum.share > 0
        self._seed = domain_seed(Domain.TRAINING, config.seed)
        self.model = self._make_model()
        self.begin_league()

    @property
    def steps(self) -> int:
        return self.model.num_timesteps

    @property
    def network(self) -> LeanPolicy:
        assert isinstance(self.model.policy, LeanPolicy)
        return self.model.policy

    def _make_model(self) -> MaskablePPO:
        config, shape = self.config, self.config.network
        device = usable_device(config.device)
        settings: dict[str, Any] = {"optimizer_kwargs": {"eps": 1e-5, "fused": True}}
        if shape.kind == "scorer":
            settings |= {"ruleset": self.ruleset, "trunk": shape.trunk, "head": shape.head}
        else:
            settings |= {"net_arch": list(shape.trunk), "activation_fn": torch.nn.ReLU}
        if config.shaping.lead and "points" not in self.ruleset.observation.slices:
            raise InvalidInput(f"config: shaping.lead needs points, which {config.game} lacks.")
        cells = self.ruleset.observation.size
        rollout = config.ppo.num_envs * config.ppo.n_steps
        check_memory(rollout * (4 * cells + self.ruleset.action_count), "One rollout")
        # The league starts from the model's weights, so the model is shaped on an env without it.
        model = MaskablePPO(
            ScorerPolicy if shape.kind == "scorer" else LeanMlpPolicy,
            vec_env(config.game, config.ppo.num_envs, "random", **config.rules),
            rollout_buffer_class=LeanRolloutBuffer,
            policy_kwargs=settings,
            seed=self._seed % 2**32,
            device=device,
            **config.ppo.model_dump(exclude=_SCHEDULED),
        )
        model.set_logger(Logger(None, []))
        return model

    def snapshot(self, name: str = "self") -> Policy:
        """The present weights, frozen."""
        return as_agent(self.model, self.ruleset, name)

    def begin_league(self) -> None:
        """Make the present weights the only past self."""
        self.league.selves = [PastSelf(self.snapshot())] if self.config.league.past_selves else []
        self.deal()

    def deal(self, seed: int | None = None) -> None:
        """Start new games against the league, under the rules that hold now."""
        rules = self.config.opening_rules if self.in_curriculum else self.config.rules
        seed = derive(self._seed, self.steps) if seed is None else seed
        self.env = LeagueEnv(self.config, self.league, rules, seed)
        self.model.set_env(self.env)
        _, self._callback = self.model._setup_learn(0, reset_num_timesteps=False)

    def warm_start(self, agent: str) -> Iterator[int]:
        """Imitate an agent, yielding how many more decisions were learned from."""
        yield from imitate(self.network, self.config, agent, self.env.potential)
        self.begin_league()

    def improve(self, progress: float) -> dict[str, float]:
        """Play one rollout and learn from it, `progress` of the way through the run."""
        config, model, ppo = self.config, self.model, self.config.ppo
        if self.in_curriculum and progress >= config.curriculum.share:
            self.in_curriculum = False
            self.deal()
        rate = float(np.interp(progress, (0, 1), (ppo.learning_rate, ppo.final_learning_rate)))
        model.lr_schedule = lambda _: rate
        model.ent_coef = float(np.interp(progress, (0, 1), (ppo.ent_coef, ppo.final_ent_coef)))

        before = self.steps
        set_random_seed(derive(self._seed, before) % 2**32)
        model.collect_rollouts(self.env, self._callback, model.rollout_buffer, ppo.n_steps)
        model.train()

        every = config.league.snapshot_steps
        if self.league.selves and self.steps // every > before // every:
            self.league.admit(self.snapshot(), self.env.learner_batch)
        self.env.learner_batch.odds = self.league.odds()

        games, wins = self.env.take_record()
        logged = {name: float(model.logger.name_to_value[f"train/{name}"]) for name in _LOGGED}
        record = {"league_win_rate": wins / games} if games else {}
        return {"games": games, **record, "learning_rate": rate, **logged}


def usable_device(name: str) -> torch.device:
    """The torch device with a name. Unlike Stable-Baselines3, never the CPU in its place."""
    if name == "auto":
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    try:
        device = torch.device(name)
        torch.zeros(1, device=device).cpu()
    except (RuntimeError, AssertionError, ImportError) as error:
        cause = str(error).splitlines()[0]
        raise InvalidInput(f"The device {name!r} cannot be used: {cause:.200}") from None
    return device
