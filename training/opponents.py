"""The learner's opponents: the named agents, its current policy, and snapshots of its policy."""

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import compress
from typing import Any

import numpy as np

from cardnight.agents import Agent, load_agent
from cardnight.agents.network import Weights
from cardnight.envs.compiled.arrays import Ints
from cardnight.envs.engine.seeds import Purpose, derive_seed
from cardnight.errors import InputError
from cardnight.training.config import Config

POOL_SIZE = 16
FIRST_SNAPSHOT_GAP = 8  # Updates.


def load_opponents(config: Config) -> list[Agent]:
    """Each of the named opponents, once."""
    agents = [load_agent(name, config.rules, 0) for name in Counter(config.opponents)]
    for agent in agents:
        if agent.slow:
            raise InputError(f"{agent.name} is too slow to train against: use champion")
    return agents


class Opponents:
    """One opponent is drawn for each game, and fills every other seat."""

    def __init__(self, config: Config, named: Sequence[Agent], own: Callable[[str], Any]) -> None:
        """`own` takes a name, and makes an agent that can `use` the learner's weights."""
        settings = config.settings
        per_mention = max(1 - settings.self_play - settings.past_play, 0) / len(config.opponents)
        shares = [per_mention * mentions for mentions in Counter(config.opponents).values()]
        shares += [settings.self_play, settings.past_play]
        self._current = own("its current self") if settings.self_play else None
        self._past = own("a past self") if settings.past_play else None
        self.agents: list[Any] = [*compress([*named, self._current, self._past], shares)]
        self._shares = [*filter(None, shares)]
        self.pool: dict[int, Weights] = {}  # Snapshots, by the number of their update.

    def reseed(self, seed: int) -> None:
        self._generator = np.random.default_rng(seed)
        for number, agent in enumerate(self.agents):
            agent.reseed(derive_seed(seed, Purpose.AGENTS, number))

    def choose(self, generator: np.random.Generator, tables: int) -> Ints:
        return generator.choice(len(self.agents), (tables, 1), p=self._shares)

    def refresh(self, weights: Weights, update: int) -> None:
        """Call before each rollout. One snapshot plays at a time, to keep its batches large."""
        if self._current:
            self._current.use(weights)
        if not self._past:
            return
        # The gap doubles whenever the pool is full, so the pool spans the whole run evenly.
        gap = FIRST_SNAPSHOT_GAP << (update // (FIRST_SNAPSHOT_GAP * POOL_SIZE)).bit_length()
        self.pool = {made: old for made, old in self.pool.items() if made % gap == 0}
        if update % gap == 0:
            self.pool[update] = weights
        self._past.use(self.pool[self._generator.choice(sorted(self.pool))])
