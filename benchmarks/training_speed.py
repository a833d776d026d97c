"""Time `python train.py` and `python evaluate.py` as a user runs them.

With --against it times training beside that of an earlier commit, on a quiet machine and on a busy
one. With --runs it trains at full length for each seed, and scores the result on new deals.
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import psutil

from cardnight.agents.weights_file import RECORD_FILE
from cardnight.benchmarks.against_commit import side_by_side
from cardnight.envs import crazy_eights_v0
from cardnight.evaluation import Contest

STEPS, TURNS = 1_000_000, 3
SCORING_SEED = 2026


def seconds_for(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def speed_and_memory(parent: Path, *words: object) -> tuple[float, float]:
    """Decisions a second, and peak MB, of a run of the cardnight in the folder `parent`."""
    with tempfile.TemporaryDirectory() as folder:
        _, megabytes = watch(
            "train", "--steps", STEPS, "--games", 100, "--out", folder, *words, parent=parent
        )
        record = json.loads(Path(folder, RECORD_FILE).read_bytes())
    return record["steps"] / record["seconds"], megabytes


def compare(runs: dict[str, Any]) -> None:
    """The runs take turns, and each ratio is the median over the turns."""
    turns = [[speed_and_memory(*run) for run in runs.values()] for _ in range(TURNS)]
    for row, name in enumerate(runs):
        speed, memory = map(statistics.median, zip(*(turn[row] for turn in turns), strict=True))
        ratio = statistics.median(turn[row][0] / turn[0][0] for turn in turns)
        print(f"{name}: {speed:,.0f} decisions/s ({ratio:.2f}×), {memory:,.0f} MB", flush=True)


def against(commit: str, scratch: Path) -> None:
    then, now = side_by_side(commit, scratch)
    for parent in then, now:
        speed_and_memory(parent, "--steps", 40_000)  # Fills the compile cache.
    runs: dict[str, Any] = {commit: [then], "one thread": [now, "--threads", 1], "default": [now]}
    compare(runs)
    print("While another program keeps one core busy:")
    with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as busy:
        try:
            compare(runs)
        finally:
            busy.kill()


def time_evaluation(players: int) -> None:
    env = crazy_eights_v0.env(players=players)
    Contest(env, 100).versus("heuristic", ["random"])
    seconds = seconds_for(lambda: Contest(env, 100_000).versus("heuristic", ["random"]))
    print(f"evaluation, {players} players: 100,000 bot rounds in {seconds:.2f} s on one core")


def watch(command: str, *words: object, parent: Path | None = None) -> tuple[float, float]:
    """Run a command, and return its seconds and its peak memory in MB."""
    line = [sys.executable, "-m", f"cardnight.{command}", *map(str, words)]
    started, most = time.perf_counter(), 0
    process = psutil.Popen(line, cwd=parent, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while process.poll() is None:
        most = max(most, process.memory_info().rss)
        time.sleep(0.05)
    if process.returncode:
        sys.exit(f"this failed: {' '.join(line)}")
    return time.perf_counter() - started, most / 2**20


def cost_of(command: str, *words: object) -> str:
    return "{:.1f} s, {:,.0f} MB".format(*watch(command, *words))


def whole_run(players: int, seed: int, opponent: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        cost = cost_of(
            "train", "--players", players, "--seed", seed, "--vs", opponent, "--out", folder
        )
        steps = json.loads(Path(folder, RECORD_FILE).read_bytes())["steps"]
        contest = Contest(crazy_eights_v0.env(players=players), seed=SCORING_SEED)
        result = contest.versus(folder, [opponent]).results[0]
    print(
        f"{players} players, seed {seed}: {cost}, {steps:,} decisions; wins "
        f"{result.win_rate.percent()} of {result.games:,} games against {opponent}",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--against", metavar="COMMIT")
    parser.add_argument("--runs", type=int, nargs="+", metavar="SEED")
    parser.add_argument("--players", type=int, default=2)
    parser.add_argument("--vs", default="heuristic", metavar="AGENT")
    arguments = parser.parse_args()
    if arguments.runs:
        for seed in arguments.runs:
            whole_run(arguments.players, seed, arguments.vs)
        return
    if arguments.against:
        with tempfile.TemporaryDirectory() as scratch:
            return against(arguments.against, Path(scratch))
    for players in (2, 4):
        time_evaluation(players)
    for games in (100_000, 10_000_000):
        cost = cost_of("evaluate", "heuristic", "--vs", "random", "--games", games, "--workers", 1)
        print(f"evaluate.py, {games:,} bot rounds in one process: {cost}")


if __name__ == "__main__":
    main()
