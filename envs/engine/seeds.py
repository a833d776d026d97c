"""Derives the generators for deals, seats and agents from a user's seed."""

import secrets
from enum import IntEnum

import numpy as np

from cardnight.envs.compiled.arrays import Array
from cardnight.envs.compiled.rng import STRIDE, scramble
from cardnight.validation import whole_number


class Purpose(IntEnum):
    """A seed gives an independent stream for each purpose, so no evaluation deal is trained on."""

    DEALS = 0
    SEATS = 1
    AGENTS = 2
    TRAINING = 3
    PROGRESS = 4
    EVALUATION = 5
    MOVES = 6


def derive_seed(seed: int | None, *path: int) -> int:
    """A 64-bit seed for one use of `seed`, named by `path`. `None` draws a fresh one."""
    entropy = secrets.randbits(64) if seed is None else whole_number("seed", seed, low=0)
    return int(np.random.SeedSequence(entropy, spawn_key=path).generate_state(1, np.uint64)[0])


def generators(seed: int | None, purpose: Purpose, numbers: Array) -> Array:
    """A generator for each of `numbers`, which depends on that number and the seed alone."""
    start = np.uint64(derive_seed(seed, purpose))
    return scramble(start + numbers.astype(np.uint64) * STRIDE).reshape(-1, 1)
