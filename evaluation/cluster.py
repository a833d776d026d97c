"""Running jobs on a Ray cluster, whose nodes need cardnight installed and share no disk."""

import logging
import os
import socket
import sys
from collections.abc import Iterator
from itertools import islice
from typing import Any
from urllib.parse import urlsplit

import cloudpickle

from cardnight.agents.factories import FACTORY_MODULES
from cardnight.errors import AgentError, InputError, WorkerError
from cardnight.evaluation.job import LONGEST_WAIT, TRIES, IfLost, Job, T, give_up, run_pickled


def run_on_ray(queue: Iterator[Job[T]], address: str, if_lost: IfLost[T] = give_up) -> Iterator[T]:
    ray = _connect(address)
    for module in FACTORY_MODULES:  # The nodes may not have a user's own agent's code.
        cloudpickle.register_pickle_by_value(sys.modules[module])
    # Ray retries a task whose worker or node is lost, and still returns only one result.
    task = ray.remote(max_retries=TRIES - 1, scheduling_strategy="SPREAD")(run_pickled)
    lost = ray.exceptions.WorkerCrashedError, ray.exceptions.OutOfMemoryError
    running: dict[Any, Job[T]] = {}
    try:
        while True:
            room = 2 * max(int(ray.cluster_resources().get("CPU", 1)), 1) - len(running)
            running |= {
                task.remote(cloudpickle.dumps(job)): job for job in islice(queue, max(room, 0))
            }
            if not running:
                return
            for done in ray.wait([*running], timeout=LONGEST_WAIT)[0]:
                job = running.pop(done)
                try:
                    yield ray.get(done)
                except lost as error:
                    yield if_lost(job, WorkerError(f"a job failed on the Ray cluster: {error}"))
    except ray.exceptions.RayError as error:
        cause = getattr(error, "cause", error)
        if isinstance(cause, InputError | AgentError):
            raise cause from None
        raise WorkerError(f"a job failed on the Ray cluster: {cause}") from error
    finally:
        ray.shutdown()


def _connect(address: str) -> Any:
    _require_listener(address)
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    try:
        import ray
    except ImportError:
        raise InputError('--ray needs Ray: pip install ".[ray]" in the checkout') from None
    try:
        ray.init(address, log_to_driver=False, logging_level=logging.ERROR)
    except (ConnectionError, RuntimeError, ValueError) as error:
        raise WorkerError(f"cannot join the Ray cluster at {address}: {error}") from None
    return ray


def _require_listener(address: str) -> None:
    """Fail at once if nothing listens at the address: Ray would keep retrying for minutes."""
    if address == "auto":
        return
    try:
        where = urlsplit(address if "://" in address else f"//{address}")
        if not where.hostname or not where.port:
            raise ValueError
        socket.create_connection((where.hostname, where.port), timeout=10).close()
    except ValueError:
        forms = "HOST:PORT, ray://HOST:PORT or auto"
        raise InputError(f"a Ray address is {forms}, not {address!r}") from None
    except OSError as error:
        raise WorkerError(f"no Ray cluster answers at {address}: {error}") from None
