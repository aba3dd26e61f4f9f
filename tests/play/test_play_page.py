"""The page in headless Chromium, by clicking. PLANETS_SCREENSHOTS names a folder for pictures."""

import os
import threading
from pathlib import Path

import pytest

import planets_env as pe
from planets_agents.play import HumanGame
from planets_agents.play.server import create_app, listen

WebDriverWait = pytest.importorskip("selenium.webdriver.support.wait").WebDriverWait

# The way to click an action: its piece on the board if it has one, else its button.
FIND_TARGET = """
const [action, piece] = arguments;
const having = (selector, key, value) =>
  [...document.querySelectorAll(selector)].find((each) => each.dataset[key] === value);
return having("#menu:popover-open button", "action", action)
  ?? having(piece ? ".ring" : "#choices button", piece ? "piece" : "action", piece ?? action);
"""


class Page:
    def __init__(self, browser, table):
        self.browser, self.table = browser, table

    def find(self, selector):
        return self.browser.find_element("css selector", selector)

    def read(self, selector, value="each.textContent"):
        script = f"return [...document.querySelectorAll(arguments[0])].map((each) => {value})"
        return self.browser.execute_script(script, selector)

    def until(self, condition):
        WebDriverWait(self.browser, 60, poll_frequency=0.01).until(lambda _: condition())

    def settle(self, stages=("choosing", "over")):
        self.until(lambda: self.read("body", "each.dataset.stage")[0] in stages)

    def click(self, selector):
        self.find(selector).click()
        self.settle()

    def play(self, action):
        view = self.table.view
        action = view.action_names.index(action) if isinstance(action, str) else action
        piece = view.explain(action).piece
        wanted = view.action_names[action], piece and ":".join(piece)
        self.browser.execute_script(FIND_TARGET, *wanted).click()
        if self.read("#menu:popover-open"):
            self.browser.execute_script(FIND_TARGET, *wanted).click()
        self.settle()

    def offered(self):
        return sorted(self.read("#choices button", "each.dataset.action"))

    def legal(self):
        view = self.table.view
        return sorted(view.action_names[action] for action in view.legal_actions())

    def shoot(self, name):
        if folder := os.environ.get("PLANETS_SCREENSHOTS"):
            self.browser.save_screenshot(str(Path(folder) / f"{name}.png"))


@pytest.fixture
def visit(browser):
    servers = []

    def visit(table, pace="0"):
        servers.append(server := listen(create_app(table)))
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        browser.get_log("browser")
        browser.get(f"http://127.0.0.1:{server.port}/")
        page = Page(browser, table)
        page.settle()
        browser.execute_script("document.getElementById('pace').value = arguments[0]", pace)
        return page

    yield visit
    for server in servers:
        server.shutdown()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "agents"),
    [
        ("space_pirates", ["human", "greedy"]),
        ("space_pirates_advanced", ["greedy", "human", "random", "greedy"]),
        ("mission_planets", ["human", "greedy", "greedy"]),
    ],
)
def test_a_whole_game(visit, browser, name, agents, tmp_path):
    table = HumanGame(name, agents, seed=3)
    page, clicks = visit(table), 0
    while not (view := table.view).done:
        assert page.offered() == page.legal()
        page.play(table.hint())
        assert table.view != view
        if (clicks := clicks + 1) == 8:
            page.shoot(name)
    page.shoot(f"{name}-end")
    assert page.read("#story li") == [line.words for line in table.story]
    assert sorted(map(int, page.read("#standings td:last-child"))) == sorted(view.scores)

    downloads = {"behavior": "allow", "downloadPath": str(tmp_path)}
    browser.execute_cdp_cmd("Browser.setDownloadBehavior", downloads)
    page.click("#download")
    page.until((tmp_path / f"{name}-3.json").exists)
    assert pe.Record.load(tmp_path / f"{name}-3.json") == table.record()
    assert browser.get_log("browser") == []


def test_trades_and_a_toll(visit, table_at):
    class Willing:
        def act(self, view):
            return view.legal_actions()[0]

    position = {
        "rolled": True,
        "ships": {0: "gas"},
        "bases": {1: ["gas"]},
        "hands": {0: ["gas", "ice", "fuel", "sand"], 1: ["gas"]},
    }
    page = visit(table_at("mission_planets", position, ["human", Willing()]))
    page.play("give:sand")
    page.click("#take-back")
    for action in ["give:ice", "want:gas", "propose", "partner:+1", "found"]:
        page.play(action)
        page.shoot(action.partition(":")[0])
    assert page.find("#question").text == "You owe player_1 a toll. Do you pay or fight?"
    page.play("pay:fuel")
    assert page.table.view.hand == {"sand": 1}
    assert page.read("#story li")[-1] == "You paid player_1 a fuel card as the toll."


def test_a_bang_is_played_from_its_card(visit, table_at):
    position = {"ships": {1: "p1"}, "hands": {0: ["bang"]}, "turn_dice": ["red"], "dice": [1, 6]}
    page = visit(table_at("space_pirates", position))
    page.play("fly:p1")
    page.shoot("battle")
    page.play("bang")
    assert "You won the battle against player_1." in page.read("#story li")


def test_hint_reload_stale_move_and_a_new_game(visit, browser):
    table = HumanGame("mission_planets", ["human", "greedy"], seed=0)
    page = visit(table)
    page.click("#hint")
    page.until(lambda: page.read(".ring.advised"))
    assert page.read("button.advised", "each.dataset.action") == [
        table.view.action_names[table.hint()]
    ]
    first_tab, address = browser.current_window_handle, browser.current_url
    browser.switch_to.new_window("tab")
    browser.get(address)
    page.settle()
    page.play(table.hint())
    browser.close()
    browser.switch_to.window(first_tab)
    moved = table.view
    page.click("#choices button")
    assert "moved on" in page.find("#notice").text
    assert table.view == moved and page.offered() == page.legal()

    story = page.read("#story li")
    browser.refresh()
    page.settle()
    assert page.read("#story li") == story and page.offered() == page.legal()

    page.click("#resign")
    page.click("#really-resign")
    assert page.find("#question").text == "player_1 won."
    page.click("#deal")
    assert page.offered() == page.legal() != []
    assert page.read("#story li") == [line.words for line in table.story]


def test_the_moves_of_others_are_shown_in_turn_and_can_be_skipped(visit, browser):
    page = visit(HumanGame("space_pirates", ["human", "random", "random"], seed=0))
    browser.execute_script("document.getElementById('pace').selectedOptions[0].value = 1e6")
    page.find("#choices button").click()
    page.settle(["watching"])
    page.shoot("watching")
    assert len(page.read("#story li")) < len(page.table.story)
    assert not page.find("#choices").is_displayed() and not page.read(".ring")
    page.click("#skip")
    assert len(page.read("#story li")) == len(page.table.story)


def test_names_stay_text(visit, browser):
    odd = '<b>"it\'s" & {0}</b>'
    board = {
        "die": [odd],
        "paths": [["harbor", odd, odd]],
        "treasures": {"plain": 1},
        "places": {"harbor": [0, 0], odd: [1, 0]},
    }
    bot = type("Bot", (), {"name": odd, "act": lambda self, view: view.legal_actions()[0]})
    page = visit(HumanGame("space_pirates", ["human", bot()], 0, {"board": board}))
    assert page.read("#choices button") == [odd]
    page.play(f"fly:{odd}")
    assert f"You flew to {odd}." in page.read("#story li")
    assert odd in page.read("#standings td")
    assert page.read("b") == browser.get_log("browser") == []
