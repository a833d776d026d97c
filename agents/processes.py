"""Processes that never outlive this one: workers, agents in Python, and programs.

Each leads a process group, and `end` kills it with all that it started. A keeper process does the
same as soon as this one dies, by whatever cause, so a child that is stuck need not cooperate.
"""

import os
import re
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from multiprocessing import current_process, forkserver, resource_tracker
from types import ModuleType
from typing import Any

import psutil

if sys.platform == "linux":  # A fork of a server that has the package loaded starts at once.
    from multiprocessing.context import ForkServerContext as Context
    from multiprocessing.context import ForkServerProcess as Process
else:
    from multiprocessing.context import SpawnContext as Context
    from multiprocessing.context import SpawnProcess as Process

_KEPT: set[int] = set()
_LOCK = threading.RLock()
_SECONDS_TO_STOP = 5


class Child(Process):
    """A Python process that ignores Ctrl-C, and prints only to standard error."""

    def start(self) -> None:
        self.daemon, self._environment = True, dict(os.environ)
        current_process().daemon = False  # A pool's worker may start one too: the keeper ends it.
        Context().set_forkserver_preload(["cardnight.agents.preloaded"])
        with _LOCK, _only_our_imports(), _ctrl_c_held_back():
            super().start()
            _tell_keeper(self.pid)

    def run(self) -> None:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        if sys.platform != "win32":
            os.setsid()
        os.environ.clear()
        os.environ.update({"OMP_NUM_THREADS": "1"} | self._environment)  # A core for each child.
        os.dup2(2, 1)
        sys.stdout = sys.stderr
        self.daemon = False  # Or it could have no children of its own.
        super().run()

    def terminate(self) -> None:
        end(self.pid)


class Children(Context, ExitStack):
    """The context for a pool whose workers are each a `Child`. A `with` block's end is theirs."""

    def Process(self, **arguments: Any) -> Child:  # type: ignore[override]
        self.callback((child := Child(**arguments)).terminate)
        return child


def start_program(command: str | list[str]) -> "subprocess.Popen[bytes]":
    """A program with unbuffered pipes for its input and output."""
    pipe, environment = subprocess.PIPE, os.environ | {"PYTHONUNBUFFERED": "1"}
    with _LOCK:
        program = subprocess.Popen(
            command, 0, stdin=pipe, stdout=pipe, env=environment, start_new_session=True
        )
        _tell_keeper(program.pid)
    return program


def end(pid: int | None) -> None:
    """Kill a `Child` or a program, and all that it started."""
    with _LOCK:
        if pid in _KEPT:
            _kill(pid)
            _tell_keeper(pid)


@contextmanager
def ended_by_ctrl_c() -> Iterator[None]:
    """Python cannot heed Ctrl-C during a call into C, so the keeper ends a command stuck in one."""
    if threading.current_thread() is not threading.main_thread():  # Only that one hears signals.
        yield
        return
    pipe = _keeper().stdin.fileno()  # type: ignore[union-attr]
    if sys.platform != "win32":
        os.set_blocking(pipe, False)
    before = signal.set_wakeup_fd(pipe)  # Each signal writes its number there, at once.
    try:
        yield
    finally:
        signal.set_wakeup_fd(before)
        with suppress(OSError):
            os.write(pipe, b".")  # It is not stuck.


def _kill(pid: int) -> None:
    family = [pid]
    with suppress(psutil.Error):
        family += [each.pid for each in psutil.Process(pid).children(recursive=True)]
    for each in family:
        if sys.platform != "win32":
            with suppress(OSError):  # A group also has those whose parent is gone.
                os.killpg(each, signal.SIGKILL)
        with suppress(psutil.Error):
            psutil.Process(each).kill()


@contextmanager
def _only_our_imports() -> Iterator[None]:
    """A child started meanwhile finds modules as we do, and does not run the user's script."""
    paths = {"PYTHONPATH": os.pathsep.join(map(str, sys.path)), "PYTHONSAFEPATH": "1"}
    before = {name: os.environ[name] for name in paths if name in os.environ}
    main, sys.modules["__main__"] = sys.modules["__main__"], ModuleType("__main__")
    os.environ.update(paths)
    try:
        yield
    finally:
        sys.modules["__main__"] = main
        for name in paths:
            del os.environ[name]
        os.environ.update(before)


@contextmanager
def _ctrl_c_held_back() -> Iterator[None]:
    """Block SIGINT. A child started meanwhile inherits that, and is safe while it imports."""
    if sys.platform == "win32":
        yield
        return
    resource_tracker.ensure_running()  # Its start would lift the block.
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


@cache
def _keeper() -> "subprocess.Popen[bytes]":
    command, pipe = [sys.executable, "-P", __file__, str(os.getpid())], subprocess.PIPE
    return subprocess.Popen(command, 0, stdin=pipe, stdout=2, start_new_session=True)


def _tell_keeper(pid: Any) -> None:
    """The keeper hears of each process twice: when it starts, and when it has been ended."""
    _KEPT.symmetric_difference_update({pid})
    with suppress(OSError):
        _keeper().stdin.write(b"<%d>" % pid)  # type: ignore[union-attr]


def _forget_the_parents() -> None:
    _KEPT.clear()
    _keeper.cache_clear()
    vars(vars(forkserver)["_forkserver"])["_forkserver_pid"] = None


def _keep() -> None:
    """The keeper's work. Its input ends when its parent does."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    alarm = None
    while told := os.read(0, 2**20):
        for pid in re.findall(rb"<(\d+)>", told):
            _KEPT.symmetric_difference_update({int(pid)})
        if signal.SIGINT in told and not alarm:
            alarm = threading.Timer(_SECONDS_TO_STOP, os.kill, (int(sys.argv[1]), signal.SIGTERM))
            alarm.daemon = True
            alarm.start()
        if b"." in told and alarm:
            alarm = alarm.cancel()  # type: ignore[func-returns-value]
    for left in _KEPT:
        _kill(left)


if __name__ == "__main__":
    _keep()
elif sys.platform != "win32":
    os.register_at_fork(after_in_child=_forget_the_parents)
