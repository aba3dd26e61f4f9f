"""The agents that a run names. Each is read once, and is the same after a resume."""

import os
from collections.abc import Sequence
from pathlib import Path

from planets_agents import FrozenAgent, load_policy
from planets_agents.solver import Solution, solution_for
from planets_env import AgentSource
from planets_env.core.ruleset import make_rulesets
from planets_env.players.finding import installed_id, split_settings
from planets_env.players.player import Player
from planets_training.run.config import Config

AGENTS = "agents"
"""The folder in which a run keeps a copy of each policy file that it plays with."""


class Agents:
    """Refuses an agent that cannot play now, and not after hours of training.

    Args:
        config: It names most of them.
        opponents: More for the league.
        resumed: The run's folder if it was begun before. Its copies then take the files' place.

    Attributes:
        named: By their names in the config.
        league: All opponents of the training.
        solutions: If regret is measured, those of the usual rules and of the held-out ones.
    """

    def __init__(
        self, config: Config, opponents: Sequence[AgentSource] = (), resumed: Path | None = None
    ) -> None:
        judges = [*config.evaluation.opponents, *config.evaluation.final_opponents]
        names = [*config.league.opponents, *judges, *filter(None, [config.warm_start.agent])]
        self.named: dict[str, FrozenAgent] = {}
        self._files: dict[str, FrozenAgent] = {}
        for number, name in enumerate(dict.fromkeys(names)):
            self._read(name, f"{AGENTS}/{number}.safetensors", resumed)
        self._more = [FrozenAgent(each) for each in opponents]
        self.league = [*(self.named[name] for name in config.league.opponents), *self._more]
        self.solutions: list[Solution] = []
        for rules in (config.rules, config.held_out_rules) if config.evaluation.regret else ():
            solved = [solution_for(each) for each in make_rulesets(config.game, rules)]
            self.solutions.append(solved[0])

        for agent in self.league:
            Player(agent, *config.rulesets)
        for rules in (config.rules, config.held_out_rules):
            for judge in dict.fromkeys(judges):
                Player(self.named[judge], *make_rulesets(config.game, rules))

    def _read(self, name: str, copy: str, resumed: Path | None) -> None:
        path, settings = split_settings(name)
        source: AgentSource = name
        if resumed and (resumed / copy).exists():
            source = load_policy(resumed / copy, settings.get("deterministic", False))
        agent = self.named[name] = FrozenAgent(source)
        is_file = not installed_id(path) and os.path.lexists(Path(path).expanduser())
        if source is not name or is_file:  # The copy stands for it from now on.
            agent.name, agent.digest, self._files[copy] = name, None, agent

    @property
    def more_names(self) -> tuple[str, ...]:
        return tuple(agent.name for agent in self._more)

    @property
    def digests(self) -> list[tuple[str, str | None]]:
        return [(agent.name, agent.digest) for agent in (*self.named.values(), *self._more)]

    def keep_copies(self, folder: Path) -> None:
        for copy, agent in self._files.items():
            if not (folder / copy).exists():
                agent().save(folder / copy)
