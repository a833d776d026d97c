"""A job: a picklable function of no arguments.

It carries all that it needs and returns all that it makes, so it gives the same result wherever
it runs.
"""

from collections.abc import Callable
from typing import Any, NoReturn, TypeVar

import cloudpickle

from cardnight.errors import WorkerError

T = TypeVar("T")
Job = Callable[[], T]

TRIES = 4  # For a job whose worker is lost.
LONGEST_WAIT = 0.5  # Seconds. On Windows, Ctrl-C does not end a wait that has no limit.

# Is given a job that lost its worker on every try. It raises, or stands in for the result.
IfLost = Callable[[Any, WorkerError], T]


def give_up(_job: object, error: WorkerError) -> NoReturn:
    raise error


def run_pickled(job: bytes) -> Any:
    return cloudpickle.loads(job)()
