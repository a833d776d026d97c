import multiprocessing
import os
import signal
from functools import partial

import pytest

from cardnight.errors import WorkerError
from cardnight.evaluation import Workers, workers


def test_a_lost_workers_job_is_run_again_and_counted_once(tmp_path):
    def job(number):
        if number == 2 and not (tmp_path / "died").exists():
            (tmp_path / "died").touch()
            os._exit(1)
        return number

    results = list(Workers(2).run([partial(job, number) for number in range(7)], 7))
    assert (tmp_path / "died").exists()
    assert sorted(results) == list(range(7))


def test_a_job_that_always_kills_its_worker_is_given_up(monkeypatch):
    monkeypatch.setattr(workers, "TRIES", 2)
    with pytest.raises(WorkerError, match="died 2 times"):
        list(Workers(2).run([partial(os._exit, 1)] * 2, 2))


def test_the_other_jobs_outlive_one_that_is_lost_for_good(monkeypatch):
    monkeypatch.setattr(workers, "TRIES", 2)
    jobs = [partial(os._exit, 1), partial(str, "done")]
    assert sorted(Workers(2).run(jobs, 2, True, lambda job, error: "lost")) == ["done", "lost"]


def test_workers_that_are_starting_ignore_ctrl_c_and_no_wait_is_endless(monkeypatch, capfd):
    """Windows does not interrupt a wait that has no limit."""
    wait, limits = workers.wait, []

    def interrupting(futures, timeout, when):
        limits.append(timeout)
        for child in multiprocessing.active_children():
            os.kill(child.pid, signal.SIGINT)
        return wait(futures, timeout / 10, when)

    monkeypatch.setattr(workers, "wait", interrupting)
    monkeypatch.setattr(workers, "TRIES", 1)
    assert list(Workers(2).run([int] * 2, 2, long=True)) == [0, 0]
    assert (capfd.readouterr().err, max(limits) <= 1) == ("", True)
