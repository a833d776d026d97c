"""Running an example, and reading the result that it ends with."""

import io
import os
import re
import runpy
import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import pytest

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
IN_FULL = "CARDNIGHT_FULL_EXAMPLES" in os.environ
in_full = pytest.mark.skipif(not IN_FULL, reason="only `make examples` trains in full")
PAR = 50
RESULT = re.compile(r"Won (\S+)% \((\S+)% to (\S+)%\) of [\d,]+ games against heuristic")


class WinRate(NamedTuple):
    value: float
    low: float
    high: float


def win_rate_in(printed):
    found = RESULT.search(printed)
    assert found, printed
    return WinRate(*map(float, found.groups()))


def run_example(command, *arguments):
    """In this process, to save the imports."""
    name, *flags = command.split()
    argv, printed = [name, *flags, *map(str, arguments)], io.StringIO()
    with patch.object(sys, "argv", argv), redirect_stdout(printed):
        runpy.run_path(str(EXAMPLES / name), run_name="__main__")
    print(*argv, rate := win_rate_in(printed.getvalue()))
    return rate


def assert_it_updates(command, steps):
    """It starts below par, and so many steps, which make one update, change how it plays."""
    before, after = (run_example(command, "--steps", n, "--games", 2000) for n in (0, steps))
    assert before.high < PAR
    assert after != before
