"""The replay page in a browser."""

from dataclasses import replace

import pytest
from replay_tools import Opinionated

from planets_agents import replay
from planets_agents.replay.scenes import scenes

Keys = pytest.importorskip("selenium.webdriver").Keys
WebDriverWait = pytest.importorskip("selenium.webdriver.support.wait").WebDriverWait

NAME = "</script><img src=x onerror=alert(1)>"


def test_the_page_steps_through_a_game_from_any_seat(browser, tmp_path):
    played = replay.play_game("mission_planets", [Opinionated, "greedy"], max_rounds=3)
    record = replace(played, agents=("mine", NAME))
    every = scenes(record)
    start = next(s for s in every if s.game.to_act == 0 and s.game.turns and s.coming.chosen)
    replay.write_page(record, tmp_path / "game.html")
    browser.get_log("browser")
    browser.get(f"{(tmp_path / 'game.html').as_uri()}#{start.moves}")

    def find(selector):
        return browser.find_element("css selector", selector)

    def texts(selector):
        script = "return [...document.querySelectorAll(arguments[0])].map(n => n.textContent)"
        return browser.execute_script(script, selector)

    def shown():
        return int(find("#position").text.split()[1])

    WebDriverWait(browser, 60).until(lambda _: texts("#story .now"))
    assert shown() == start.moves
    shares = record.notes["preferences"]["decisions"][start.coming.decision]
    assert texts("#options .name") == sorted(shares, key=shares.get, reverse=True)
    assert texts("#options .played .share") == [f"{shares[start.coming.name]:.1%}"]

    assert texts("#viewer option")[2] == f"player_1 ({NAME})"
    find("#viewer option:nth-child(3)").click()
    assert "as player_1 sees it" in texts("#picture text")
    assert texts("#options li") == []

    next_turn = next(scene for scene in every if scene.game.turns > start.game.turns)
    find("h1").click()
    for key, move in [
        (Keys.DOWN, next_turn.moves),
        (Keys.RIGHT, next_turn.moves + 1),
        (Keys.UP, next_turn.moves),
        (Keys.LEFT, next_turn.moves - 1),
        (Keys.HOME, 0),
        (Keys.END, len(every) - 1),
    ]:
        find("body").send_keys(key)
        assert shown() == move
    scores = every[-1].game.view(1).scores
    assert texts("#chart [id^=score]") == [f"player_{n}: {score}" for n, score in enumerate(scores)]

    for middle in ("#chart", "#slider"):
        find(middle).click()
        assert len(every) / 3 < shown() < 2 * len(every) / 3
        find("body").send_keys(Keys.HOME)
    find("#play").click()
    WebDriverWait(browser, 60).until(lambda _: shown() > 0)
    find("#story li:nth-child(2)").click()
    assert (shown(), find("#play").text) == (1, "Play")
    assert texts("img") == browser.get_log("browser") == []
