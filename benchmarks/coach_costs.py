"""Check the costs in the coach's hints against long playouts of every legal move.

A shown cost is false if the long playouts put it under 1 point, or 7 or more points lower.
The positions come from games in which `champion` makes a random move one time in four.
"""

import argparse
import time
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from cardnight.agents import load_agent
from cardnight.agents.costs import Playouts, chances_of
from cardnight.envs import crazy_eights_v0, old_maid_v0
from cardnight.envs.games import Rules
from cardnight.evaluation import Workers

GAMES = {
    "Crazy Eights": crazy_eights_v0.env(),
    "the same, special rules, 4 players": crazy_eights_v0.env(players=4, special=True),
    "Old Maid with `tease`, 3 players": old_maid_v0.env(players=3, tease=True),
}
REAL = 10  # Points.


def positions(rules: Rules, count: int, seed: int) -> Iterator[dict[str, Any]]:
    env, rng = rules.env(skip_forced=True), np.random.default_rng(seed)
    champion = load_agent("champion", rules, seed)
    while True:
        env.reset(seed=int(rng.integers(2**32)))
        while not any(env.last()[2:4]):
            seen = env.last()[0]
            if rng.random() < 0.25:
                yield seen
                if not (count := count - 1):
                    return
            any_move = rng.choice(seen["action_mask"].nonzero()[0])
            env.step(champion.act(seen) if rng.random() < 0.75 else any_move)


def checked(rules: Rules, seen: dict[str, Any], deals: int) -> list[Any]:
    """Whether the hint shows a cost, and a false one; its real costs, those shown; its seconds."""
    moves, began = seen["action_mask"].nonzero()[0].tolist(), time.perf_counter()
    shown = np.array(chances_of(rules, seen, moves).costs)
    seconds = time.perf_counter() - began
    playouts, wins = Playouts(load_agent("champion", rules, 0), seen, 1), np.empty((0, len(moves)))
    while len(wins) < deals:
        wins = np.vstack([wins, playouts.wins(moves, 0, deals - len(wins))])
    true = wins.mean(axis=0).max() - wins.mean(axis=0)
    is_false, is_real = (shown > 0) & ((true < 1) | (shown >= true + 7)), true >= REAL
    return [shown.any(), is_false.any(), is_real.sum(), (shown[is_real] > 0).sum(), seconds]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hints", type=int, default=200)
    parser.add_argument("--deals", type=int, default=4000)
    parser.add_argument("--seed", type=int, default=2026)
    arguments = parser.parse_args()
    columns = "hints", "with a cost", "with a false cost", f"costs of {REAL} or more", "shown"
    print(f"| game | {' | '.join(columns)} | seconds a hint |\n{'|---' * 7}|")
    for name, env in GAMES.items():
        rules, count = Rules.of(env), arguments.hints
        seen = positions(rules, count, arguments.seed)
        jobs = [partial(checked, rules, each, arguments.deals) for each in seen]
        *counts, seconds = np.sum([*Workers().run(jobs, count, long=True)], axis=0)
        cells = " | ".join(f"{each:.0f}" for each in (count, *counts))
        print(f"| {name} | {cells} | {seconds / count:.2f} |", flush=True)


if __name__ == "__main__":
    main()
