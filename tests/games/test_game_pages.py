"""Each game's page agrees with the code."""

import re

import pytest
from game_pages import DOCS, MARKED, PAGES, TABLES, regenerated


@pytest.mark.parametrize("page", PAGES)
def test_the_generated_tables_have_not_drifted(page):
    text = (DOCS / page).read_text(encoding="utf-8")
    assert {found[2] for found in MARKED.finditer(text)} >= TABLES.keys()
    assert text == regenerated(page), "Run: python tools/game_pages.py"


def test_the_pages_have_the_same_headings():
    first, second = (re.findall(r"^## .*", regenerated(page), re.MULTILINE) for page in PAGES)
    assert first == [heading for heading in second if heading != "## Version 1"]
