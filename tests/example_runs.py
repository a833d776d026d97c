"""Running an example, and reading the result that it ends with."""

import re
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

EXAMPLES = Path(__file__).resolve().parent.parent / "examples"
PAR = 50
RESULT = re.compile(r"Won (\S+)% \((\S+)% to (\S+)%\) of 10,000 games against random")


class WinRate(NamedTuple):
    value: float
    low: float
    high: float

    @property
    def is_above_par(self):
        return self.low > PAR

    @property
    def is_near_par(self):
        """Within four standard errors, where chance leaves a policy that has learned nothing."""
        return abs(self.value - PAR) < self.high - self.low


def win_rate_in(printed):
    found = RESULT.search(printed)
    assert found, printed
    return WinRate(*map(float, found.groups()))


def run_example(name, *arguments, cwd):
    """Every example uses `illegal="raise"`, so one illegal move would fail it here."""
    script = EXAMPLES / name
    assert re.search(r'illegal(=|": )"raise"[,)]', script.read_text("utf-8"))
    command = [sys.executable, script, *arguments]
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True, timeout=1200)
    assert done.returncode == 0, done.stdout + done.stderr
    rate = win_rate_in(done.stdout)
    print(name, *arguments, rate)
    return rate
