"""Compare the speed of this checkout with that of an earlier commit, at four players.

Each runs in its own process. They are timed alternately in short turns, and the ratio is the
median over the turns, so that a machine whose speed drifts favours neither.
"""

import argparse
import multiprocessing
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
ROWS = ((0, 0), (1024, 0), (30_000, 0), (1024, 32))  # (Tables, history). 0 tables: the AEC env.
STEPS_TO_SETTLE = 100


def use(folder: Path) -> None:
    sys.path.insert(0, str(folder))


@cache
def stepper(game: str, tables: int, history: int) -> Callable[[], int]:
    """A function that plays one batch step or one episode, and returns the number of steps."""
    module = import_module(f"cardnight.envs.{game}")
    arguments = {"players": 4} | ({"history": history} if history else {})
    env: Any = module.batch(tables, **arguments) if tables else module.env(**arguments)
    env.reset(seed=0)

    def step_batch() -> int:
        env.step(env.random_actions())
        return tables

    def play_episode() -> int:
        env.reset()
        steps = 0
        for _ in env.agent_iter():
            observation, _, terminated, truncated, _ = env.last()
            over = terminated or truncated
            env.step(None if over else int(observation["action_mask"].argmax()))
            steps += not over
        return steps

    play = step_batch if tables else play_episode
    for _ in range(STEPS_TO_SETTLE):
        play()
    return play


def speed(game: str, tables: int, history: int, seconds: float = 0.03) -> float:
    play = stepper(game, tables, history)
    start, steps = time.perf_counter(), 0
    while (spent := time.perf_counter() - start) < seconds:
        steps += play()
    return steps / spent


def compare(folders: list[Path], turns: int) -> None:
    context = multiprocessing.get_context("spawn")
    then, now = (ProcessPoolExecutor(1, context, use, (folder,)) for folder in folders)
    print("| game | API | then, steps/s | now | ratio |\n|---|---|---|---|---|")
    for game in ("crazy_eights_v0", "old_maid_v0"):
        for tables, history in ROWS:
            pairs = [
                (
                    then.submit(speed, game, tables, history).result(),
                    now.submit(speed, game, tables, history).result(),
                )
                for _ in range(turns)
            ]
            old, new = map(statistics.median, zip(*pairs, strict=True))
            ratio = statistics.median(after / before for before, after in pairs)
            api = f"`batch` of {tables:,}" if tables else "AEC"
            api += f" with `history={history}`" if history else ""
            print(f"| {game} | {api} | {old:,.0f} | {new:,.0f} | {ratio:.2f} |", flush=True)


def side_by_side(commit: str, scratch: Path) -> tuple[Path, Path]:
    """Two folders to import `cardnight` from: one with that commit, and one with this checkout."""
    then, now = scratch / "then", scratch / "now"
    subprocess.run(["git", "clone", "-qn", ROOT, then / "cardnight"], check=True)
    subprocess.run(["git", "checkout", "-q", commit], cwd=then / "cardnight", check=True)
    now.mkdir()
    (now / "cardnight").symlink_to(ROOT)
    return then, now


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("commit")
    parser.add_argument("--turns", type=int, default=151)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        compare([*side_by_side(given.commit, Path(scratch))], given.turns)


if __name__ == "__main__":
    main()
