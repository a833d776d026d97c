"""The manual's Python blocks run, and its links lead somewhere."""

import re
import sys
import types
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from helpers.commands import TINY_KEYS
from sb3_contrib import MaskablePPO

from cardnight import training

ROOT = Path(__file__).resolve().parent.parent
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]

FENCED = re.compile(
    r"^(?P<indent> *)(?P<fence>`{3,})(?P<language>\w*)[^\n]*\n(?P<code>.*?)^ *(?P=fence) *$",
    re.MULTILINE | re.DOTALL,
)
LINK = re.compile(r"\]\(([^)\s]+)[^)]*\)|^\[[^\]]+\]: +(\S+)|(?:src|href)=\"([^\"]+)\"", re.M)

WITHOUT_PYTHON = {
    *("CHANGELOG", "architecture", "benchmarks", "class", "formats", "installing"),
    *("playing", "reference", "results"),
}


def each_of(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


def python_blocks(page):
    """Each comes after as many empty lines as stand above it, so a traceback gives its line."""
    text = page.read_text("utf-8")
    return [
        "\n" * text.count("\n", 0, block.start("code"))
        + re.sub(f"(?m)^{block['indent']}", "", block["code"])
        for block in FENCED.finditer(text)
        if block["language"] in ("python", "py")
    ]


def run_blocks(page):
    """In order, and sharing names."""
    script, blocks = types.ModuleType("__main__"), python_blocks(page)
    assert blocks, f"{page.name} has no Python block: list it in WITHOUT_PYTHON"
    for block in blocks:
        exec(compile(block, str(page), "exec"), vars(script))


def prose(page):
    return FENCED.sub("", page.read_text("utf-8"))


def anchors(page):
    """The anchors that GitHub gives to the headings."""
    headings = re.findall(r"^#+ +(.+?) *$", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def broken_links(page):
    broken = []
    for groups in LINK.findall(re.sub(r"`[^`\n]*`", "", prose(page))):
        link = urlsplit("".join(groups))
        if link.scheme:
            continue
        target = page.parent / unquote(link.path) if link.path else page
        names_heading = link.fragment and target.suffix == ".md"
        if not target.exists() or (names_heading and link.fragment not in anchors(target)):
            broken.append(link.geturl())
    return broken


def briefly(train=training.train, **keys):
    """A run of one small update, or of a second one if it is resumed."""
    small = {"steps": 512} if "resume" in keys else TINY_KEYS | {"rollout": 4, "steps": 1}
    return train(**keys | small | {"minutes": None, "workers": 1 if "seeds" in keys else None})


@each_of([page for page in PAGES if page.stem not in WITHOUT_PYTHON])
def test_python_blocks_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    # One update stands for a whole training. `make examples` runs the README's in full.
    learn = MaskablePPO.learn
    monkeypatch.setattr(MaskablePPO, "learn", lambda model, _, *a, **k: learn(model, 1, *a, **k))
    monkeypatch.setattr(training, "train", briefly)
    try:
        run_blocks(page)
    finally:  # Two pages may each write and import a module of the same name.
        for name in {path.stem for path in tmp_path.glob("*.py")}:
            sys.modules.pop(name, None)


def test_no_python_block_goes_unrun():
    assert {page.stem for page in PAGES if not python_blocks(page)} == WITHOUT_PYTHON


@each_of(PAGES)
def test_links_resolve(page):
    assert broken_links(page) == []


def test_a_failing_block_is_noticed_at_its_line(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("```python\nn = 0\n```\n```sh\nmake\n```\n- a\n  ```python\n  1 / n\n  ```\n")
    with pytest.raises(ZeroDivisionError) as raised:
        run_blocks(page)
    assert raised.tb.tb_next.tb_next.tb_lineno == 9


def test_a_missing_file_or_heading_is_noticed(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("# The `env`\n[a](#the-env) [b](page.md#no) ![c](no.png) [d](https://a.test)")
    assert broken_links(page) == ["page.md#no", "no.png"]
