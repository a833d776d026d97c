"""The examples as a user runs them, against the real libraries."""

import json
import runpy
import subprocess
import sys

import nbclient
import nbformat
import pytest
import test_docs
from helpers.deals import MOVES, CrazyEights
from helpers.examples import EXAMPLES, IN_FULL, PAR, assert_it_updates, in_full, run_example

from cardnight.envs import crazy_eights_v0
from cardnight.evaluation import Contest

pytestmark = pytest.mark.usefixtures("empty_folder")


@in_full
@pytest.mark.parametrize(
    ("name", "mark"),
    [
        ("pettingzoo_loop.py", 52),
        ("maskable_ppo.py", 57),
        ("single_file_ppo.py", 59),
        ("self_play_ppo.py", 59),
        ("tianshou_ppo.py", 56),
        ("torchrl_ppo.py", 53),
    ],
)
def test_in_full_it_reaches_its_mark(name, mark):
    assert run_example(name).value >= mark


def test_one_of_them_learns_in_a_short_run():
    assert run_example("single_file_ppo.py", "--steps", 100_000, "--games", 10_000).low > PAR


@pytest.mark.parametrize(("name", "steps"), [("tianshou_ppo.py", 1), ("torchrl_ppo.py", 2000)])
def test_it_makes_an_update(name, steps):
    assert_it_updates(name, steps)


def test_subprocesses_make_an_update_too():
    assert run_example("maskable_ppo.py --subprocesses", "--steps", 1, "--games", 2000).high < PAR


@in_full
def test_in_full_the_readmes_lines_beat_heuristic():
    test_docs.run_blocks(test_docs.ROOT / "README.md")
    contest = Contest(crazy_eights_v0.env(), games=100_000)
    assert contest.versus("sb3:model.zip", ["heuristic"]).results[0].win_rate.value >= 0.57


def test_the_tutorial_runs_and_shows_pictures_and_tables(tmp_path):
    """In full, a cell asserts that the agents have learned. Otherwise each makes one update."""
    notebook = nbformat.read(EXAMPLES / "tutorial.ipynb", as_version=4)
    shorter = {"600_000": "1", "0_000": "00", "low > 0.5": "low > 0"}
    for old, new in {} if IN_FULL else shorter.items():
        cells = [cell for cell in notebook.cells if old in cell.source]
        assert cells, old
        for cell in cells:
            cell.source = cell.source.replace(old, new)
    nbclient.execute(notebook, cwd=tmp_path, timeout=600)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    shown = [output["data"] for output in outputs if "data" in output]
    assert sum("image/png" in each for each in shown) == 3
    assert sum("<table" in each.get("text/html", "") for each in shown) == 2
    assert not any(" at 0x" in each["text/plain"] for each in shown)
    printed = "".join(output["text"] for output in outputs if output.get("name") == "stdout")
    assert printed.count("\rTraining 100%") >= 2
    assert len([*tmp_path.glob("runs/*/model.zip")]) == 2


def entered(agent, opponent, games):
    """Its result from `evaluate.py`, run in the examples' folder."""
    arguments = agent, "--vs", opponent, "--games", str(games), "--json"
    command = [sys.executable, EXAMPLES.parent / "evaluate.py", *arguments]
    return json.loads(subprocess.check_output(command, cwd=EXAMPLES))["results"][0]


def test_the_bot_can_be_entered_in_evaluate():
    assert entered("my_bot:Thrifty", "random", 10_000)["ci95"][0] > 0.5


def test_the_lookahead_finds_a_sure_win():
    """The jack skips the other player, and then the five goes out."""
    lookahead = runpy.run_path(EXAMPLES / "lookahead.py")["Lookahead"]
    deal = CrazyEights("5C JC", "9S TS", starter="4C", special="skip")
    assert MOVES[lookahead(deal.env, 0).act(deal.seen)] == "JC"
    assert entered("lookahead:Lookahead", "random", 4)["games"] == 4


@in_full
def test_in_full_the_lookahead_beats_heuristic():
    assert entered("lookahead:Lookahead", "heuristic", 360)["ci95"][0] > 0.5
