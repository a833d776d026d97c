"""Running an example, and reading the result that it ends with."""

import os
import re
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
IN_FULL = "CARDNIGHT_FULL_EXAMPLES" in os.environ  # Set by `make examples`.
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


def run_example(name, *arguments, cwd):
    command = [sys.executable, EXAMPLES / name, *map(str, arguments)]
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True, timeout=1200)
    assert done.returncode == 0, done.stdout + done.stderr
    rate = win_rate_in(done.stdout)
    print(name, *arguments, rate)
    return rate


def assert_it_learns(command, short_steps, full_mark, cwd):
    """It ends clear of par, and in full it reaches its own mark."""
    short = () if IN_FULL else ("--steps", short_steps, "--games", 10_000)
    rate = run_example(*command.split(), *short, cwd=cwd)
    assert rate.low > PAR
    assert rate.value >= full_mark or not IN_FULL
