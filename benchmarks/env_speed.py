"""How `batch` scales with tables and threads, and how long an env takes to start.

A step includes picking a random legal move, the observation and the mask. Start-up is timed in
new processes: one with an empty compile cache, then several with the cache that it left.
"""

import argparse
import itertools
import os
import statistics
import subprocess
import sys
import tempfile
import time
import tracemalloc
from collections.abc import Callable
from typing import Any

import gymnasium

from cardnight.envs import GAMES
from cardnight.envs.batch import Batch
from cardnight.envs.engine.game import Game

TABLE_COUNTS = (1_000, 3_000, 10_000, 30_000, 100_000)
THREADED_COUNTS = (1024, 4096, 16_384, 65_536)
SETTINGS: tuple[tuple[str, dict[str, Any]], ...] = (
    ("crazy-eights", {"players": 2}),
    ("crazy-eights", {"players": 4}),
    ("crazy-eights", {"players": 4, "history": 32}),
    ("crazy-eights", {"players": 4, "special": True}),
    ("crazy-eights", {"players": 8, "special": True, "match": True}),
    ("old-maid", {"players": 4}),
    ("old-maid", {"players": 4, "tease": True}),
)
STEPS_TO_SETTLE = 60  # Until the tables no longer begin and end their games together.

IMPORT_AND_RESET = "from cardnight.envs import crazy_eights_v0 as game; e = game.env(); e.reset()"
FIRST_STEP = f"{IMPORT_AND_RESET}; e.step(int(e.last()[0]['action_mask'].argmax()))"


def seconds_a_step(batch: Batch, seconds: float, turns: int) -> float:
    """The time for one step of all the tables, in the best of several turns."""
    for _ in range(STEPS_TO_SETTLE):
        batch.step(batch.random_actions())
    times = []
    for _ in range(turns):
        start, steps = time.perf_counter(), 0
        while (spent := time.perf_counter() - start) < seconds or not steps:
            batch.step(batch.random_actions())
            steps += 1
        times.append(spent / steps)
    return min(times)


def peak_bytes(game: Game, tables: int) -> int:
    """The most memory that making and stepping a batch takes, beyond the interpreter's own."""
    tracemalloc.start()
    batch = Batch(game, tables, seed=0, players=4)
    for _ in range(3):
        batch.step(batch.random_actions())
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak


def report_settings(seconds: float, turns: int) -> None:
    tables = TABLE_COUNTS[0]
    print(f"| game, {tables:,} tables | options | steps/s |\n|---|---|---|")
    for name, options in SETTINGS:
        step = seconds_a_step(Batch(GAMES[name], tables, seed=0, **options), seconds, turns)
        named = ", ".join(f"{option}={value}" for option, value in options.items())
        print(f"| {GAMES[name].title} | {named} | {tables / step:,.0f} |")


def report_scaling(seconds: float, turns: int) -> None:
    game = GAMES["crazy-eights"]
    print("| tables of four | steps/s | ms a call | ns a table | MB | bytes a table |")
    print("|---|---|---|---|---|---|")
    for tables in TABLE_COUNTS:
        step = seconds_a_step(Batch(game, tables, seed=0, players=4), seconds, turns)
        peak = peak_bytes(game, tables)
        print(
            f"| {tables:,} | {tables / step:,.0f} | {step * 1e3:.2f} | {step / tables * 1e9:.0f} "
            f"| {peak / 1e6:.1f} | {peak / tables:,.0f} |"
        )


def timed_step(api: str, tables: int, **arguments: Any) -> Callable[[], float]:
    """A function that steps four-player tables. It leaves the caller's choice of moves untimed."""
    game, arguments = GAMES["crazy-eights"], arguments | {"players": 4}
    envs: Any = (
        Batch(game, tables, **arguments)
        if api == "batch"
        else gymnasium.make_vec(game.gymnasium_id, tables, **arguments)
    )
    envs.reset(seed=0)

    def step() -> float:
        actions = envs.random_actions() if api == "batch" else envs.action_masks().argmax(axis=1)
        start = time.perf_counter()
        envs.step(actions)
        return time.perf_counter() - start

    return step


def report_threads() -> None:
    """One thread and two take turns, and each figure is the median of their ratios."""
    print("| `threads=2` against one |", *(f"{n:,} tables |" for n in THREADED_COUNTS))
    print("|---" * (len(THREADED_COUNTS) + 1) + "|")
    for api, menu in itertools.product(("batch", "make_vec"), (False, True)):
        print(f"| `{api}`{', `menu=True`' * menu} |", end="")
        for tables in THREADED_COUNTS:
            steps = [timed_step(api, tables, menu=menu, threads=threads) for threads in (1, 2)]
            repeats = range(max(THREADED_COUNTS) // tables)
            turns = [[sum(step() for _ in repeats) for step in steps] for _ in range(30)][10:]
            print(f" {statistics.median(one / two for one, two in turns):.2f} |", end="")
        print(flush=True)


def seconds_to_run(code: str, cache: str) -> float:
    start = time.perf_counter()
    environment = {**os.environ, "NUMBA_CACHE_DIR": cache}
    subprocess.run([sys.executable, "-c", code], env=environment, check=True)
    return time.perf_counter() - start


def report_start_up(turns: int) -> None:
    with tempfile.TemporaryDirectory() as cache:
        cold = seconds_to_run(FIRST_STEP, cache)
        warm = min(seconds_to_run(IMPORT_AND_RESET, cache) for _ in range(turns))
    print(f"first compile (start Python, import, reset, observe and step): {cold:.1f} s")
    print(f"warm cache (start Python, import and reset): {warm:.2f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=0.3, help="for each turn")
    parser.add_argument("--turns", type=int, default=5)
    parser.add_argument("--threads", action="store_true", help="only compare two threads with one")
    given = parser.parse_args()
    if given.threads:
        return report_threads()
    if min(given.seconds, given.turns) <= 0:
        parser.error("--seconds and --turns must be above 0")
    report_settings(given.seconds, given.turns)
    print()
    report_scaling(given.seconds, given.turns)
    print()
    report_start_up(given.turns)


if __name__ == "__main__":
    main()
