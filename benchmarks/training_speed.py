"""Time `python train.py` as a user runs it, and the parts of training and evaluation.

With --runs it trains at full length for each seed, and scores the result on new deals.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import psutil

from cardnight.agents.weights_file import RECORD_FILE
from cardnight.envs import crazy_eights_v0
from cardnight.evaluation import Contest
from cardnight.training.config import Config
from cardnight.training.learner import Learner
from cardnight.training.opponents import load_opponents

UPDATES = 15
SCORING_SEED = 2026


def seconds_for(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def time_updates(**values: Any) -> None:
    config = Config.of(values)
    learner = Learner(config, load_opponents(config))
    learner.update(config.settings.learning_rate)
    step, in_env = learner.env.step_wait, []

    def timed_step() -> Any:
        started = time.perf_counter()
        result = step()
        in_env.append(time.perf_counter() - started)
        return result

    learner.env.step_wait = timed_step  # type: ignore[method-assign]
    rate = config.settings.learning_rate
    seconds = sum(seconds_for(lambda: learner.update(rate)) for _ in range(UPDATES))
    print(
        f"training, {values}: {UPDATES * config.settings.steps_per_update / seconds:,.0f} "
        f"decisions/s; the env and its bots take {sum(in_env) / seconds:.1%} of the time"
    )


def time_evaluation(players: int) -> None:
    env = crazy_eights_v0.env(players=players)
    Contest(env, 100).versus("heuristic", ["random"])
    seconds = seconds_for(lambda: Contest(env, 100_000).versus("heuristic", ["random"]))
    print(f"evaluation, {players} players: 100,000 bot rounds in {seconds:.2f} s on one core")


def watch(command: str, *words: object) -> str:
    """Run a command, and return its time and peak memory in words."""
    line = [sys.executable, "-m", f"cardnight.{command}", *map(str, words)]
    started, most = time.perf_counter(), 0
    process = psutil.Popen(line, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while process.poll() is None:
        most = max(most, process.memory_info().rss)
        time.sleep(0.05)
    if process.returncode:
        sys.exit(f"this failed: {' '.join(line)}")
    return f"{time.perf_counter() - started:.1f} s, {most / 2**20:,.0f} MB"


def whole_run(players: int, seed: int, opponent: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        cost = watch(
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
    parser.add_argument("--runs", type=int, nargs="+", metavar="SEED")
    parser.add_argument("--players", type=int, default=2)
    parser.add_argument("--vs", default="heuristic", metavar="AGENT")
    arguments = parser.parse_args()
    if arguments.runs:
        for seed in arguments.runs:
            whole_run(arguments.players, seed, arguments.vs)
        return
    time_updates(players=2, threads=1)
    time_updates(players=4, threads=1)
    time_updates(players=2, threads=2)
    for players in (2, 4):
        time_evaluation(players)
    for games in (100_000, 10_000_000):
        cost = watch("evaluate", "heuristic", "--vs", "random", "--games", games, "--workers", 1)
        print(f"evaluate.py, {games:,} bot rounds in one process: {cost}")


if __name__ == "__main__":
    main()
