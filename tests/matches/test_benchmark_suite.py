import json

import pytest
from match_agents import HERE, GreedyInBatches

import planets_env as pe
from benchmarks.strength import side_by_side
from planets_agents import BenchmarkResult, benchmark, match
from planets_agents._evaluation.benchmark.suite import HELD_OUT_BOARDS, HELD_OUT_UNIVERSES, SUITES
from planets_env.core.seeds import Domain

ROOT = HERE.parents[1]
PUBLISHED = ROOT / "benchmarks" / "results" / "strength"
PUBLISHED_V1 = PUBLISHED.with_name("strength-v1")
SAMPLE = HERE.parent / "matches" / "samples" / "benchmark-v1.json"


@pytest.mark.parametrize(
    "agent", ["random", "greedy", pytest.param("search", marks=pytest.mark.slow)]
)
def test_the_published_results_repeat(agent):
    """This also freezes the suite: its deals, its opponents and the rules."""
    published = BenchmarkResult.load(PUBLISHED / f"{agent}.json")
    sat = benchmark(agent)
    assert len(sat.sections) == len(SUITES["v0"])
    assert sat.tables() == published.tables()


@pytest.mark.slow
def test_the_published_results_of_suite_v1_repeat():
    published = BenchmarkResult.load(PUBLISHED_V1 / "greedy-v1.json")
    assert benchmark("greedy-v1", suite="v1", workers=2).tables() == published.tables()


def test_suite_v1_keeps_its_published_matches():
    published = BenchmarkResult.load(PUBLISHED_V1 / "greedy-v1.json").sections
    assert [(s.game, s.players, s.opponent, s.games, s.rules) for s in published] == [*SUITES["v1"]]


@pytest.mark.parametrize(("suite", "folder"), [("v0", PUBLISHED), ("v1", PUBLISHED_V1)])
def test_the_page_shows_the_saved_results(suite, folder):
    page = (ROOT / "docs" / "results.md").read_text(encoding="utf-8")
    saved = [BenchmarkResult.load(path) for path in folder.iterdir()]
    assert {result.suite for result in saved} == {suite}
    table = page.partition(f"<!-- table: benchmark-{suite} -->")[2].partition("<!-- end -->")[0]
    heading, _, *rows = (line.strip("| ").split(" | ") for line in table.strip().splitlines())
    assert sorted(heading[3:]) == sorted(result.agent for result in saved)
    for result in saved:
        column = heading.index(result.agent)
        played = [[*row[:3], row[column]] for row in rows if row[column]]
        assert played == side_by_side([result])[1:]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("game", "held_out"),
    [("space_pirates", HELD_OUT_BOARDS), ("mission_planets", HELD_OUT_UNIVERSES)],
)
def test_held_out_worlds_are_none_that_training_meets(game, held_out):
    option = next(iter(held_out))
    unseen = {world.model_dump_json() for world in pe.ruleset(game, **held_out).worlds}
    seen = pe.ruleset(game, **{option: ["default", "random"]}).worlds
    assert len(unseen) == 100 and not unseen & {world.model_dump_json() for world in seen}


def test_suite_v1_has_the_new_opponents_and_saves_its_worlds(tmp_path, monkeypatch):
    sections = [section._replace(games=section.players) for section in SUITES["v1"]]
    monkeypatch.setitem(SUITES, "v1", sections)
    result = benchmark("random", "space_pirates_advanced", suite="v1")
    assert {each.opponent for each in result.sections} == {"greedy-v1", "baseline-v1", "expert-v0"}
    assert "held-out boards" in str(result)
    result.save(tmp_path / "v1.json")
    assert BenchmarkResult.load(tmp_path / "v1.json") == result


def test_its_deals_are_apart_from_a_matchs_and_scale_up():
    first = benchmark("greedy", "space_pirates", scale=3).sections[0]
    lineup = "space_pirates", ["greedy", "random"], 3 * SUITES["v0"][0].games
    assert first.mean_score == match(*lineup, domain=Domain.BENCHMARK).agents[0].mean_score
    assert first.mean_score != match(*lineup).agents[0].mean_score


def test_an_agent_sits_out_what_it_refuses():
    class Specialist(GreedyInBatches):
        def bind(self, ruleset):
            if (ruleset.name, ruleset.players) != ("mission_planets", 4):
                raise pe.InvalidInput("it is not my game.")
            self.bound_to = ruleset

        def act_views(self, views, seeds):
            assert views.ruleset is self.bound_to
            return super().act_views(views, seeds)

    result = benchmark(Specialist())
    assert [section.rules for section in result.sections] == [{}, {"max_offers": 0}]
    assert "Not played: space_pirates-v0, 2 players: it is not my game." in str(result)
    with pytest.raises(pe.InvalidInput, match="not my game"):
        benchmark(Specialist, "space_pirates")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"agent": "gredy"}, "Did you mean 'greedy'"),
        ({"only": "pirates"}, "Unknown game"),
        ({"only": "kuhn_poker"}, "no matches of kuhn_poker-v0"),
        ({"suite": "v9"}, "Unknown suite"),
        ({"scale": 0}, "scale must be"),
        ({"on_error": "skip"}, "Unknown on_error"),
    ],
)
def test_bad_input(options, message):
    with pytest.raises(pe.InvalidInput, match=message):
        benchmark(**{"agent": "greedy", **options})


def test_the_frozen_sample_loads_and_saves_alike(tmp_path):
    sample = BenchmarkResult.load(SAMPLE)
    sample.save(tmp_path / "again.json")
    assert (tmp_path / "again.json").read_text() == SAMPLE.read_text()
    with pytest.raises(pe.InvalidInput, match="one suite at one scale"):
        side_by_side([sample, sample.model_copy(update={"scale": 2})])


@pytest.mark.parametrize("change", [{"version": 2}, {"sections": []}, {"format": "other"}])
def test_a_foreign_file_is_refused(tmp_path, change):
    (tmp_path / "odd.json").write_text(json.dumps(json.loads(SAMPLE.read_text()) | change))
    with pytest.raises(pe.InvalidInput, match=next(iter(change))):
        BenchmarkResult.load(tmp_path / "odd.json")


def test_an_installed_agent_is_the_same_in_any_case():
    assert benchmark("Greedy", "space_pirates").identity == "greedy-v0"
