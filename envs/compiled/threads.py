"""Dividing the rows of a task among threads. Kernels and torch release the GIL while they work.

The threads sleep while they wait. Spinning, as OpenMP's do, would stall on a busy machine.
"""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from functools import cache
from typing import Any, TypeVar

import numpy as np

from cardnight.envs.compiled.arrays import Array

T = TypeVar("T")

MAX_THREADS = 256
# The fewest rows that are worth waking a thread for, by the work on each: reading a few fields,
# a step or an observation, a deal or a menu, and a network's decision.
LIGHT, USUAL, HEAVY, HEAVIEST = 4096, 1024, 256, 32


@cache
def _pool(_process: int) -> ThreadPoolExecutor:
    """One for each process, because threads do not survive a fork."""
    return ThreadPoolExecutor(MAX_THREADS, "cardnight")


def spans(rows: int, threads: int, least: int = USUAL) -> list[slice]:
    """Equal spans of rows, one for each thread that would have at least `least` of them."""
    count = max(min(threads, rows // least), 1) if threads > 1 else 1
    return [slice(rows * each // count, rows * (each + 1) // count) for each in range(count)]


def together(work: Callable[[Any], T], parts: list[Any]) -> list[T]:
    """The result of `work` for each part. This thread also takes any that no other has begun."""
    if len(parts) == 1:
        return [work(parts[0])]
    others = [_pool(os.getpid()).submit(work, part) for part in parts[1:]]
    try:
        results = [work(parts[0])]
        for part, other in zip(parts[1:], others, strict=True):
            results.append(work(part) if other.cancel() else other.result())
        return results
    except BaseException:
        wait([other for other in others if not other.cancel()])
        raise


def by_rows(
    threads: int, kernel: Callable[..., object], *arrays: Array, least: int = USUAL
) -> None:
    """Call a `kernel` that treats each row of `arrays` apart from the others."""
    if threads == 1 or len(parts := spans(len(arrays[0]), threads, least)) == 1:
        kernel(*arrays)
    else:
        together(lambda rows: kernel(*(each[rows] for each in arrays)), parts)


def in_order(work: Callable[[slice, Array], object], parts: list[slice], rng: Array) -> None:
    """Do `work` on each span of rows, with the random numbers that one thread would have drawn.

    A generator's state only counts its draws. So each thread skips ahead, on the guess that all
    rows draw as many as the first. Where that guess mattered and was wrong, the span is done again.
    """
    if len(parts) == 1:
        work(parts[0], rng)
        return
    work(slice(1), after_one := rng.copy())
    starts = [rng + (after_one - rng) * np.uint64(rows.start) for rows in parts]
    ends = [each.copy() for each in starts]
    together(lambda part: work(*part), [*zip(parts, ends, strict=True)])
    for rows, start, end in zip(parts, starts, ends, strict=True):
        if start[0] in (rng[0], end[0]):
            rng += end - start
        else:
            work(rows, rng)
