"""A headless browser for the tests of pages.

It is Chromium, or Firefox under PLANETS_BROWSER=firefox. PLANETS_SCREENSHOTS names a folder for
pictures.
"""

import os
import shutil
from pathlib import Path

import pytest

PHONE, SIDEWAYS, LAPTOP = SCREENS = (390, 720), (740, 360), (1366, 650)
IN_FIREFOX = os.environ.get("PLANETS_BROWSER") == "firefox"

_FIREFOX_PREFERENCES = {
    "browser.download.folderList": 2,
    "browser.download.alwaysOpenPanel": False,
    "network.proxy.type": 0,
    "network.dns.disabled": True,
    "network.trr.mode": 5,
}
_CHROMIUM_FLAGS = (
    "--headless=new",
    "--window-size=1500,900",
    "--disable-dev-shm-usage",
    "--disable-background-networking",
    "--disable-component-update",
    "--no-proxy-server",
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


# Whether a finger would meet an element at its top and bottom, and none of its content is cut off.
_IN_SIGHT = """((box) => each.scrollHeight <= each.clientHeight + 1 && [box.top + 3, box.bottom - 3]
  .every((y) => each.contains(document.elementFromPoint(box.left + box.width / 2, y)))
  && box.left >= 0 && box.right <= innerWidth)(each.getBoundingClientRect())"""


def _programs(names, advice):
    """They come from PATH, so Selenium downloads nothing."""
    paths = [shutil.which(name) for name in names]
    if not all(paths):
        stop = pytest.fail if os.environ.get("CI") or IN_FIREFOX else pytest.skip
        stop(f"{' and '.join(names)} are not both on PATH. {advice}")
    return paths


def _open_chromium(downloads):
    from selenium import webdriver

    name = "chromium-browser" if shutil.which("chromium-browser") else "chromium"
    options = webdriver.ChromeOptions()
    options.binary_location, driver = _programs([name, "chromedriver"], "Run `make browser`.")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    options.add_experimental_option("prefs", {"download.default_directory": str(downloads)})
    for flag in _CHROMIUM_FLAGS:
        options.add_argument(flag)
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    return webdriver.Chrome(options, webdriver.ChromeService(driver))


def _open_firefox(downloads):
    from selenium import webdriver

    options = webdriver.FirefoxOptions()
    options.binary_location, driver = _programs(
        ["firefox", "geckodriver"], "Run `make test-firefox`."
    )
    options.add_argument("--headless")
    options.enable_bidi = True
    for name, value in (_FIREFOX_PREFERENCES | {"browser.download.dir": str(downloads)}).items():
        options.set_preference(name, value)
    browser = webdriver.Firefox(options, webdriver.FirefoxService(driver))
    browser.errors = []
    browser.script.add_javascript_error_handler(browser.errors.append)
    return browser


@pytest.fixture(scope="session")
def browser(tmp_path_factory):
    """It resolves no name, so it reaches only files and the test's own server."""
    downloads = tmp_path_factory.mktemp("downloads")
    with (_open_firefox if IN_FIREFOX else _open_chromium)(downloads) as driver:
        driver.downloads = downloads
        yield driver


class Tab:
    """An address, opened on a screen of some size."""

    def __init__(self, browser, address, screen=LAPTOP):
        self.browser = browser
        browser.get("about:blank")
        self.resize(screen)
        self.errors()
        browser.get(address)

    def resize(self, screen):
        self.screen, browser = screen, self.browser
        size = {"width": screen[0], "height": screen[1]}
        if IN_FIREFOX:
            browser.browsing_context.set_viewport(browser.current_window_handle, viewport=size)
        else:
            metrics = {**size, "deviceScaleFactor": 1, "mobile": screen != LAPTOP}
            browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
            touch = {"enabled": screen != LAPTOP}
            browser.execute_cdp_cmd("Emulation.setTouchEmulationEnabled", touch)
        # The page adapts its text when it next draws.
        browser.execute_async_script(
            "requestAnimationFrame(() => requestAnimationFrame(arguments[0]))"
        )

    def errors(self):
        """Those that the browser has reported since the last call."""
        if not IN_FIREFOX:
            return self.browser.get_log("browser")
        found = [*self.browser.errors]
        self.browser.errors.clear()
        return found

    def find(self, selector):
        return self.browser.find_element("css selector", selector)

    def read(self, selector, value="each.textContent"):
        script = f"return [...document.querySelectorAll(arguments[0])].map((each) => {value})"
        return self.browser.execute_script(script, selector)

    def boxes(self, selector):
        """Those of the elements that are shown."""
        found = self.read(selector, "each.getBoundingClientRect().toJSON()")
        return [box for box in found if box["width"]]

    def in_sight(self, selector):
        """Whether there are such elements, and each shows whole without any scrolling."""
        return set(self.read(selector, _IN_SIGHT)) == {True}

    def until(self, condition):
        from selenium.webdriver.support.wait import WebDriverWait

        WebDriverWait(self.browser, 60, poll_frequency=0.02).until(lambda _: condition())

    def check_fit(self):
        """Nothing sticks out or is too small to read, and on a phone fingers can hit all."""
        assert self.read("html", "[each.scrollWidth, each.scrollHeight]") == [list(self.screen)]
        assert self.browser.execute_script(_SMALLEST_TEXT) >= 11
        rings = ", .ring" if self.screen != SIDEWAYS else ""  # A low board has to be zoomed.
        targets = self.boxes(f"button, select, input{rings}")
        least = min(min(box["width"], box["height"]) for box in targets)
        assert round(least) >= (16 if self.screen == LAPTOP else 44)

    def shoot(self, name):
        if folder := os.environ.get("PLANETS_SCREENSHOTS"):
            self.browser.save_screenshot(str(Path(folder) / f"{name}-{self.screen[0]}.png"))
