"""A job: a picklable function of no arguments.

A job holds all its inputs and returns all its outputs, so it gives the same result wherever it
runs.
"""

from collections.abc import Callable
from typing import Any, NoReturn, TypeVar

import cloudpickle

from cardnight.errors import WorkerError

T = TypeVar("T")
Job = Callable[[], T]

TRIES = 4  # Attempts at a job whose worker keeps dying.
LONGEST_WAIT = 0.5  # Seconds. On Windows, Ctrl-C cannot interrupt a wait with no timeout.

# Called with a job whose worker died on every attempt. It raises, or returns a substitute result.
IfLost = Callable[[Any, WorkerError], T]


def give_up(_job: object, error: WorkerError) -> NoReturn:
    raise error


def run_pickled(job: bytes) -> Any:
    return cloudpickle.loads(job)()
