"""The built manual, opened from disk in a real browser."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from browsing import LAPTOP, PHONE, Tab

ROOT = Path(__file__).parents[1]

# A table must end within the screen, or be inside a box that does and that scrolls.
CUT_OFF = """(() => {
  const box = each.closest(".md-typeset__scrollwrap");
  const scrolls = box && getComputedStyle(box).overflowX === "auto";
  return (scrolls ? box : each).getBoundingClientRect().right > document.body.clientWidth + 1;
})()"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """The reference is cut to one module, since it takes most of a build's time."""
    folder = tmp_path_factory.mktemp("manual")
    shutil.copytree(ROOT / "docs", folder / "docs")
    shutil.copy(ROOT / "mkdocs.yml", folder)
    (folder / "docs/api.md").write_text("# API\n\n::: planets_env.envs.wrappers\n")
    (folder / "planets_env").symlink_to(ROOT / "planets_env")
    subprocess.run([sys.executable, "-m", "zensical", "build", "--strict"], cwd=folder, check=True)
    return folder / "site"


def test_no_page_loads_from_the_network(site):
    remote = re.compile(r'<(?:script|link|img)\b[^>]*"(?:https?:)?//[^>]*>')
    pages = [page.read_text(encoding="utf-8") for page in site.glob("*.html")]
    assert len(pages) > 20
    assert [tag for page in pages for tag in remote.findall(page)] == []


def test_the_widest_tables_can_be_read(browser, site):
    tab = Tab(browser, (site / "results.html").as_uri())
    tab.until(lambda: tab.boxes(".md-typeset__scrollwrap"))
    for screen in PHONE, LAPTOP:
        tab.resize(screen)
        assert tab.read("html", "each.scrollWidth")[0] <= screen[0]
        assert set(tab.read("article table", CUT_OFF)) == {False}
    assert set(tab.read(".md-typeset__scrollwrap", "each.scrollWidth - each.clientWidth")) == {0}


def test_a_table_that_scrolls_on_a_phone_keeps_its_row_names(browser, site):
    tab = Tab(browser, (site / "results.html").as_uri(), PHONE)
    tab.until(lambda: tab.boxes(".md-typeset__scrollwrap"))
    assert max(tab.read(".md-typeset__scrollwrap", "(each.scrollLeft = 999, each.scrollLeft)")) > 50
    assert min(box["left"] for box in tab.boxes("article td:first-child")) > 0


def test_search_finds_a_word(browser, site):
    tab = Tab(browser, (site / "index.html").as_uri(), PHONE)
    tab.find(".md-header [for=__search]").click()
    tab.until(lambda: browser.execute_script("return !!document.activeElement.shadowRoot"))
    dialog = browser.execute_script("return document.activeElement.shadowRoot")
    dialog.find_element("css selector", "input").send_keys("Agresti")
    tab.until(lambda: dialog.find_elements("css selector", "a[href*='benchmarking.html']"))
    tab.shoot("manual-search")
    assert browser.get_log("browser") == []
