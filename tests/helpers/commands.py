"""Running the commands inside the test process, which spares each test the imports."""

import io
import json
import sys
from contextlib import redirect_stderr, redirect_stdout
from importlib import import_module
from typing import NamedTuple
from unittest.mock import patch

# Small enough for an update to take a few hundredths of a second.
TINY = ("--tables", 64, "--rollout", 8, "--batch-size", 256, "--games", 64, "--units", 16)
TINY_KEYS = {"tables": 64, "rollout": 8, "batch_size": 256, "games": 64, "quiet": True}


class Finished(NamedTuple):
    code: int
    out: str
    err: str


def run(command, *words):
    out, err, code = io.StringIO(), io.StringIO(), 0
    argv = [f"{command}.py", *map(str, words)]
    with patch.object(sys, "argv", argv), redirect_stdout(out), redirect_stderr(err):
        try:
            import_module(f"cardnight.{command}").main()
        except SystemExit as stop:
            code = stop.code
            if isinstance(code, str):
                print(code, file=err)
                code = 1
    return Finished(code, out.getvalue(), err.getvalue())


def succeed(command, *words):
    finished = run(command, *words)
    assert finished.code == 0, finished.err
    return finished.out


def refusal(command, *words):
    finished = run(command, *words)
    assert finished.code != 0
    assert "error: " in finished.err
    return finished.err


def scores(*words):
    return json.loads(succeed("evaluate", *words, "--json"))


def before_each_update(monkeypatch, happen):
    """Call `happen(model)` between a run's rollout and its learning from it."""
    from cardnight.training.ppo import LeanPPO

    learn = LeanPPO.train
    monkeypatch.setattr(LeanPPO, "train", lambda model: (happen(model), learn(model)))
