"""The page in a browser, by clicking."""

import threading

import pytest
from browsing import IN_FIREFOX, LAPTOP, PHONE, SCREENS, SIDEWAYS, Tab
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.actions.action_builder import ActionBuilder

import planets_env as pe
from planets_agents.play import HumanGame
from planets_agents.play.server import create_app, listen

TRADER = {"rolled": True, "hands": {0: ["ice", "fire", "fire", "sand"], 1: ["gas", "water"]}}

# Where to click an action: its piece on the board if it has one, else its button.
FIND_TARGET = """
const [action, piece] = arguments;
const having = (selector, key, value) =>
  [...document.querySelectorAll(selector)].find((each) => each.dataset[key] === value);
const target = having("#menu:popover-open button", "action", action)
  ?? (piece && having("#picture .ring", "piece", piece))
  ?? having("#choices button", "action", action);
target.scrollIntoView({ block: "nearest" });
return target.getBoundingClientRect().toJSON();
"""


def one_planet(name):
    return {
        "die": [name],
        "paths": [["harbor", name, name]],
        "treasures": {"plain": 1},
        "places": {"harbor": [0, 0], name: [1, 0]},
    }


class Page(Tab):
    def __init__(self, browser, game, server, screen):
        super().__init__(browser, f"http://127.0.0.1:{server.port}/", screen)
        self.game, self.server = game, server

    def settle(self, stages=("choosing", "over")):
        self.until(lambda: self.read("body", "each.dataset.stage")[0] in stages)

    def click(self, selector):
        self.find(selector).click()
        self.settle()

    def play(self, action):
        view = self.game.view
        action = view.action_names.index(action) if isinstance(action, str) else action
        piece = view.explain(action).piece
        wanted = view.action_names[action], piece and ":".join(piece)
        self.click_in(self.browser.execute_script(FIND_TARGET, *wanted))
        if self.read("#menu:popover-open"):
            self.click_in(self.browser.execute_script(FIND_TARGET, *wanted))
        self.settle()

    def click_in(self, box):
        """By the mouse, since Firefox's driver cannot click a group of an SVG."""
        mouse = ActionBuilder(self.browser, duration=0)
        middle = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        mouse.pointer_action.move_to_location(*middle).click()
        mouse.perform()

    def offered(self):
        return sorted(self.read("#choices button:enabled", "each.dataset.action"))

    def legal(self):
        view = self.game.view
        return sorted(view.action_names[action] for action in view.legal_actions())

    def hammer(self, selector, clicks):
        """Click one spot again and again, each time once the page has answered."""
        self.browser.execute_script("window.setTimeout = () => 0")  # However slow this machine is.
        box = self.boxes(selector)[0]
        for _ in range(clicks):
            self.click_in(box)
            self.settle(["steadying", "choosing", "over"])

    def download(self, name):
        (path := self.browser.downloads / name).unlink(missing_ok=True)
        self.click("#download")
        self.until(lambda: path.exists() and path.stat().st_size)
        return pe.Record.load(path)

    def elsewhere(self, verb):
        """Send a command as another tab would."""
        client = self.server.app.test_client()
        ticket, own = client.get("/status").json, {"Origin": "http://localhost"}
        assert client.post(f"/do/{verb}", json=ticket, headers=own).status_code == 200

    def notices(self):
        return " ".join(self.read("#notice span"))

    def look_again(self):
        """Have the page check the server now, as it does every two seconds."""
        self.browser.execute_script("return document.onvisibilitychange()")


@pytest.fixture
def visit(browser):
    servers = []

    def visit(game, screen=LAPTOP):
        servers.append(server := listen(create_app(game)))
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        page = Page(browser, game, server, screen)
        page.settle()
        browser.execute_script("document.getElementById('pace').value = 0")
        return page

    yield visit
    for server in servers:
        server.shutdown()


@pytest.mark.slow
@pytest.mark.parametrize("screen", [PHONE, LAPTOP])
@pytest.mark.parametrize(
    ("name", "agents"),
    [
        ("space_pirates", ["human", "greedy"]),
        ("space_pirates_advanced", ["greedy", "human", "random", "greedy"]),
        ("mission_planets", ["human", "greedy", "greedy"]),
        ("mission_planets-v1", ["human", "greedy", "random"]),
    ],
)
def test_a_whole_game(visit, name, agents, screen):
    game = HumanGame(name, agents, seed=3)
    page, clicks = visit(game, screen), 0
    while not (view := game.view).done:
        assert page.offered() == page.legal()
        page.play(game.hint())
        assert game.view != view
        if (clicks := clicks + 1) == 8:
            page.check_fit()
            page.shoot(name)
    page.shoot(f"{name}-end")
    assert page.read("#story p") == [line.words for line in game.story]
    assert sorted(map(int, page.read("#standings td:last-child"))) == sorted(view.scores)

    assert page.download(f"{view.ruleset.name}-3.json") == game.record()
    assert page.errors() == []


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
    assert page.game.view.hand == {"sand": 1}
    assert page.read("#story p")[-1] == "You paid player_1 a fuel card as the toll."


