"""The examples as a user runs them, against the real libraries."""

import json
import subprocess
import sys

import pytest
from example_runs import EXAMPLES, run_example


@pytest.mark.parametrize(
    "command",
    [
        "pettingzoo_loop.py",
        "maskable_ppo.py",
        "maskable_ppo.py --subprocesses",
        "tianshou_ppo.py",
        "torchrl_ppo.py",
    ],
)
def test_it_ends_above_par(command, tmp_path):
    assert run_example(*command.split(), cwd=tmp_path).is_above_par


@pytest.mark.parametrize("name", ["pettingzoo_loop.py", "tianshou_ppo.py", "torchrl_ppo.py"])
def test_it_starts_at_par(name, tmp_path):
    assert run_example(name, "--steps", "1", cwd=tmp_path).is_near_par


def test_the_bot_can_be_entered_in_evaluate():
    arguments = "my_bot:Thrifty", "--vs", "random", "--games", "10000", "--json"
    command = [sys.executable, EXAMPLES.parent / "evaluate.py", *arguments]
    result = json.loads(subprocess.check_output(command, cwd=EXAMPLES))["results"][0]
    assert result["ci95"][0] > result["par"]
