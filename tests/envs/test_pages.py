"""The tables in the games' pages are the code's own."""

import re
from dataclasses import fields
from pathlib import Path

import pytest

from cardnight.envs import GAMES
from cardnight.envs.batch import Batch
from cardnight.envs.crazy_eights.options import SEVEN_RULES

DOCS = Path(__file__).resolve().parents[2] / "docs"

each_game = pytest.mark.parametrize("game", GAMES.values(), ids=GAMES)


def section(page, heading):
    text = (DOCS / f"{page}.md").read_text("utf-8")
    return re.search(rf"^#+ {heading}\n(.*?)(?=^#|\Z)", text, re.MULTILINE | re.DOTALL)[1]


def table_in(page, heading):
    return "\n".join(line for line in section(page, heading).splitlines() if line.startswith("|"))


def options_table(game):
    lines = ["| option | default | values | meaning |", "|---|---|---|---|"]
    for field in sorted(fields(game.options), key=lambda field: field.name == "max_steps"):
        spec = field.metadata["spec"]
        if spec.optional:
            assert f"`{field.name}" in (DOCS / "house-rules.md").read_text("utf-8")
            continue
        values = {
            bool: "`True` or `False`",
            int: f"{spec.low:,} to {spec.high:,}",
            str: " or ".join(f'`"{choice}"`' for choice in spec.choices),
            set: "`True`, `False` or names",
        }[spec.kind]
        default = "False" if field.default == () else repr(field.default).replace("'", '"')
        lines.append(f"| `{field.name}` | `{default}` | {values} | {spec.help} |")
    return "\n".join(lines)


@each_game
def test_the_observation_table(game):
    assert table_in(game.name, "Observation") == game.view.markdown()


@each_game
def test_the_menus_sizes_and_the_features_that_the_page_explains(game):
    menu, text = game.menu, " ".join(section(game.name, "Menu").split())
    sizes = f"{menu.size:,} values: the situation's {menu.situation.size} features, and then"
    assert f"{sizes} {menu.move.size} for each of the {menu.length} actions" in text
    assert all(name in menu.markdown() for name in re.findall(r"`\w+`", text))


@each_game
def test_the_options_table(game):
    assert table_in(game.name, "Options") == options_table(game)


@each_game
def test_the_events_table(game):
    kinds = enumerate(game.events.items(), 1)
    rows = [f"| {number} | `{kind}` | {sentence} |" for number, (kind, sentence) in kinds]
    assert table_in(game.name, "Events").splitlines()[2:] == rows


def test_the_special_rules_table():
    listed = re.findall(r"^\| `(\w+)`", table_in("crazy-eights", "Special rules"), re.MULTILINE)
    assert listed == list(SEVEN_RULES)


@each_game
def test_the_keys_of_describe(game):
    rows = table_in("environments", "Looking at the whole table").splitlines()
    mine = "".join(row for row in rows if row.startswith(("| both", f"| {game.title}")))
    assert set(re.findall(r"`(\w+)`", mine)) == set(Batch(game, 1).describe(0))
