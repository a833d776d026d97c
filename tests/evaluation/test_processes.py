"""Nothing outlives the command."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

import cardnight
from cardnight.envs import crazy_eights_v0
from cardnight.evaluation import Contest

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="uses POSIX signals")

# It leaves a child, a child in a session of its own and an orphan, and then holds the GIL.
STUCK = """
import os, subprocess
def act(observation):
    children = [subprocess.Popen(["sleep", "999"], start_new_session=each).pid for each in (0, 1)]
    os.system("sleep 999 & echo $! >> pids")
    print(os.getpid(), *children, "stuck", file=open("pids", "a"), flush=True)
    sum(range(10**15))
if __name__ == "__main__":
    act(input())
"""


@pytest.fixture(autouse=True)
def stuck(empty_folder):
    Path("stuck.py").write_text(STUCK)
    Path("pids").touch()


def noted():
    return [int(word) for word in Path("pids").read_text().split() if word.isdigit()]


def eventually(is_so):
    deadline = time.monotonic() + 120
    while not is_so():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize(
    ("stop", "words"),
    [
        ("SIGINT", ["stuck.py", "--move-time", "999", "--workers", "1"]),
        ("SIGTERM", ["stuck.py", "--workers", "2"]),
        ("SIGKILL", [f"cmd:{sys.executable} stuck.py", "--move-time", "999", "--workers", "2"]),
    ],
)
def test_nothing_is_left_when_the_command_is_stopped(stop, words):
    script = Path(cardnight.__file__).with_name("evaluate.py")
    command = psutil.Popen(
        [sys.executable, script, *words], stderr=subprocess.PIPE, start_new_session=True
    )
    eventually(lambda: "stuck" in Path("pids").read_text())
    family = [each.pid for each in command.children(recursive=True)]
    os.killpg(command.pid, getattr(signal, stop))  # As a terminal or a batch system does.
    said = command.communicate(timeout=60)[1]  # This also waits for all who share its stderr.
    eventually(lambda: all(map(is_gone, [*family, *noted()])))
    assert b"Traceback" not in said
    assert stop != "SIGINT" or (command.returncode, b"Stopped." in said) == (130, True)


def test_the_children_of_an_agent_that_runs_out_of_time_end_with_it():
    found = Contest(crazy_eights_v0.env(), 2, move_time=0.1).versus("stuck.py", "random")
    assert found.conduct["stuck.py"].timeouts == 2
    assert len(noted()) == 8
    eventually(lambda: all(map(is_gone, noted())))


def test_ctrl_c_ends_a_command_that_is_itself_stuck():
    Path("stuck.py").write_text(
        "def act(seen):\n    print(1, file=open('pids', 'w'), flush=True)\n    sum(range(10**15))"
    )
    script = Path(cardnight.__file__).with_name("evaluate.py")
    command = subprocess.Popen([sys.executable, script, "stuck.py", "--workers", "1"])
    try:
        eventually(noted)
        command.send_signal(signal.SIGINT)
        assert command.wait(60) != 0
    finally:
        command.kill()


def test_a_caller_that_catches_ctrl_c_lives_on():
    Path("stuck.py").write_text("import os\ndef act(seen):\n    os.kill(os.getpid(), 2)")
    code = """
import sys, time
from cardnight import evaluate
sys.argv[1:] = "stuck.py", "--workers", "1"
try:
    evaluate.main()
except SystemExit:
    time.sleep(5.5)
"""
    assert subprocess.run([sys.executable, "-c", code], capture_output=True).returncode == 0


def test_an_agent_can_be_timed_in_the_workers_of_a_users_own_pool():
    code = """
import multiprocessing
from cardnight.envs import crazy_eights_v0
from cardnight.evaluation import Contest
def games(seed):
    contest = Contest(crazy_eights_v0.env(), 2, seed, move_time=9)
    return contest.versus(lambda seen: seen["action_mask"].argmax(), "random").results[0].games
print(games(0), *multiprocessing.get_context("fork").Pool(1).map(games, [1]), games(2))
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.stdout == "2 2 2\n", done.stderr


def test_a_flood_of_printing_is_cut_short():
    Path("loud.py").write_text("def act(observation):\n    print('x' * 10**6)\n    return 'draw'\n")
    script = Path(cardnight.__file__).with_name("evaluate.py")
    words = "--tournament", "loud.py", "random", "--games", "8"
    said = subprocess.run([sys.executable, script, *words], capture_output=True, check=True).stderr
    assert 10_000 < len(said) < 11_000
    assert b"is left out" in said
