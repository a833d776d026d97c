import os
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
