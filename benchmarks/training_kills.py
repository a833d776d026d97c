"""Kill training at random moments, change single bytes of its files, and count what is lost.

Half of the kills hit a new run, and half a finished run that is being extended. The runs are small
and save after every update. Each must then finish, resuming from a step no earlier than any that
its files had reported.

After a changed byte, each command must refuse and change no file, or else give the same output as
before. A refused `--resume` must leave the agent usable. This forks, so it does not run on Windows.
"""

import argparse
import io
import json
import multiprocessing
import random
import re
import shutil
import sys
import time
from collections import Counter
from contextlib import chdir, redirect_stderr, redirect_stdout
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

from cardnight.agents.weights_file import RECORD_FILE, WEIGHTS_FILE, steps_of
from cardnight.training import trainer

STEPS = 8192
SMALL = f"--tables 64 --rollout 8 --batch-size 256 --games 4096 --past-play 0.3 --steps {STEPS}"
GOOD, TRIED = Path("good"), Path("tried")
START, RESUME = f"train {SMALL} --out {TRIED}", f"train --resume {TRIED}"
SCORINGS = [f"evaluate {each}{TRIED} --vs heuristic --games 200 --json" for each in ("", "sb3:")]
FAULTS = ("LOST", "ACCEPTED")


def command(line: str) -> str | None:
    """A command's output, or `None` if it exits with an error. A traceback ends the benchmark."""
    name, *sys.argv[1:] = line.split()
    with redirect_stdout(io.StringIO()) as printed, redirect_stderr(io.StringIO()):
        try:
            import_module(f"cardnight.{name}").main()
        except SystemExit:
            return None
    return printed.getvalue()


def files_in(folder: Path) -> dict[str, bytes]:
    return {file.name: file.read_bytes() for file in folder.iterdir()}


def has_draft() -> bool:
    return any(TRIED.glob(".*.part"))


def kill(line: str, delay: float, in_a_write: bool) -> str:
    process = multiprocessing.get_context("fork").Process(target=command, args=[line])
    process.start()
    time.sleep(delay)
    while in_a_write and process.is_alive() and not has_draft():
        time.sleep(0.0001)
    process.kill()
    process.join()
    if not process.exitcode:
        return ""
    reported = [0 if line == START else STEPS]
    if (TRIED / WEIGHTS_FILE).exists():
        reported += [steps_of(TRIED), json.loads((TRIED / RECORD_FILE).read_bytes())["steps"]]
    cut_write = " after a cut write" * has_draft()
    if (printed := command(RESUME)) is None:
        return f"started again{cut_write}" if reported == [0] and command(START) else "LOST"
    step = int(re.findall(r"from step ([\d,]+)", printed)[0].replace(",", ""))
    return f"resumed{cut_write}" if step >= max(reported) and command(SCORINGS[0]) else "LOST"


def change_a_byte(rng: random.Random, scores: list[str | None]) -> str:
    file = rng.choice(sorted(TRIED.iterdir()))
    content = bytearray(file.read_bytes())
    # Headers are a small part of a file, so half of the changes are in the first 2,000 bytes.
    content[rng.randrange(rng.choice([len(content), min(len(content), 2000)]))] ^= rng.randint(
        1, 255
    )
    file.write_bytes(content)
    damaged, now = files_in(TRIED), [command(line) for line in SCORINGS]
    if any(each not in (None, before) for each, before in zip(now, scores, strict=True)):
        return "ACCEPTED"
    if command(RESUME) is None:
        is_safe = files_in(TRIED) == damaged and now[0] == scores[0]
        return "refused by --resume, with the agent whole" if is_safe else "LOST"
    mended, good = files_in(TRIED), files_in(GOOD)
    is_whole = all(mended[name] == good[name] for name in (WEIGHTS_FILE, "config.toml", "log.csv"))
    if not is_whole or [command(line) for line in SCORINGS] != scores:
        return "ACCEPTED"
    return "refused by evaluate, and mended by --resume" if None in now else "mended by --resume"


def lay_out(finished: bool) -> None:
    shutil.rmtree(TRIED, ignore_errors=True)
    if finished:
        shutil.copytree(GOOD, TRIED)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=100, help="of kills, and of changed bytes")
    parser.add_argument("--in-writes", action="store_true", help="hold each kill for a write")
    arguments = parser.parse_args()
    count, rng = arguments.count, random.Random(0)
    trainer.SECONDS_BETWEEN_CHECKPOINTS = 0
    kills: Counter[str] = Counter()
    changes: Counter[str] = Counter()
    with TemporaryDirectory() as folder, chdir(folder):
        assert command(START)
        scores = [command(line) for line in SCORINGS]
        assert all(scores)
        TRIED.rename(GOOD)
        started = time.monotonic()
        assert command(START)
        seconds = time.monotonic() - started
        while kills.total() < count:
            lay_out(finished := kills.total() % 2 == 1)
            line = f"{RESUME} --steps {2 * STEPS}" if finished else START
            # A run that ended before its kill does not count.
            if outcome := kill(line, rng.uniform(0, 1.1 * seconds), arguments.in_writes):
                kills[outcome] += 1
        for _ in range(count):
            lay_out(finished=True)
            changes[change_a_byte(rng, scores)] += 1
    for title, outcomes in (("kills", kills), ("changed bytes", changes)):
        print(f"{count} {title}: {'; '.join(f'{n} {what}' for what, n in outcomes.most_common())}")
    sys.exit(any((kills + changes)[fault] for fault in FAULTS))


if __name__ == "__main__":
    main()
