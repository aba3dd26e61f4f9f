"""A headless Chromium for the tests of pages. PLANETS_SCREENSHOTS names a folder for pictures."""

import os
import shutil
from pathlib import Path

import pytest

PHONE, LAPTOP = (390, 780), (1280, 720)

_FLAGS = (
    "--headless=new",
    "--window-size=1500,900",
    "--disable-dev-shm-usage",
    "--disable-background-networking",
    "--disable-component-update",
    "--no-proxy-server",
    # No name resolves, so the browser reaches only files and the test's own server.
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
)

_SMALLEST_TEXT = """
const walk = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT), sizes = [];
while (walk.nextNode()) {
  const holder = walk.currentNode.parentElement;
  if (!walk.currentNode.data.trim() || holder.closest("defs")) continue;
  if (!holder.checkVisibility()) continue;
  sizes.push(parseFloat(getComputedStyle(holder).fontSize) * (holder.getScreenCTM?.().a ?? 1));
}
return Math.min(...sizes);
"""


def open_browser():
    """A Selenium driver. Both programs come from PATH, so nothing is downloaded."""
    from selenium import webdriver

    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    chromedriver = shutil.which("chromedriver")
    if not (chromium and chromedriver):
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop("Chromium and chromedriver are not on PATH. `make browser` installs them.")
    options = webdriver.ChromeOptions()
    options.binary_location = chromium
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    for flag in _FLAGS:
        options.add_argument(flag)
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    return webdriver.Chrome(options, webdriver.ChromeService(chromedriver))


@pytest.fixture(scope="session")
def browser():
    with open_browser() as driver:
        yield driver


class Tab:
    """An address, opened on a screen of some size."""

    def __init__(self, browser, address, screen=LAPTOP):
        self.browser = browser
        self.resize(screen)
        browser.get("about:blank")
        browser.get_log("browser")
        browser.get(address)

    def resize(self, screen):
        (width, height), command = screen, self.browser.execute_cdp_cmd
        metrics = {"width": width, "height": height, "deviceScaleFactor": 1}
        command("Emulation.setDeviceMetricsOverride", {**metrics, "mobile": screen == PHONE})
        command("Emulation.setTouchEmulationEnabled", {"enabled": screen == PHONE})

    def find(self, selector):
        return self.browser.find_element("css selector", selector)

    def read(self, selector, value="each.textContent"):
        script = f"return [...document.querySelectorAll(arguments[0])].map((each) => {value})"
        return self.browser.execute_script(script, selector)

    def boxes(self, selector):
        """Those of the elements that are shown."""
        found = self.read(selector, "each.getBoundingClientRect().toJSON()")
        return [box for box in found if box["width"]]

    def until(self, condition):
        from selenium.webdriver.support.wait import WebDriverWait

        WebDriverWait(self.browser, 60, poll_frequency=0.02).until(lambda _: condition())

    def check_fit(self, screen):
        """Nothing sticks out or is too small to read, and on a phone fingers can hit all."""
        assert self.read("html", "each.scrollWidth") == [screen[0]]
        assert self.browser.execute_script(_SMALLEST_TEXT) >= 11
        targets = self.boxes("button, select, input, .ring")
        least = min(min(box["width"], box["height"]) for box in targets)
        assert least >= (44 if screen == PHONE else 16)

    def shoot(self, name):
        if folder := os.environ.get("PLANETS_SCREENSHOTS"):
            self.browser.save_screenshot(str(Path(folder) / f"{name}.png"))
