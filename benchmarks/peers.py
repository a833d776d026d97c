"""Steps a second beside OpenSpiel and RLCard: `pip install open_spiel rlcard`, then run this.

A step is one player's move: build that player's observation and mask, pick a legal move at
random, and make it. Dealing is timed but is no step, in every library. The contestants take
turns, so that a busy moment costs them all alike, and each one's best turn is reported.
"""

import argparse
import platform
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import version
from random import random
from typing import NamedTuple

from cardnight.envs import crazy_eights_v0

try:
    import pyspiel
    import rlcard
    from open_spiel.python.observation import make_observation
except ImportError as error:
    sys.exit(f"{error}. Install the peers first: pip install open_spiel rlcard")

# Plays until the clock shows the given time, and returns the number of steps made.
Play = Callable[[float], int]
clock = time.perf_counter

UNO_PLAYERS = 2  # RLCard's env seats no other number.


class Contestant(NamedTuple):
    name: str
    players: int
    tables: int
    cores: int
    play: Play


def open_spiel(players: int) -> Play:
    game = pyspiel.load_game("crazy_eights", {"players": players})
    observation, actions = make_observation(game), game.num_distinct_actions()
    over = int(pyspiel.PlayerId.TERMINAL)

    def play(until: float) -> int:
        steps = 0
        while clock() < until:
            state = game.new_initial_state()
            while (player := state.current_player()) != over:
                # With one deck a chance node's outcomes are equally likely, so this deals fairly.
                legal = state.legal_actions()
                if player >= 0:
                    observation.set_from(state, player)
                    mask = bytearray(actions)  # Quicker than its own legal_actions_mask().
                    for action in legal:
                        mask[action] = 1
                    steps += 1
                state.apply_action(legal[int(random() * len(legal))])
        return steps

    return play


def uno() -> Play:
    env = rlcard.make("uno")

    def play(until: float) -> int:
        steps = 0
        while clock() < until:
            state, _ = env.reset()
            while not env.is_over():
                legal = list(state["legal_actions"])
                mask = bytearray(env.num_actions)
                for action in legal:
                    mask[action] = 1
                state, _ = env.step(legal[int(random() * len(legal))])
                steps += 1
        return steps

    return play


def aec(players: int) -> Play:
    env = crazy_eights_v0.env(players=players)

    def play(until: float) -> int:
        steps = 0
        while clock() < until:
            env.reset()
            for _ in env.agent_iter():
                observation, _, terminated, truncated, _ = env.last()
                if terminated or truncated:
                    env.step(None)
                    continue
                legal = observation["action_mask"].nonzero()[0].tolist()
                env.step(legal[int(random() * len(legal))])
                steps += 1
        return steps

    return play


def batch(players: int, tables: int) -> Play:
    many = crazy_eights_v0.batch(tables, players=players)

    def play(until: float) -> int:
        steps = 0
        while clock() < until:
            many.step(many.random_actions())
            steps += tables
        return steps

    return play


def in_threads(*plays: Play) -> Play:
    pool = ThreadPoolExecutor(len(plays))
    return lambda until: sum(pool.map(lambda play: play(until), plays))


def best_speeds(contestants: list[Contestant], seconds: float, turns: int) -> list[float]:
    for contestant in contestants:
        contestant.play(clock() + 0.01)  # Compiles, or loads the cache.
    speeds = [0.0] * len(contestants)
    for _ in range(turns):
        for row, contestant in enumerate(contestants):
            start = clock()
            steps = contestant.play(start + seconds)
            speeds[row] = max(speeds[row], steps / (clock() - start))
    return speeds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--players", type=int, default=4, choices=range(2, 6))
    parser.add_argument("--tables", type=int, default=1024, help="in each batch")
    parser.add_argument("--seconds", type=float, default=0.5, help="for each turn")
    parser.add_argument("--turns", type=int, default=10)
    given = parser.parse_args()
    if min(given.tables, given.seconds, given.turns) <= 0:
        parser.error("--tables, --seconds and --turns must be above 0")
    players, tables = given.players, given.tables
    two_batches = in_threads(batch(players, tables), batch(players, tables))
    contestants = [
        Contestant("OpenSpiel `crazy_eights`", players, 1, 1, open_spiel(players)),
        Contestant("RLCard `uno`", UNO_PLAYERS, 1, 1, uno()),
        Contestant("cardnight `env`", UNO_PLAYERS, 1, 1, aec(UNO_PLAYERS)),
        Contestant("cardnight `env`", players, 1, 1, aec(players)),
        Contestant("cardnight `batch`", players, tables, 1, batch(players, tables)),
        Contestant("cardnight `batch`, two threads", players, 2 * tables, 2, two_batches),
    ]
    speeds = best_speeds(contestants, given.seconds, given.turns)
    spiel, uno_speed, env_of_two, env, one_core, two_cores = speeds

    packages = ", ".join(f"{name} {version(name)}" for name in ("open_spiel", "rlcard", "numba"))
    print(f"Python {platform.python_version()} on {platform.machine()}, {packages}\n")
    print("| library | players | batched | cores | steps/s | against OpenSpiel |")
    print("|---|---|---|---|---|---|")
    for each, speed in zip(contestants, speeds, strict=True):
        batched = f"yes, {each.tables:,} tables" if each.tables > 1 else "no"
        cells = each.name, each.players, batched, each.cores, f"{speed:,.0f}"
        print("|", " | ".join(map(str, cells)), f"| {speed / spiel:.2f}x |")
    print(f"\nbatch on one core against OpenSpiel: {one_core / spiel:.1f}x")
    print(f"batch on two cores against one: {two_cores / one_core:.2f}x")
    print(f"env against OpenSpiel: {env / spiel:.2f}x")
    print(f"env against RLCard, both at two players: {env_of_two / uno_speed:.1f}x")
    print("The three libraries differ in their rules and in what an observation holds.")


if __name__ == "__main__":
    main()