def test_a_request_to_one_seat_a_counter_offer_and_a_dropped_offer(visit, table_at):
    moves = iter(["counter", "give:gas", "want:sand", "propose"])
    haggler = type("Haggler", (), {"act": lambda self, view: next(moves)})()
    page = visit(table_at("mission_planets-v1", TRADER, ["human", haggler, "random"], max_offers=3))
    for action in ["want:gas", "propose:+1"]:
        page.play(action)
    assert page.read(".seat .terms .card", "each.dataset.pile") == ["gas", "sand"]
    for action in ["partner:+1", "give:ice", "cancel"]:
        page.play(action)
    assert page.game.view.hand == {"fire": 2, "ice": 1, "gas": 1}
    assert page.read("#story p")[-1] == "You dropped an unfinished offer."
    assert page.offered() == page.legal()


def test_a_bang_is_played_from_its_card(visit, table_at):
    position = {"ships": {1: "p1"}, "hands": {0: ["bang"]}, "turn_dice": ["red"], "dice": [1, 6]}
    page = visit(table_at("space_pirates", position))
    page.play("fly:p1")
    page.shoot("battle")
    page.play("bang")
    assert "You won the battle against player_1." in page.read("#story p")


def test_hint_stale_tab_reload_and_a_new_game(visit, browser):
    game = HumanGame("mission_planets", ["human", "greedy"], seed=0)
    page = visit(game)
    page.click("#hint")
    page.until(lambda: page.read(".ring.advised"))
    assert page.read("button.advised", "each.dataset.action") == [
        game.view.action_names[game.hint()]
    ]
    first_tab, address = browser.current_window_handle, browser.current_url
    browser.switch_to.new_window("tab")
    browser.get(address)
    page.settle()
    page.play(game.hint())
    browser.close()
    browser.switch_to.window(first_tab)
    page.until(lambda: "moved on" in page.notices())
    page.settle()
    assert page.offered() == page.legal() and page.read("#status") == [""]

    story = page.read("#story p")
    browser.refresh()
    page.settle()
    assert page.read("#story p") == story and page.offered() == page.legal()

    page.find("#resign").send_keys(Keys.ENTER)
    ActionChains(browser).send_keys(Keys.TAB, Keys.ENTER).perform()
    page.settle(["over"])
    assert page.find("#question").text == "You gave up. player_1 won."
    assert page.read("#story p")[-1] == "You gave up." and not page.find("#resign").is_enabled()
    page.click("#deal")
    assert page.offered() == page.legal() != []
    assert page.read("#story p") == [line.words for line in game.story]


def test_an_old_result_keeps_its_record_and_says_what_became_of_the_server(visit):
    game = HumanGame("space_pirates", ["human", "random"], seed=4)
    game.resign()
    page = visit(game, SIDEWAYS)
    page.elsewhere("deal")
    page.until(lambda: "Another game" in page.notices())
    assert page.download("space_pirates-4.json").seed == 4
    assert page.in_sight("header button, #question, #result button")
    page.click("#notice button")
    page.look_again()
    assert page.notices() == ""

    page.browser.execute_script(
        "window.kept = window.fetch; window.fetch = () => window.Promise.reject()"
    )
    page.look_again()
    assert "does not answer" in page.notices()
    page.click("#download")
    page.until(lambda: "not downloaded" in page.notices())
    page.shoot("notices")
    page.browser.execute_script("window.fetch = window.kept")
    page.look_again()
    assert "not downloaded" in page.notices() and "Another game" in page.notices()


def test_a_question_left_open_cannot_give_up_the_next_game(visit):
    page = visit(HumanGame("space_pirates", ["human", "random"], seed=4))
    page.click("#resign")
    assert page.read("dialog[open]")
    page.elsewhere("resign")
    page.elsewhere("deal")
    page.look_again()
    page.until(lambda: not page.read("dialog[open]"))
    assert not page.game.view.done


def test_clicks_that_were_meant_for_the_last_move_leave_the_result(visit):
    rules = {"board": one_planet("p1"), "may_stay": True}
    page = visit(HumanGame("space_pirates", ["human", "random"], 0, rules))
    page.read("#deal", "each.style.cssText = 'position: fixed; inset: 0; width: 100%'")
    page.hammer('[data-action="fly:p1"]', 3)
    assert page.game.view.done and page.find("#question").text == "You won."


def test_the_buttons_of_an_offer_stay_where_they_are(visit, table_at):
    page = visit(table_at("mission_planets", TRADER))
    page.play("give:ice")
    before = page.boxes("#rows button")
    assert page.in_sight("#pinned button:disabled")
    page.hammer('[data-action="want:gas"]', 4)
    assert page.boxes("#rows button") == before
    assert page.game.drafting and page.game.view.offer[1:3] == ({"ice": 1}, {"gas": 2})


