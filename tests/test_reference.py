"""The reference page lists the public API: no more, and no less."""

import ast
import re
from pathlib import Path

import gymnasium
import pytest
from helpers.commands import TINY_KEYS

import cardnight
from cardnight.agents import load_agent
from cardnight.envs import crazy_eights_v0, old_maid_v0
from cardnight.evaluation import Contest, across, exploitability
from cardnight.training import train

ROOT = Path(__file__).resolve().parent.parent
PACKAGES = "agents", "envs", "evaluation", "integrations", "table", "training"


def listed_under(heading):
    """Each row's first cell, and the names in its second."""
    page = (ROOT / "docs" / "reference.md").read_text("utf-8")
    section = page.partition(f"## {heading}\n")[2].partition("\n## ")[0]
    rows = re.findall(r"^\| `(.+?)` \|(.+?)\|", section, re.MULTILINE)
    return {subject: re.findall(r"`(\w+)`", names) for subject, names in rows}


def test_the_page_lists_every_module_that_has_an_all_and_just_those_names():
    """The sources are read and not imported, since two of them need optional libraries."""
    exported = {}
    for path in [
        *ROOT.glob("*.py"),
        *(p for each in PACKAGES for p in (ROOT / each).rglob("*.py")),
    ]:
        module = ".".join(["cardnight", *path.relative_to(ROOT).with_suffix("").parts])
        for line in ast.parse(path.read_text("utf-8")).body:
            if isinstance(line, ast.Assign) and ast.unparse(line.targets[0]) == "__all__":
                exported[module.removesuffix(".__init__")] = ast.literal_eval(line.value)
    assert listed_under("Modules") == exported


@pytest.fixture(scope="module")
def sweep(tmp_path_factory):
    return train(**TINY_KEYS, seeds=[0], steps=1, out=tmp_path_factory.mktemp("sweep"))


@pytest.mark.parametrize("game", [crazy_eights_v0, old_maid_v0])
def test_each_object_has_the_members_that_are_listed(game, sweep):
    contest = Contest(game.env(), games=1)
    tiny = crazy_eights_v0.env(**crazy_eights_v0.RULE_SETS["tiny"])
    objects = {
        "env()": game.env(),
        "parallel_env()": game.parallel_env(),
        "gymnasium.make(...).unwrapped": gymnasium.make(game.GAME.gymnasium_id).unwrapped,
        "gymnasium.make_vec(...)": gymnasium.make_vec(game.GAME.gymnasium_id),
        "batch(...)": game.batch(1),
        **{name: getattr(game, name) for name in ("GAME", "VIEW", "MENU")},
        "Agent": load_agent("random", game.env()),
        "Run": sweep.runs[0],
        "Sweep": sweep,
        "Contest": contest,
        "Evaluation": contest.versus("random", ["random"]),
        "Standings": contest.tournament(["random", "champion"]),
        "Crossing": across("random", game.env(), games=1),
        "Review": contest.review("champion"),
        "Exploitability": exploitability(tiny, "random"),
    }
    listed = listed_under("Objects")
    assert listed.keys() == objects.keys()
    assert [(each, n) for each in listed for n in listed[each] if n not in dir(objects[each])] == []


def test_the_manual_and_the_examples_import_only_what_is_public():
    public, files = listed_under("Modules"), [*ROOT.glob("examples/*.*"), *ROOT.glob("docs/*.md")]
    text = "\n".join(path.read_text("utf-8") for path in [ROOT / "README.md", *files])
    imports = re.findall(r"from (cardnight[\w.]*) import ([\w, ]+)", text)
    used = {(module, name) for module, names in imports for name in names.split(", ")}
    assert len(used) > 10
    assert {(module, name) for module, name in used if name not in public.get(module, ())} == set()


def test_the_citation_is_of_this_version():
    assert f"\nversion: {cardnight.__version__}\n" in (ROOT / "CITATION.cff").read_text("utf-8")
