"""Time a tournament of many copies of the starter bot, and watch its memory. Linux only."""

import argparse
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

ROOT = Path(__file__).resolve().parent.parent


def memory_of(command: psutil.Process) -> int:
    """The bytes of all its processes, with each shared page counted once."""
    total = 0
    for process in [command, *command.children(recursive=True)]:
        with suppress(psutil.Error):
            total += process.memory_full_info().pss
    return total


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other flags go to evaluate.py.")
    parser.add_argument("--agents", type=int, nargs="+", default=[10, 30, 100])
    arguments, flags = parser.parse_known_args()
    print("| agents | pairs | seconds | ms a pair | most MB |\n|---|---|---|---|---|")
    for count in arguments.agents:
        with tempfile.TemporaryDirectory() as folder:
            bots = [Path(folder, f"student-{number}") for number in range(count)]
            for bot in bots:
                shutil.copytree(ROOT / "examples" / "starter", bot)
            words = [sys.executable, ROOT / "evaluate.py", "--tournament", *bots, *flags]
            began, most = time.monotonic(), 0
            command = psutil.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
            while command.poll() is None:
                most = max(most, memory_of(command))
                with suppress(psutil.TimeoutExpired):
                    command.wait(1)
            assert command.returncode == 0
        seconds, pairs = time.monotonic() - began, count * (count - 1) // 2
        cells = count, pairs, round(seconds), round(1000 * seconds / pairs), most // 10**6
        print(f"| {' | '.join(f'{cell:,}' for cell in cells)} |", flush=True)


if __name__ == "__main__":
    main()
