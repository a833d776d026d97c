"""A real TensorBoard follows a run as it trains, and after it is resumed."""

import re
import subprocess
import sys
import time
from contextlib import contextmanager

import httpx
import pytest
from helpers.commands import TINY, before_each_update, run, succeed


@contextmanager
def tensorboard(folder, fast):
    """Gives a function that waits until these are the steps served."""
    flags = "--host", "127.0.0.1", "--port", "0", "--reload_interval", "1", "--logdir", folder
    command = [sys.executable, "-m", "tensorboard.main", f"--load_fast={fast}", *flags]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            found = (re.search(r"http://127[\d.:]+", line) for line in server.stderr)
            url = next(filter(None, found))[0] + "/data/plugin/scalars/scalars?run=a&tag=win_rate"

            def wait_for(steps):
                served, deadline = None, time.monotonic() + 60
                while served != steps and time.monotonic() < deadline:
                    reply = httpx.get(url, trust_env=False, timeout=60)
                    served = reply.is_success and [step for _, step, _ in reply.json()]
                    time.sleep(0.1)
                assert served == steps

            yield wait_for
        finally:
            server.terminate()


@pytest.mark.parametrize("fast", ["auto", "false"])  # Windows has only the slow loader.
def test_the_curve_grows_and_drops_the_steps_that_a_run_goes_back_on(
    tmp_path, empty_folder, monkeypatch, fast
):
    def watched(model):
        wait_for([*range(0, model.num_timesteps, 512)])
        if model.num_timesteps == 1536:
            patch.setattr("os.fsync", lambda _: sys.exit(9))  # As if killed: nothing is saved.
            sys.exit(9)

    monkeypatch.setattr("cardnight.training.curve.FREE_SECONDS", 1000)
    with tensorboard(tmp_path, fast) as wait_for:
        with monkeypatch.context() as patch:
            patch.setattr("cardnight.training.trainer.SECONDS_BETWEEN_CHECKPOINTS", 1000)
            before_each_update(patch, watched)
            assert run("train", *TINY, "--steps", 2048, "--out", "a").code == 9
        succeed("train", "--resume", "a", "--steps", 512)
        wait_for([0, 512])
