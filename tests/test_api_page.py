"""docs/api.md lists every public name, and the guide quotes the example as it is."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[1]
PACKAGES = ["planets_env", "agents/planets_agents", "training/planets_training"]


def public_modules():
    """Those with an `__all__`, outside the games' folders and whatever has an underscore."""
    for package in map(ROOT.joinpath, PACKAGES):
        for path in package.rglob("*.py"):
            name = ".".join(path.relative_to(package.parent).with_suffix("").parts)
            name = name.removesuffix(".__init__")
            declares = re.search(r"^__all__ = ", path.read_text(encoding="utf-8"), re.MULTILINE)
            if declares and not re.search(r"\._|\.games\.", name):
                yield name


def test_the_reference_shows_each_public_module_whole():
    page = (ROOT / "docs/api.md").read_text(encoding="utf-8")
    modules = set(public_modules())
    assert {"planets_env.kit", "planets_agents.bots"} <= modules
    assert modules - set(re.findall(r"^::: (\S+)$", page, re.MULTILINE)) == set()
    assert "members" not in page, "a list of members would hide the others"
    assert "show_if_no_docstring: true" in (ROOT / "mkdocs.yml").read_text(encoding="utf-8")


def test_the_guide_quotes_the_example():
    guide = (ROOT / "docs/adding-a-game.md").read_text(encoding="utf-8")
    example = (ROOT / "examples/kuhn_poker/kuhn_poker.py").read_text(encoding="utf-8")
    quotes = re.findall(r"^```py\n(.*?)^```", guide, re.DOTALL | re.MULTILINE)
    assert quotes
    assert [quote for quote in quotes if quote not in example] == []
