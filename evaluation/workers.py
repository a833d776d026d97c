"""Running independent jobs: in this process, on local worker processes, or on a Ray cluster."""

import itertools
import os
import time
from collections.abc import Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from dataclasses import dataclass

import cloudpickle

from cardnight.agents.processes import Children
from cardnight.errors import InputError, WorkerError
from cardnight.evaluation.cluster import run_on_ray
from cardnight.evaluation.job import LONGEST_WAIT, TRIES, IfLost, Job, T, give_up, run_pickled
from cardnight.validation import whole_number

_MOST_PROCESSES = 61  # Windows allows no more.
_WORTH_STARTING_PROCESSES = 5.0  # Seconds of work.
_KEYS = itertools.count()


@dataclass(frozen=True)
class Workers:
    """Where jobs run: on a number of local `processes`, or on the Ray cluster at address `ray`.

    With `processes=None`, jobs start in this process, and move to one process per core if slow.

    >>> workers = Workers(processes=1)
    """

    processes: int | None = None
    ray: str | None = None

    def __post_init__(self) -> None:
        if self.processes is not None:
            whole_number("workers", self.processes, low=1, high=_MOST_PROCESSES)
            if self.ray is not None:
                raise InputError("give a number of local processes or a Ray address, not both")

    def run(
        self, jobs: Iterable[Job[T]], count: int, long: bool = False, if_lost: IfLost[T] = give_up
    ) -> Iterator[T]:
        """Run `jobs`, of which there are `count`, and yield each result as it finishes.

        `long` says that the jobs are slow, so workers start at once. A job that keeps killing its
        worker raises `WorkerError`, unless `if_lost` (given the job and error) returns a result.

        >>> list(workers.run([lambda: 6 * 7], count=1))
        [42]
        """
        queue = iter(jobs)
        if self.ray is not None and count:
            yield from run_on_ray(queue, self.ray, if_lost)
            return
        processes = min(self.processes or available_cores(), count)
        if processes <= 1:
            yield from (job() for job in queue)
            return
        if self.processes is None and not long:
            yield from _run_while_short(queue, count)
        yield from _run_on_processes(queue, processes, if_lost)


IN_PROCESS = Workers(1)


def available_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, _MOST_PROCESSES)


def _run_while_short(queue: Iterator[Job[T]], count: int) -> Iterator[T]:
    for done, job in enumerate(queue, 1):
        started = time.monotonic()
        yield job()
        took = time.monotonic() - started
        # The first job may have spent its time on loading compiled code.
        if done > 1 and took * (count - done) > _WORTH_STARTING_PROCESSES:
            return


def _run_on_processes(queue: Iterator[Job[T]], processes: int, if_lost: IfLost[T]) -> Iterator[T]:
    while True:
        unfinished: dict[int, Job[T]] = {}
        with suppress(BrokenProcessPool):
            yield from _run_on_one_pool(queue, unfinished, processes)
            return
        for job in unfinished.values():  # Any of them may be the one that killed its worker.
            yield _run_alone(job, if_lost)


def _run_alone(job: Job[T], if_lost: IfLost[T]) -> T:
    for _ in range(TRIES - 1):
        with suppress(BrokenProcessPool):
            [result] = _run_on_one_pool(iter([job]), {}, 1)
            return result
    return if_lost(job, WorkerError(f"worker processes died {TRIES} times in a row"))


def _run_on_one_pool(
    queue: Iterator[Job[T]], unfinished: dict[int, Job[T]], processes: int
) -> Iterator[T]:
    """Each job stays in `unfinished` until its result is yielded, so that it can be retried."""
    children, running = Children(), dict[Future[T], int]()
    with ProcessPoolExecutor(processes, children) as pool, children:
        while True:
            for job in itertools.islice(queue, 2 * processes - len(unfinished)):
                unfinished[next(_KEYS)] = job
            if not unfinished:
                return
            for key in [key for key in unfinished if key not in running.values()]:
                running[pool.submit(run_pickled, cloudpickle.dumps(unfinished[key]))] = key
            for future in wait(running, LONGEST_WAIT, FIRST_COMPLETED).done:
                result = future.result()
                del unfinished[running.pop(future)]
                yield result
