"""A search in twenty lines: try each move on determinizations, and let `heuristic` play them out.

cardnight-evaluate lookahead:Lookahead --vs heuristic --games 1000
"""

from typing import Any

import numpy as np

from cardnight.agents import load_agent, sample_worlds

WORLDS = 256


class Lookahead:
    slow = True  # An evaluation then cuts its games into smaller blocks, for more workers.

    def __init__(self, env: Any, seed: int | None = None) -> None:
        self.env, self.generator = env, np.random.default_rng(seed)
        self.player = load_agent("heuristic", env, seed)

    def act(self, observation: dict[str, Any]) -> int:
        moves, seed = observation["action_mask"].nonzero()[0], int(self.generator.integers(2**32))
        # The same seed gives every move the same determinizations.
        return int(max(moves, key=lambda move: self.worth(observation, move, seed)))

    def worth(self, observation: dict[str, Any], move: int, seed: int) -> float:
        worlds = sample_worlds(self.env, observation, WORLDS, seed)
        actions, playing, total = np.full(WORLDS, move), np.ones(WORLDS, bool), 0.0
        while playing.any():
            worlds.step(actions)
            total += worlds.rewards[playing, 0].sum()  # This seat is seat 0 in every world.
            playing &= ~(worlds.terminated | worlds.truncated)  # A batch restarts ended games.
            actions = self.player.act_batch(worlds.observations, worlds.masks)
        return total
