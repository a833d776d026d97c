"""A job: a picklable function of no arguments.

It carries all that it needs and returns all that it makes, so it gives the same result wherever
it runs.
"""

from collections.abc import Callable
from typing import Any, TypeVar

import cloudpickle

T = TypeVar("T")
Job = Callable[[], T]

TRIES = 4  # For a job whose worker is lost.


def run_pickled(job: bytes) -> Any:
    return cloudpickle.loads(job)()
