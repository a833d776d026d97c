"""Histories: the events as one seat saw them, kept for longer than a table's struct holds them.

A log has a row for each table. Each row is a ring buffer whose length is a power of two.
"""

from typing import Any

import numpy as np
from gymnasium import spaces

from cardnight.envs.compiled import blocks
from cardnight.envs.compiled.arrays import Array
from cardnight.envs.compiled.compiling import Struct, compiled
from cardnight.envs.engine import events
from cardnight.envs.engine.events import RING
from cardnight.validation import whole_number

MAX_HISTORY = 10_000
COLUMNS = len(events.Event._fields)


def checked_length(history: object) -> int:
    return whole_number("history", history, 0, MAX_HISTORY)


def new_log(tables: int, length: int) -> Array:
    """A log that still holds an episode's last `length` events after the next episode is dealt."""
    return np.zeros((tables, 1 << (length + RING - 1).bit_length()), np.uint32)


def history_space(length: int, kinds: int, seats: int, cards: int) -> "spaces.Box[Any]":
    high = np.array([kinds, seats, cards, seats, events.MOST_NUMBERS], np.int32)
    return spaces.Box(0, np.tile(high, (length, 1)), dtype=np.int32)


@compiled
def collect(table: Struct, log: Array) -> None:
    if table.reported - table.collected > RING:
        raise RuntimeError("the rules reported more events in one step than the engine allows")
    for event in range(table.collected, table.reported):
        log[event & (len(log) - 1)] = table.events[event & (RING - 1)]
    table.collected = table.reported


@compiled
def write_history(table: Struct, log: Array, observer: int, rows: Array) -> None:
    """Fill the flat `rows` with the latest events: padding first, newest last, seats as places."""
    length = len(rows) // COLUMNS
    count = min(length, table.reported - table.episode_began)
    start, blank = (table.reported - count) & (len(log) - 1), length - count
    unwrapped = min(count, len(log) - start)
    blocks.clear(rows[: COLUMNS * blank])
    _write_run(log[start : start + unwrapped], observer, table.players, rows[COLUMNS * blank :])
    if count > unwrapped:
        rest = rows[COLUMNS * (blank + unwrapped) :]
        _write_run(log[: count - unwrapped], observer, table.players, rest)


@compiled
def _write_run(run: Array, observer: int, players: int, flat: Array) -> None:
    """This loop has no branch and a constant stride, so that LLVM vectorises it."""
    for row in range(len(run)):
        kind, seat, card, other, number = events.as_seen(run[row], observer)
        flat[COLUMNS * row] = kind
        flat[COLUMNS * row + 1] = _from(observer, seat, players)
        flat[COLUMNS * row + 2] = card
        flat[COLUMNS * row + 3] = _from(observer, other, players)
        flat[COLUMNS * row + 4] = number


@compiled
def _from(observer: int, seat: int, players: int) -> int:
    """Convert a seat to its place from `observer`, both stored as value + 1. No seat stays 0."""
    return (seat - observer + players * (seat <= observer)) * (seat > 0)