def test_a_click_on_a_rivals_card_asks_for_it_and_proposes_nothing(visit, table_at):
    position = {"rolled": True, "hands": {0: ["sand"], 1: ["gas", "fuel"]}}
    page = visit(table_at("mission_planets-v1", position))
    page.click('.own [data-pile="sand"]')
    for target in ['[data-pile="unknown"]', ".who", '[data-pile="gas"]']:
        page.click(f'[data-seat="1"] {target}')
    assert page.game.drafting and page.game.view.offer[1:3] == ({"sand": 1}, {"gas": 1})


@pytest.mark.parametrize(("name", "players"), [("mission_planets", 4), ("mission_planets-v1", 6)])
def test_an_offer_is_built_with_its_terms_and_both_ways_out_in_sight(
    visit, table_at, name, players
):
    page = visit(table_at(name, TRADER, ["human", *["random"] * (players - 1)]))
    for action in ["give:sand", "give:fire", "want:alien_invasion"]:
        page.play(action)
    assert page.offered() == page.legal()
    assert not page.read('[data-action="end_turn"]')
    for screen in SCREENS:
        page.resize(screen)
        page.shoot(f"offer-{players}")
        page.check_fit()
        assert page.in_sight('#question, [data-action="propose"], #take-back, header button')
        assert page.boxes("#rows")[0]["height"] > 120
        assert set(page.read(".panel", "each.scrollHeight <= each.clientHeight + 1")) == {True}


def test_a_phone_shows_the_hand_beside_the_question(visit, table_at):
    cards = ["ice", "fire", "sand", "gas", "water", "fuel", "fuel", "meteorite"]
    game = table_at("mission_planets", {"rolled": True, "hands": {0: cards}}, hand_limit=6)
    game.play("end_turn")
    page = visit(game)
    for screen in (SIDEWAYS, PHONE):
        page.resize(screen)
        page.shoot("discard")
        assert page.in_sight("#question, #hand .card") and page.in_sight(
            "#rows button:first-of-type"
        )
    page.click('#hand [data-pile="gas"]')
    assert page.read("#hand .card", "each.dataset.pile") == list(game.view.hand)
    assert "gas" not in game.view.hand


@pytest.mark.parametrize(("name", "players"), [("space_pirates", 4), ("mission_planets", 6)])
def test_it_fits_the_screen(visit, name, players):
    page = visit(HumanGame(name, ["human", *["random"] * (players - 1)], seed=0))
    assert page.boxes("#board .ring") and page.find("#goal").text.startswith("Goal: ")
    for screen in SCREENS:
        page.resize(screen)
        page.shoot(name)
        page.check_fit()
        assert page.in_sight("header button") and page.boxes("header")[0]["height"] < screen[1] / 6


def test_the_board_zooms_and_pans_without_playing(visit, browser):
    page = visit(HumanGame("mission_planets", ["human", "random"], seed=0))
    before, (whole,) = page.game.view, page.boxes(".sheet")
    page.click("[title='Zoom in']")
    (zoomed,) = page.boxes(".sheet")
    ActionChains(browser).drag_and_drop_by_offset(page.find("#board .ring"), 0, 20).perform()
    assert zoomed["width"] == pytest.approx(1.6 * whole["width"], abs=1)
    assert page.boxes(".sheet")[0]["y"] > zoomed["y"] and page.game.view == before


@pytest.mark.skipif(IN_FIREFOX, reason="Only Chromium's driver can pinch.")
def test_two_fingers_zoom_the_board(visit, browser):
    page = visit(HumanGame("mission_planets", ["human", "random"], seed=0), PHONE)
    (whole,) = page.boxes(".sheet")
    for kind, apart in [("touchStart", 40), ("touchMove", 60), ("touchMove", 80), ("touchEnd", 0)]:
        fingers = [{"x": 195 + side * apart, "y": 250} for side in (-1, 1) if apart]
        browser.execute_cdp_cmd("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})
    page.until(lambda: page.boxes(".sheet")[0]["width"] > 1.9 * whole["width"])


def test_the_moves_of_others_are_shown_in_turn_and_can_be_skipped(visit, browser):
    page = visit(HumanGame("space_pirates", ["human", "random", "random"], seed=0))
    browser.execute_script("document.getElementById('pace').selectedOptions[0].value = 1e6")
    page.find("#choices button").click()
    page.settle(["watching"])
    page.shoot("watching")
    assert len(page.read("#story p")) < len(page.game.story)
    assert not page.find("#choices").is_displayed() and not page.read(".ring")
    page.click("#skip")
    assert len(page.read("#story p")) == len(page.game.story)


def test_names_stay_text(visit):
    odd = '<b>"it\'s" & {0}</b>'
    bot = type("Bot", (), {"name": odd, "act": lambda self, view: view.legal_actions()[0]})
    page = visit(HumanGame("space_pirates", ["human", bot()], 0, {"board": one_planet(odd)}))
    assert page.read("#choices button") == [odd]
    page.play(f"fly:{odd}")
    assert f"You flew to {odd}." in page.read("#story p")
    assert odd in page.read("#standings td")
    assert page.read("#story b, #answers b, #asking b") == page.errors() == []
