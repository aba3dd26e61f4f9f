"""The loop that all algorithms share: collect a rollout, then learn from it."""

from abc import abstractmethod
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, Self, cast

import numpy as np
import torch
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.on_policy_algorithm import OnPolicyAlgorithm
from stable_baselines3.common.policies import BasePolicy
from stable_baselines3.common.type_aliases import MaybeCallback
from stable_baselines3.common.utils import update_learning_rate
from torch import Tensor

from planets_env import AgentSource, InvalidInput, Ruleset
from planets_env.kit import unknown, validated
from planets_env.utils.memory import check_memory
from planets_training import devices
from planets_training.algorithms.gradients import Gradients
from planets_training.algorithms.saving import Saving
from planets_training.algorithms.settings import Settings, WarmStart
from planets_training.migrations import MODEL_NAMES, migrate_model
from planets_training.networks.choice import Network, PolicyChoice, choose_actor_critic
from planets_training.networks.lean import LeanMlpPolicy
from planets_training.networks.scorer import ScorerPolicy
from planets_training.networks.soap import Soap
from planets_training.sb3.export import export_policy
from planets_training.selfplay.env import SelfPlayEnv, Step
from planets_training.selfplay.rollouts import Columns, Rollout
from planets_training.selfplay.workers import Workers

Metrics = dict[str, Tensor]
_LOAD_OPTIONS = {
    "device", "custom_objects", "print_system_info", "force_reset",
    "distributed", "policy_kwargs", "seed", "tensorboard_log", "verbose",
}  # fmt: skip


class Collected(NamedTuple):
    """One decision in each game.

    Attributes:
        step: What `env.play` returned.
        estimates: Gives what each deciding seat expected to earn, and the log-probability of its
            action. It is called only if there are callbacks, for their `values` and `log_probs`.
    """

    step: Step
    estimates: Callable[[], tuple[Tensor, Tensor]] | None = None


