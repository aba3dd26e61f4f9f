"""The replay page in a browser."""

from dataclasses import replace

import pytest
from browsing import LAPTOP, PHONE, SCREENS, Tab
from replay_tools import Opinionated
from selenium.webdriver import ActionChains, Keys

import planets_env as pe
from planets_agents import replay
from planets_agents.replay.scenes import Scene, scenes

NAME = "</script><img src=x onerror=alert(1)>"


class Ranker(Opinionated):
    preferences_only_rank = True

    def act(self, view):
        return view.legal_actions()[0]


class Page(Tab):
    def __init__(self, browser, path, place="", screen=LAPTOP):
        super().__init__(browser, f"{path.as_uri()}#{place}", screen)
        self.until(lambda: self.read("#story .now"))

    def move(self):
        return int(self.find("#position").text.split()[1])


@pytest.fixture(scope="module")
def record():
    played = replay.play_game("mission_planets", [Opinionated, Ranker], max_rounds=3)
    return replace(played, agents=("mine", NAME))


@pytest.fixture(scope="module")
def path(record, tmp_path_factory):
    replay.write_page(record, path := tmp_path_factory.mktemp("page") / "game.html")
    return path


def first_choice(record, seat):
    return next(
        scene
        for scene in scenes(record)
        if scene.game.to_act == seat and scene.game.turns and scene.coming[0].chosen
    )


def test_the_page_steps_through_a_game(browser, record, path):
    every, start = list(scenes(record)), first_choice(record, 0)
    page = Page(browser, path, start.steps)
    assert page.move() == start.steps
    shares = record.notes["preferences"]["decisions"][start.coming[0].decision]
    assert page.read("#options .name") == sorted(shares, key=shares.get, reverse=True)
    assert page.read("#options .played .share") == [f"{shares[start.coming[0].name]:.1%}"]
    assert page.read(".reading")[0] == f"{start.game.scores[0]} · 25%"
    assert page.read("#viewer option")[2] == f"player_1 ({NAME})"

    next_turn = next(scene for scene in every if scene.game.turns > start.game.turns)
    for key, move in [
        (Keys.DOWN, next_turn.steps),
        (Keys.RIGHT, next_turn.steps + 1),
        (Keys.UP, next_turn.steps),
        (Keys.LEFT, next_turn.steps - 1),
        (Keys.HOME, 0),
        (Keys.END, len(every) - 1),
    ]:
        page.find("body").send_keys(key)
        assert page.move() == move

    assert page.read(".reading")[0].endswith(" · 0%") and not record.standing.winners
    page.find("#back").click()
    ActionChains(browser).send_keys(Keys.HOME, Keys.SPACE).perform()
    assert page.find("#play").text == "Pause"
    ActionChains(browser).send_keys(Keys.SPACE).perform()
    assert page.find("#play").text == "Play"

    for middle in (".plot", "#slider"):
        page.find(middle).click()
        assert len(every) / 3 < page.move() < 2 * len(every) / 3
        page.find("body").send_keys(Keys.HOME)
    page.find("#play").click()
    page.until(page.move)
    page.find("#story > :nth-child(2)").click()
    assert (page.move(), page.find("#play").text) == (1, "Play")
    assert page.read("img") == page.errors() == []


def test_a_seats_view_survives_every_key_and_a_reload(browser, record, path):
    start = first_choice(record, 0)
    page = Page(browser, path, start.steps)
    page.find("#viewer option:nth-child(3)").click()
    assert page.read("#options li") == [] and "%" not in page.read(".reading")[0]
    page.find("#viewer").send_keys(Keys.UP, Keys.PAGE_UP, "a", Keys.HOME, Keys.RIGHT)
    page.until(lambda: browser.current_url.endswith("#move=1&seat=1"))
    browser.refresh()
    page.until(lambda: page.read("#story .now"))
    assert page.move() == 1 and "as player_1 sees it" in page.read(".heading span")


def test_a_ranking_has_no_percentages_and_its_move_stays_in_sight(browser, record, path):
    page = Page(browser, path, first_choice(record, 1).steps)
    browser.execute_script("document.getElementById('options').style.height = '45px'")
    ranks = page.read("#options .rank")
    assert ranks == [f"{rank}." for rank in range(1, len(ranks) + 1)] and len(ranks) > 3
    assert page.read("#options .played .rank") == ranks[-1:] and not page.read("#options .share")
    assert page.boxes("#options .played")[0]["bottom"] <= page.boxes("#options")[0]["bottom"] + 1


def test_a_ranking_has_one_first_choice_and_a_chance_is_of_the_position_shown(browser, tmp_path):
    class Torn(Ranker):
        def preferences(self, view):
            return dict.fromkeys(view.legal_actions(), 0.1)

    record = replay.play_game("mission_planets", [Opinionated, Torn], max_rounds=2)
    replay.write_page(record, tmp_path / "a.html")
    page = Page(browser, tmp_path / "a.html", first_choice(record, 1).steps)
    assert page.read("#options .rank").count("1.") == 1 and page.read(".played .rank") == ["1."]
    assert "%" not in page.read(".reading")[0]


@pytest.mark.parametrize("players", [4, 6])
def test_it_fits_the_screen_and_nothing_covers_the_board_or_moves(browser, players, tmp_path):
    record = replay.play_game("mission_planets-v1", [Opinionated] * players, max_rounds=1)
    replay.write_page(record, tmp_path / "a.html")
    page = Page(browser, tmp_path / "a.html")
    for screen in SCREENS:
        page.resize(screen)
        places = []
        for key in (Keys.HOME, Keys.END, Keys.LEFT):
            ActionChains(browser).send_keys(key).perform()
            places.append(page.boxes("#chart, nav, #story"))
        page.shoot(f"replay-{players}")
        page.check_fit()
        assert places[0] == places[1] == places[2]
        assert page.in_sight(".pane, nav button, #story .now > :first-child")


# The numbers of pieces that another piece lies on, at their middle or near an edge.
COVERED_NUMBERS = """
for (const each of document.querySelectorAll("#board g")) each.style.pointerEvents = "auto";
const numbers = [...document.querySelectorAll("#board use + text")];
const pieces = numbers.filter((number) => /^[0-9]$/.test(number.textContent));
return [pieces.length, pieces.filter((number) => {
  const { x, y, width, height } = number.getBoundingClientRect();
  return [[0.5, 0.5], [0.1, 0.3], [0.9, 0.3], [0.1, 0.7], [0.9, 0.7]].some(([across, down]) =>
    !number.parentNode.contains(document.elementFromPoint(x + across * width, y + down * height)));
}).map((number) => number.textContent)];
"""


@pytest.mark.parametrize(("name", "most"), [("space_pirates", 4), ("mission_planets", 6)])
def test_ships_on_one_place_leave_their_numbers_free(browser, name, most, monkeypatch, tmp_path):
    for players in range(3, most + 1):
        ships = dict.fromkeys(range(players), "harbor" if name == "space_pirates" else "gas")
        game = pe.Game.from_position(name, {"ships": ships}, players=players)
        monkeypatch.setattr(Scene, "view", lambda *_, game=game: game.view(0))
        path = tmp_path / f"{players}.html"
        replay.write_page(pe.Game(name, players=players).record(), path, 0)
        page = Page(browser, path)
        for screen in (LAPTOP, PHONE):
            page.resize(screen)
            page.shoot(f"{name}-crowd-{players}")
            count, covered = browser.execute_script(COVERED_NUMBERS)
            assert count >= players and covered == []
