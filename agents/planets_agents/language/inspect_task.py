"""`inspect eval planets_agents/match`: a model's paired deals, with one game a sample."""

from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np
from inspect_ai import Task, task
from inspect_ai.dataset import Sample
from inspect_ai.model import ChatMessageSystem, ChatMessageUser, Model, ModelOutput, get_model
from inspect_ai.scorer import Metric, SampleScore, Score, Scorer, Target, metric, scorer
from inspect_ai.solver import Generate, Solver, TaskState, solver

from planets_agents.language.evaluation import Evaluation, summarize
from planets_env import Record
from planets_env.players.finding import DEFAULT_AGENT
from planets_env.utils.files import check_writable


def match(
    game: str = "mission_planets-v1",
    opponents: str | list[str] | None = None,
    games: int = 100,
    seed: int = 0,
    rules: dict[str, Any] | None = None,
    attempts: int = 3,
    adjust_luck: bool | str | None = None,
    regret: bool | str = False,
    records: str = "logs/records",
) -> Task:
    """Play the deals of `planets_agents.match`, with the model as its first agent."""
    evaluation = Evaluation(
        game, opponents or DEFAULT_AGENT, games, seed, rules or {}, attempts, adjust_luck, regret
    )
    folder, players = Path(records).resolve(), evaluation.ruleset.players
    check_writable(folder / "game.json")
    shared = {"players": players, "max_payoff": evaluation.ruleset.engine.max_payoff}
    samples = [
        Sample(f"Game {n}", id=f"game-{n:06}", metadata={"game": n, "deal": n // players, **shared})
        for n in range(evaluation.games)
    ]
    return Task(
        samples,
        solver=play_game(evaluation),
        scorer=game_result(evaluation, folder),
        metadata=evaluation.describe(),
    )


@solver
def play_game(evaluation: Evaluation) -> Solver:
    async def solve(state: TaskState, generate: Generate) -> TaskState:
        session = evaluation.session(state.metadata["game"], str(state.model))
        model = get_model()
        try:
            while not session.done:
                state.messages = [
                    ChatMessageSystem(content=session.system),
                    ChatMessageUser(content=session.prompt),
                ]
                state.output = await model.generate(state.messages)
                session.reply(state.output.completion, _is_cut_off(state.output, model))
        finally:  # A sample that reaches one of inspect's limits is still scored.
            state.store.set("record", session.record().to_json())
        return state

    return solve


def _is_cut_off(output: ModelOutput, model: Model) -> bool:
    if output.empty:
        return False
    limit = model.config.max_tokens or model.api.max_tokens()
    if output.stop_reason == "unknown" and output.usage and limit:  # As from a local `hf/` model.
        return bool(output.usage.output_tokens >= limit)
    return output.stop_reason in ("max_tokens", "model_length")


@metric
def paired_deals() -> Metric:
    def compute(scores: list[SampleScore]) -> dict[str, float]:
        deals: dict[int, list[dict[str, Any]]] = defaultdict(list)
        facts: dict[str, Any] = {}
        for each in scores:
            facts = each.sample_metadata or {}
            deals[facts["deal"]].append(each.score.as_dict())
        whole = [games for games in deals.values() if len(games) == facts["players"]]
        if not whole:
            return {"deals": 0}
        columns = {key: np.array([[g[key] for g in deal] for deal in whole]) for key in whole[0][0]}
        return summarize(columns, facts["max_payoff"])

    return compute


@scorer(metrics=[paired_deals()])
def game_result(evaluation: Evaluation, folder: Path) -> Scorer:
    async def score(state: TaskState, target: Target) -> Score:
        record = Record.from_json(state.store.get("record"))
        path = folder / f"{state.sample_id}-{state.uuid}.json"
        record.save(path)
        value = evaluation.measure(state.metadata["game"], record)
        return Score(value=value, explanation=f"To see the game: planets replay {path}")

    return score


# In an editable install Inspect would take this for a loose file: it would drop the prefix from the
# name, and retry in this folder. A task without a module is known by its given name alone.
match.__module__ = ""
task(name="planets_agents/match")(match)
