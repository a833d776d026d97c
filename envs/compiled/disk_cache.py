"""Numba's disk cache, adapted so that nothing is compiled twice and no disk error is fatal.

Numba has no public way to replace a cache, hence its upper bound in requirements/envs.txt.
"""

import gc
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from numba.core.caching import FunctionCache, IndexDataCacheFile, NullCache
from numba.core.compiler_lock import global_compiler_lock
from numba.core.runtime import rtsys

from cardnight.envs.compiled.fingerprint import fingerprint

_PATIENCE = 120  # Seconds to wait for another process that is compiling the same kernel.

_announcers: list[Callable[[], None]] = []
_wanting: list[threading.Thread] = []  # The threads that are waiting for a kernel's code.
_missing: list[Any] = []  # The kernels that were not on disk, and are being compiled now.
_delays: list[float] = []  # The seconds that it took to get each kernel's code.


def on_first_compile(announce: Callable[[], None]) -> None:
    """Call `announce` once, when this process first finds that a kernel is not on disk."""
    _announcers.append(announce)


def waiting_for_compiler() -> list[threading.Thread]:
    """The threads that are compiling, or queueing behind one that is."""
    return _wanting[:] if _missing else []


def working_time() -> float:
    """A clock, in seconds, that leaves out the time spent on compiling and loading kernels."""
    return time.monotonic() - sum(_delays)


@contextmanager
def kept_on_disk(
    compiler: Any, function: Callable[..., Any], signature: Any, variant: str
) -> Iterator[None]:
    """In this context, a Numba `compiler` loads `function` from disk, or compiles and saves it."""
    with ExitStack() as held:
        _list(_wanting, threading.current_thread(), held)
        held.enter_context(global_compiler_lock)
        started = working_time()
        held.callback(lambda: _delays.append(working_time() - started))
        name = function.__name__.strip("<>")  # Windows cannot name a file after "<lambda>".
        # Numba names cache files and symbols by this, so it must be unique within the process.
        function.__qualname__ = f"{name}_{variant}_{fingerprint(function, signature)}"
        compiler._cache = _Cache(function, held)
        yield


def _list(listed: list[Any], entry: Any, held: ExitStack) -> None:
    listed.append(entry)
    held.callback(listed.remove, entry)


class _Cache:
    """The cache of one kernel and signature. Locks held during compilation are added to `held`."""

    def __init__(self, function: Callable[..., Any], held: ExitStack) -> None:
        self._held, self._files = held, NullCache()
        with suppress(RuntimeError, OSError):  # No folder for a cache is writable.
            self._files = _Files(function)
        self.cache_path = self._files.cache_path

    def load_overload(self, signature: Any, context: Any) -> Any:
        if (code := self._load(signature, context)) is not None:
            return code
        _list(_missing, self, self._held)
        if gc.isenabled():  # Garbage collection would take a tenth of Numba's compile time.
            gc.disable()
            self._held.callback(gc.enable)
        while _announcers:
            _announcers.pop()()
        if self.cache_path is None:
            return None
        from filelock import FileLock  # It is slow to import, and seldom needed.

        with suppress(OSError):
            self._held.enter_context(FileLock(self._files.lock, _PATIENCE))
        return self._load(signature, context)  # Whoever held the lock may have compiled it.

    def _load(self, signature: Any, context: Any) -> Any:
        try:
            return self._files.load_overload(signature, context)
        except Exception:  # A damaged pickle can raise anything. With `None`, Numba compiles.
            with suppress(OSError):
                self._files.flush()
            return None

    def save_overload(self, signature: Any, code: Any) -> None:
        with suppress(Exception):  # The disk is full, or a damaged index cannot be replaced.
            self._files.save_overload(signature, code)


class _Files(FunctionCache):  # type: ignore[misc]
    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        # Numba would also key on the function's line, and on when its file was last changed.
        self._cache_file = IndexDataCacheFile(self.cache_path, function.__qualname__, None)
        self.lock = Path(self.cache_path, f"{function.__qualname__}.lock")

    def load_overload(self, signature: Any, context: Any) -> Any:
        """Skip Numba's import of its whole compiler, which takes a third of a second."""
        rtsys.initialize(context)
        return self._load_overload(signature, context)

    def _index_key(self, _signature: Any, codegen: Any) -> Any:
        """Key on the CPU alone. Everything else is in the fingerprint, and so in the file names."""
        return codegen.magic_tuple()
