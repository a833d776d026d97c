"""The examples as a user runs them, against the real libraries."""

import json
import subprocess
import sys

import nbclient
import nbformat
import pytest
import test_docs
from helpers.examples import EXAMPLES, IN_FULL, PAR, assert_it_learns, run_example

from cardnight.envs import crazy_eights_v0
from cardnight.evaluation import Contest


@pytest.mark.parametrize(
    ("command", "short_steps", "full_mark"),
    [
        ("pettingzoo_loop.py", 400_000, 52),
        ("maskable_ppo.py", 300_000, 57),
        ("single_file_ppo.py", 200_000, 59),
        ("tianshou_ppo.py", 40_000, 56),
        ("torchrl_ppo.py", 20_000, 53),
    ],
)
def test_it_learns(command, short_steps, full_mark, tmp_path):
    assert_it_learns(command, short_steps, full_mark, tmp_path)


@pytest.mark.parametrize(
    "command", ["maskable_ppo.py --subprocesses", "tianshou_ppo.py", "torchrl_ppo.py"]
)
def test_it_starts_below_par(command, tmp_path):
    assert run_example(*command.split(), "--steps", 1, "--games", 4000, cwd=tmp_path).high < PAR


@pytest.mark.skipif(not IN_FULL, reason="`make test` runs one update of it")
def test_the_readmes_lines_beat_heuristic(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    test_docs.run_blocks(test_docs.ROOT / "README.md")
    contest = Contest(crazy_eights_v0.env(), games=100_000)
    assert contest.versus("sb3:model.zip", ["heuristic"]).results[0].win_rate.value >= 0.57


def test_the_tutorial_runs_and_shows_pictures_and_tables(tmp_path):
    """Its last cell asserts that the agent has learned."""
    notebook = nbformat.read(EXAMPLES / "tutorial.ipynb", as_version=4)
    nbclient.execute(notebook, cwd=tmp_path, timeout=600)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    shown = [output["data"] for output in outputs if "data" in output]
    assert sum("image/png" in each for each in shown) == 3
    assert sum("<table" in each.get("text/html", "") for each in shown) == 2
    assert not any(" at 0x" in each["text/plain"] for each in shown)
    assert (tmp_path / "tutorial.zip").exists()


def test_the_bot_can_be_entered_in_evaluate():
    arguments = "my_bot:Thrifty", "--vs", "random", "--games", "10000", "--json"
    command = [sys.executable, EXAMPLES.parent / "evaluate.py", *arguments]
    result = json.loads(subprocess.check_output(command, cwd=EXAMPLES))["results"][0]
    assert result["ci95"][0] > result["par"]


def test_the_lookahead_beats_heuristic():
    arguments = "lookahead:Lookahead", "--vs", "heuristic", "--games", "360", "--json"
    command = [sys.executable, EXAMPLES.parent / "evaluate.py", *arguments]
    result = json.loads(subprocess.check_output(command, cwd=EXAMPLES))["results"][0]
    assert result["ci95"][0] > result["par"]