class SelfPlayAlgorithm(Saving):
    """A Stable-Baselines3 algorithm on a `self_play_env`. A timestep is a decision of the learner.

    It has the callbacks, schedules, logs, workers and saving. A subclass gives `make_rollout`,
    `collect` and `loss`, and whichever of the other public methods it needs.

    Args:
        policy: A policy class, or one of `policy_aliases`.
        env: A `self_play_env` without wrappers.
        distributed: Average the gradients with the other processes of `torch.distributed`.
        **settings: Those of the class's `Settings`. They become attributes, as in
            Stable-Baselines3. A number may be a function of the remaining progress.

    Attributes:
        Settings: The class of its settings.
        shared_state: The attributes that it has learned, which all workers have alike: networks,
            optimizers, tensors and numbers. Each optimizer takes a step on the `loss`.
        worker_state: Those that belong to one worker's games. Only a run's checkpoints hold them.
        runs_on_gpu: If false, any other device than the CPU is refused.
        threads_its_kernels: If true, a run's threads go to the afterstate kernels, not to torch.
        tuned: A folder of configs for its runs: `default.toml`, and one for any game.
        settings: The settings that are in force, with every schedule at its present value.
        ruleset, most_players, pays_wins: What follows from the env.
    """

    Settings: ClassVar[type[Settings]] = Settings
    policy_aliases = {"MlpPolicy": LeanMlpPolicy, "ScorerPolicy": ScorerPolicy}
    shared_state: ClassVar[tuple[str, ...]] = ("policy", "policy.optimizer")
    worker_state: ClassVar[tuple[str, ...]] = ()
    runs_on_gpu: ClassVar[bool] = True
    threads_its_kernels: ClassVar[bool] = False
    tuned: ClassVar[Path | None] = None

    env: SelfPlayEnv
    policy: Any
    ruleset: Ruleset

    def __init__(
        self,
        policy: str | type[BasePolicy],
        env: SelfPlayEnv,
        *,
        policy_kwargs: dict[str, Any] | None = None,
        stats_window_size: int = 100,
        tensorboard_log: str | None = None,
        verbose: int = 0,
        seed: int | None = None,
        device: torch.device | str = "auto",
        distributed: bool | Workers = False,
        _init_setup_model: bool = True,
        **settings: Any,
    ) -> None:
        if "optimizer" in settings and "optimizer_class" in (policy_kwargs or {}):
            raise InvalidInput("Give optimizer or policy_kwargs' optimizer_class, not both.")
        if device == "auto" and not self.runs_on_gpu:
            device = "cpu"
        fields = self.Settings.model_fields
        chosen = {name: field.default for name, field in fields.items()} | settings
        self._check_setting_names(chosen)
        super().__init__(
            policy,
            env,
            chosen["learning_rate"],
            policy_kwargs,
            stats_window_size,
            tensorboard_log,
            verbose,
            device,
            support_multi_env=True,
            seed=seed,
        )
        vars(self).update(chosen)
        self.distributed = distributed
        self.most_players, self.pays_wins = 0, True
        if _init_setup_model:
            self._setup_model()

    # What an algorithm gives

    def build(self) -> None:
        """Make the networks and optimizers. `policy` and its optimizer exist already."""

    @abstractmethod
    def make_rollout(self) -> Rollout:
        """An empty `rollout_buffer`. It is called after `build`, and for each new env."""

    @abstractmethod
    def collect(self) -> Collected:
        """Choose an action in every game, `env.play` them, and add the step to the rollout."""

    def finish_rollout(self) -> None:
        """Work out the targets of a full rollout."""

    def minibatches(self) -> Iterator[Columns]:
        """What one update learns from. All workers must have equally many, even if empty."""
        size = self.settings.n_steps * self.n_envs
        count = max(round(size / (self.settings.batch_size or size)), 1)
        for _ in range(self.settings.n_epochs):
            yield from self.rollout_buffer.batches(count)

    @abstractmethod
    def loss(self, batch: Columns) -> Metrics:
        """The `"loss"` of a minibatch, and any other scalars, whose means are logged."""

    def ends_update(self, metrics: Metrics) -> bool:
        """Whether to skip the minibatch that has these metrics, and all later ones."""
        return False

    def to_agent(self, policy: Any, name: str) -> Any:
        """A frozen agent that plays with the weights of `self.policy`, or of a copy of it."""
        return export_policy(policy, self.ruleset, name, self.predicts_wins)

    @property
    def predicts_wins(self) -> bool:
        """Whether the policy's values are the reward for the result, and nothing else."""
        return False

    @classmethod
    def check_game(cls, ruleset: Ruleset, pays_wins: bool) -> None:
        """Raise `InvalidInput` for a game that it cannot learn."""

    @classmethod
    def choose_policy(cls, network: Network, ruleset: Ruleset) -> PolicyChoice:
        """The policy class and its arguments for a config's `network`, or raise `InvalidInput`."""
        return choose_actor_critic(network, ruleset)

    def warm_start(
        self, agent: AgentSource, settings: WarmStart, rulesets: Sequence[Ruleset], seed: int
    ) -> Iterator[int]:
        """Start from an agent, and yield now and then how many more decisions were learned from."""
        raise NotImplementedError

    @classmethod
    def check_warm_start(cls, agent: Any, settings: WarmStart, network: Network) -> None:
        """Raise `InvalidInput` for an agent that it cannot start from."""
        if cls.warm_start is SelfPlayAlgorithm.warm_start:
            raise InvalidInput(f"warm_start: {cls.__name__} has no warm_start method.")

    # What it may use

    def tensor(self, array: Any) -> Tensor:
        """An array of NumPy or of a batch, on the model's device. It may share its memory."""
        return devices.as_tensor(array, self.device)

    def observations(self) -> Tensor:
        """A copy of what the seat to act sees in each game, as `int8`."""
        return self.tensor(self.env.batch.observations.copy())

    def scaled(self, observations: Tensor) -> Tensor:
        """`int8` observations as floats from 0 to 1."""
        return observations / self._high

    def inputs(self, observations: Tensor) -> Tensor:
        """The same, unless the policy is the scorer, which is quicker with them as they are."""
        return observations if type(self.policy) is ScorerPolicy else self.scaled(observations)

    def action_masks(self) -> Tensor:
        """`env.action_masks()` as a tensor, which has not left the env's GPU."""
        if self.env.batch.device == "cpu":
            return self.tensor(self.env.action_masks())
        masks = self.tensor(self.env.batch.masks) != 0
        slots, actions = map(self.tensor, self.env.opponents_actions())
        masks[slots] = False
        masks[slots, actions] = True
        return masks

    def make_optimizer(self, network: torch.nn.Module) -> torch.optim.Optimizer:
        """An optimizer like the policy's."""
        options = {"lr": self.settings.learning_rate, **self.policy.optimizer_kwargs}
        kind: type[torch.optim.Optimizer] = self.policy.optimizer_class
        return kind(network.parameters(), **options)

    def check_rollout_memory(self, bytes_a_decision: int) -> None:
        """Refuse a rollout that the machine has no room for."""
        decisions = (self.settings.n_steps + self.most_players) * self.n_envs
        check_memory(decisions * bytes_a_decision, "One rollout")

    # Setting up

    @classmethod
    def load(cls, path: Any, env: Any = None, *args: Any, **options: Any) -> Self:
        """Read a `.zip` that you trust. Keywords may change its settings, or `distributed`."""
        cls._check_setting_names(options.keys() - _LOAD_OPTIONS)
        if "optimizer" in options:
            raise InvalidInput("A saved model keeps its optimizer, whose state the file holds.")
        options |= {old: options[new] for old, new in MODEL_NAMES.items() if new in options}
        return super().load(path, env, *args, **options)

    @classmethod
    def check_device(cls, device: str) -> None:
        """Refuse a device that it does not run on."""
        if not cls.runs_on_gpu and device not in ("cpu", "auto"):
            raise InvalidInput(f"{cls.__name__} learns on the CPU, not on {device}.")

    @classmethod
    def _check_setting_names(cls, names: Any) -> None:
        for name in names:
            if name not in cls.Settings.model_fields:
                cause = unknown("setting", name, cls.Settings.model_fields)
                raise InvalidInput(f"{cls.__name__}: {cause}")

    @staticmethod
    def _wrap_env(env: Any, verbose: int = 0, monitor_wrapper: bool = True) -> SelfPlayEnv:
        if not isinstance(env, SelfPlayEnv):
            raise InvalidInput(
                f"Self-play needs a self_play_env without wrappers, not a {type(env).__name__}. "
                "Give that env a reward function, or the policy a features extractor."
            )
        return env

    def _setup_model(self) -> None:
        migrate_model(vars(self))
        self.check_device(self.device.type)
        self.workers = Workers.of(self.distributed)
        self._setup_lr_schedule()
        self.set_progress(0)
        self.set_random_seed(self.seed)
        self._read_env()
        self.policy = self._make_policy().to(self.device)
        self.build()
        self._check_state_is_listed()
        for network in self.parts(self.shared_state, torch.nn.Module).values():
            self.workers.share_tensors(list(network.parameters()))
        self.rollout_buffer = self.make_rollout()

    def _make_policy(self) -> BasePolicy:
        options = dict(self.policy_kwargs)
        if hasattr(self.policy_class, "bind"):
            options["ruleset"] = self.ruleset
        if "optimizer_class" not in options:
            options = self._optimizer_options() | options
        spaces = self.observation_space, self.action_space
        return self.policy_class(*spaces, self.lr_schedule, **options)

    def _optimizer_options(self) -> dict[str, Any]:
        if self.settings.optimizer == "soap":
            return {"optimizer_class": Soap}
        return {"optimizer_kwargs": {"eps": 1e-5, "fused": True}}

    def _read_env(self) -> None:
        """The one place where the model learns of its env. Without one, it keeps the last's."""
        if self.env is not None:
            self.check_game(self.env.ruleset, self.env.pays_wins)
            self.ruleset = self.env.ruleset
            self.most_players = max(self.most_players, self.env.most_players)
            # Values that were once fitted to other rewards are no chances to win.
            self.pays_wins = self.pays_wins and self.env.pays_wins
        self._high = self.tensor(self.ruleset.observation.high.astype(np.float32))

    def set_env(self, env: Any, force_reset: bool = True) -> None:
        """Go on with other games, which may have other options and rewards."""
        self.check_game(self._wrap_env(env).ruleset, env.pays_wins)
        super().set_env(env, force_reset)
        self._read_env()
        for part in self.parts(self.shared_state).values():
            if hasattr(part, "bind"):
                part.bind(self.ruleset)
        self.rollout_buffer = self.make_rollout()

    def set_random_seed(self, seed: int | None = None) -> None:
        """Seed the global generators and the env, differently in each worker."""
        super().set_random_seed(None if seed is None else (seed + self.workers.rank) % 2**32)

    def set_progress(self, progress: float) -> None:
        """Bring `settings` to a share of the way through the training."""
        progress = min(progress, 1)
        self._current_progress_remaining = 1 - progress
        given = {name: getattr(self, name) for name in self.Settings.model_fields}
        given["learning_rate"] = self.lr_schedule
        if scheduled := [name for name in self.Settings.constant if callable(given.get(name))]:
            raise InvalidInput(f"{type(self).__name__}: {scheduled[0]} takes no schedule.")
        now = {name: float(x(1 - progress)) if callable(x) else x for name, x in given.items()}
        self.settings: Any = validated(self.Settings, now, type(self).__name__).annealed(progress)

    # The loop

    def learn(
        self,
        total_timesteps: int,
        callback: MaybeCallback = None,
        log_interval: int | None = 1,
        tb_log_name: str | None = None,
        reset_num_timesteps: bool = True,
        progress_bar: bool = False,
    ) -> Self:
        """Collect and update in turn, until so many timesteps are done or a callback says stop."""
        watcher = self.begin_learning(
            total_timesteps, callback, tb_log_name, reset_num_timesteps, progress_bar
        )
        rollouts = 0
        while self.num_timesteps < self._total_timesteps and self.collect_rollouts(watcher):
            rollouts += 1
            self.set_progress(self.num_timesteps / self._total_timesteps)
            if log_interval and rollouts % log_interval == 0:
                self.dump_logs(rollouts)
            self.train()
        if watcher:
            watcher.on_training_end()
        return self

    def begin_learning(
        self,
        total_timesteps: int,
        callback: MaybeCallback = None,
        tb_log_name: str | None = None,
        reset_num_timesteps: bool = True,
        progress_bar: bool = False,
    ) -> BaseCallback | None:
        """What `learn` does before its first rollout. Returns all callbacks as one, if any."""
        if self.env is None:
            raise InvalidInput("The model has no env. Pass one to load, or call set_env.")
        starts_anew, before = reset_num_timesteps or self._last_obs is None, self._constants()
        is_watched, name = bool(callback) or progress_bar, tb_log_name or type(self).__name__
        total_timesteps, callback = self._setup_learn(
            total_timesteps, callback, reset_num_timesteps, name, progress_bar
        )
        self.set_progress(self.num_timesteps / max(total_timesteps, 1))
        if starts_anew or self._constants() != before:
            self.rollout_buffer = self.make_rollout()
        callback.on_training_start(locals(), globals())
        return callback if is_watched else None

    def _constants(self) -> list[Any]:
        return [getattr(self.settings, name, None) for name in self.Settings.constant]

    def start_games(self, env: SelfPlayEnv, seed: int) -> None:
        """Switch to an env in the middle of the training, and deal its games."""
        self.set_env(env)
        env.seed(seed)
        self._last_obs = env.reset()
        self._last_episode_starts = np.ones(env.num_envs, bool)

    @torch.no_grad()
    def collect_rollouts(self, callback: BaseCallback | None = None) -> bool:
        """Play `n_steps` decisions in every game. False if the callback says to stop."""
        assert self.ep_info_buffer is not None
        self.policy.set_training_mode(False)
        if callback:
            callback.on_rollout_start()
        start, own_steps, going_on = self.num_timesteps, 0, True
        try:
            for n_steps in range(self.settings.n_steps):
                own_steps += int(self.env.learning.sum())
                self.num_timesteps = start + own_steps * self.workers.count
                if callback:
                    going_on = self._collect_watched(callback, n_steps)
                else:
                    self.collect()
                self.ep_info_buffer.extend(self.env.episodes)
                if not going_on:
                    break
        except BaseException:  # Such as Ctrl-C, after which the caller may go on.
            self.rollout_buffer.clear()
            raise

        steps, stops = self.workers.total(own_steps, not going_on)
        self.num_timesteps = start + int(steps)
        if stops:
            self.rollout_buffer.clear()
            return False
        self.finish_rollout()
        if callback:
            callback.on_rollout_end()
        return True

    def _collect_watched(self, callback: BaseCallback, n_steps: int) -> bool:
        """`collect`, with the locals of MaskablePPO's loop. They are too costly to make unasked."""
        env = self.env
        self._last_obs = env.scaled_observations()
        action_masks, learning = env.action_masks(), env.learning
        step, estimates = self.collect()
        values, log_probs = estimates() if estimates else (None, None)
        dones, new_obs = step.terminated | step.truncated, env.scaled_observations()
        callback.update_locals(
            {
                "env": env,
                "rollout_buffer": self.rollout_buffer,
                "n_rollout_steps": self.settings.n_steps,
                "n_steps": n_steps,
                "obs_tensor": self.tensor(self._last_obs),
                "action_masks": action_masks,
                "actions": step.actions,
                "values": values,
                "log_probs": log_probs,
                "new_obs": new_obs,
                "rewards": step.rewards[np.arange(env.num_envs), step.seats],
                "dones": dones,
                "infos": env.infos(step),
                "learning": learning,
                "step": step,
            }
        )
        going_on = callback.on_step()
        self._last_obs, self._last_episode_starts = new_obs, dones
        return going_on

    def train(self) -> None:
        """Take one step of the optimizers for each minibatch."""
        self.policy.set_training_mode(True)
        optimizers = self._optimizers()
        for optimizer in optimizers:
            update_learning_rate(optimizer, self.settings.learning_rate)
        gradients, logged = Gradients(optimizers, self.workers), defaultdict(list)
        for batch in self.minibatches():
            is_empty = not len(next(iter(batch.values())))
            metrics = {} if is_empty else self.loss(batch)
            for name, metric in metrics.items():
                logged[name].append(metric.detach())
            if self.ends_update(metrics):
                break
            gradients.descend(metrics.get("loss"), self.settings.max_grad_norm)
        gradients.share_weights()

        self._n_updates += self.settings.n_epochs
        self.logger.record("train/n_updates", self._n_updates, exclude="tensorboard")
        self.logger.record("train/learning_rate", self.settings.learning_rate)
        for name, each in logged.items():
            self.logger.record(f"train/{name}", torch.stack(each).mean().item())

    def _optimizers(self) -> list[torch.optim.Optimizer]:
        """Those that descend the `loss`."""
        return list(self.parts(self.shared_state, torch.optim.Optimizer).values())

    def dump_logs(self, iteration: int = 0) -> None:
        """Write what was recorded, with the speed and the latest episodes."""
        OnPolicyAlgorithm.dump_logs(cast(Any, self), iteration)

    def predict(self, *args: Any, **options: Any) -> Any:
        """The policy's actions for scaled observations, with MaskablePPO's arguments."""
        return self.policy.predict(*args, **options)
