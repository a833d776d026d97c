"""The commands of the pages on a study and a class run, on a small scale."""

import csv
import glob
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from helpers.commands import TINY, succeed
from test_docs import FENCED, ROOT

SMALL = {"train.py": (*TINY[:-2], "--steps", 512), "evaluate.py": ("--games", 8)}


@pytest.fixture(autouse=True)
def checkout(empty_folder, monkeypatch):
    monkeypatch.setattr(sys, "path", sys.path[:])
    for folder in "configs", "examples":
        shutil.copytree(ROOT / folder, folder)


def run_commands(page):
    blocks = FENCED.finditer((ROOT / "docs" / page).read_text("utf-8"))
    for line in "".join(each["code"] for each in blocks if each["language"] == "sh").splitlines():
        program, *words = shlex.split(line, comments=True)
        if program == "python":
            words = [path for word in words for path in (glob.glob(word) or [word])]  # noqa: PTH207
            succeed(words[0].removesuffix(".py"), *words[1:], *SMALL[words[0]])
        else:
            subprocess.run([program, *words], check=True)


def rows_in(path):
    with Path(path).open(encoding="utf-8-sig") as file:
        return [*csv.DictReader(file)]


def test_the_study():
    run_commands("study.md")
    rows = rows_in("study.csv")
    assert [row["seeds"] for row in rows] == [*"33331"] * 5
    assert [row["trained"] for row in rows[:5]] == ["True", "False", "False", "True", "True"]
    assert "Heat map" in Path("study.html").read_text("utf-8")


def test_the_class():
    run_commands("class.md")
    rows, page = rows_in("grades.csv"), (ROOT / "docs/class.md").read_text("utf-8")
    assert {row["agent"]: row["forfeits"] for row in rows} == dict.fromkeys(
        ["ann", "bob", "heuristic"], "0"
    )
    unexplained = {name for name in rows[0] if f"`{name}`" not in page}
    assert unexplained == {"rank", "agent", "par", "trained", "rules", "seed"}
