"""The tables in the manual that come from the code. Run this file to write them anew."""

import json
import re
from pathlib import Path

import planets_env as pe
from planets_env.core.definition.layout import Layout
from planets_env.utils.files import write_atomically

DOCS = Path(__file__).parents[1] / "docs"
PAGES = {"space-pirates.md": "space_pirates_advanced", "mission-planets.md": "mission_planets"}
MARKED = re.compile(r"(<!-- generated: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)


def markdown(columns, rows):
    lines = [columns, ["---"] * len(columns), *rows]
    return "".join(f"| {' | '.join(map(str, cells))} |\n" for cells in lines)


def span(first, last):
    return str(first) if first == last else f"{first} to {last}"


def options(ruleset):
    rows = []
    for name, field in ruleset.spec.options.model_fields.items():
        bounds = [
            getattr(m, end) for m in field.metadata for end in ("ge", "le") if hasattr(m, end)
        ]
        values = span(*(f"{bound:,}" for bound in bounds)) if bounds else ""
        default = json.dumps(field.default) if isinstance(field.default, str) else field.default
        rows.append([f"`{name}`", f"`{default}`", values, field.description])
    return markdown(["Option", "Default", "Range", "Meaning"], rows)


def position_keys(ruleset):
    fields = ruleset.spec.position.model_fields
    return markdown(["Key", "Meaning"], ([f"`{n}`", f.description] for n, f in fields.items()))


def actions(ruleset):
    by_kind = {}
    for action, name in enumerate(ruleset.action_names):
        by_kind.setdefault(name.partition(":")[0], []).append(action)
    rows = []
    for kind, ids in by_kind.items():
        names = [f"`{ruleset.action_names[a]}`" for a in ids if "#" not in ruleset.action_names[a]]
        shown = ", ".join(names if len(names) < 4 else [*names[:2], "...", names[-1]])
        rows.append([f"`{kind}`", span(ids[0], ids[-1]), len(names), shown])
    columns = ["Kind", "Ids", "In use by default", "Names"]
    return f"There are {ruleset.action_count} action ids.\n\n{markdown(columns, rows)}"


def features(layout, start=0):
    rows = []
    for name, field in layout.fields.items():
        cells, shape = layout.slices[name], " x ".join(map(str, field.shape)) or "1"
        cells = span(start + cells.start, start + cells.stop - 1)
        rows.append([f"`{name}`", cells, shape, field.high, field.doc])
    return markdown(["Feature", "Indices", "Shape", "Max", "Meaning"], rows)


def observation(ruleset):
    engine, size = ruleset.engine, ruleset.observation.size
    return (
        f"An observation has {size} values.\n\n{features(ruleset.observation)}\n"
        f"`observe_graph=True` appends:\n\n{features(Layout(engine.graph), size)}\n"
        "[`observe_previews=True`](previews.md) appends, after any graph, for the seat to act "
        f"(indices without the graph):\n\n{features(Layout(engine.previews), size)}\n"
        "For a critic, `game.full_state(seat)` and the environments' `state()` append the secrets "
        f"(indices without those two):\n\n{features(Layout(engine.secrets), size)}"
    )


def events(ruleset):
    def named(details):
        return ", ".join(f"`{detail.name}`" for detail in details if detail)

    forms = ruleset.spec.event_forms(ruleset.worlds[0])
    rows = ([f"`{k.label}`", named(f.details), named([f.secret])] for k, f in forms.items())
    return markdown(["Event", "Everybody sees", "Only its witnesses see"], rows)


def version_1(old):
    """The rows of the other tables that version 1 adds or changes."""
    new = pe.ruleset(f"{old.name}-v1")

    def changed(table):
        before, (heading, rule, *rows) = (
            table(old),
            re.findall(r"^\|.*\n", table(new), re.MULTILINE),
        )
        return "".join([heading, rule, *(row for row in rows if row not in before)])

    to_one = [a for a, name in enumerate(new.action_names) if name.startswith("propose:")]
    counter, cancel = map(new.action_names.index, ("counter", "cancel"))
    return (
        f"There are {new.action_count} action ids: version 0's, then `counter` ({counter}), "
        f"`cancel` ({cancel}) and `propose:+k` ({span(to_one[0], to_one[-1])}). "
        f"An observation has {new.observation.size} values. These rows are new or differ:\n\n"
        + "\n".join(map(changed, (options, lambda each: features(each.observation), events)))
    )


TABLES = {table.__name__: table for table in (options, position_keys, actions, observation, events)}


def regenerated(page):
    """A page's text with every marked table as the code now gives it."""
    ruleset, text = pe.ruleset(PAGES[page]), (DOCS / page).read_text(encoding="utf-8")
    tables = TABLES | {"version_1": version_1}
    return MARKED.sub(lambda found: f"{found[1]}\n{tables[found[2]](ruleset)}\n{found[3]}", text)


if __name__ == "__main__":
    for name in PAGES:
        write_atomically(DOCS / name, regenerated(name))
