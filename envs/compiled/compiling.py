"""How the project's functions are compiled with Numba, and cached."""

import hashlib
from collections.abc import Callable
from functools import cache, wraps
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.core.ccallback import CFunc
from numba.extending import overload

from cardnight.aliases import takes_luck
from cardnight.envs.compiled.disk_cache import keep_on_disk

F = TypeVar("F", bound=Callable[..., Any])

# One row of a structured array, with its fields as attributes. Checkers cannot see the fields.
Record = Any

_ROOT = Path(__file__).resolve().parents[2]
# Compiled code allocates nothing, so it can go without reference counting, which is slow.
_OPTIONS = {"_nrt": False, "error_model": "numpy"}
# Numba's settings that change the code, and that its own cache would overlook.
_SETTINGS = ("BOUNDSCHECK", "DEBUGINFO_DEFAULT", "LOOP_VECTORIZE", "OPT", "SLP_VECTORIZE")

if numba.config.DISABLE_JIT:
    raise ImportError("cardnight's rules run only when compiled: unset NUMBA_DISABLE_JIT")


def compiled(function: F) -> F:
    """Mark a function that compiled code calls. It stays an ordinary function in Python."""
    _fingerprint(function)  # Read the sources now: they may be edited before a kernel is made.
    called = takes_luck(function)
    overload(called, {"forceinline": True, **_OPTIONS}, strict=False)(lambda *_, **__: function)
    return called


def compiled_if_it_has(field: str) -> Callable[[F], F]:
    """`compiled`, but a call with a record that lacks this field is `False`, and costs nothing."""

    def decorate(function: F) -> F:
        @wraps(function)
        def call(record: Record, *rest: Any) -> Any:
            return field in record.dtype.names and function(record, *rest)

        def choose(record: Any, *_: Any) -> Any:
            return function if field in record.fields else lambda *_: False

        overload(call, {"forceinline": True, **_OPTIONS}, strict=False)(choose)
        return cast(F, call)

    return decorate


def kernel(function: F, variant: str = "") -> F:
    """Compile a function that Python calls, on first use, and keep the result on disk.

    Numba notices a change only in the kernel's own file, so the cache is named after a hash
    of every source that the kernel may use. A kernel made by a factory needs its own
    `variant`: two processes that fill one cache entry with different code can mix them up.
    """
    return cast(F, _cached(numba.njit(nogil=True, **_OPTIONS)(function), function, variant))


def callback(function: Callable[..., Any], signature: Any, variant: str) -> Any:
    """Like `kernel`, but compiled at once, for kernels to call by its `address`."""
    code = CFunc(function, (signature.args, signature.return_type), {}, dict(_OPTIONS))
    _cached(code, function, variant).compile()
    return code


def entry_point(function: F, *example: Any) -> F:
    """A kernel for arguments just like these. Its calls skip Numba's look at their types."""
    return cast(F, cast(Any, function).compile(tuple(map(numba.typeof, example))))


def _cached(compiler: Any, function: Callable[..., Any], variant: str) -> Any:
    function.__qualname__ = f"{function.__name__}_{variant}_{_fingerprint(function)}"
    keep_on_disk(compiler, function)
    return compiler


def _fingerprint(function: Callable[..., Any]) -> str:
    """A hash of the function's package, and of those whose compiled code it may call."""
    root, _, module = function.__module__.partition(".")
    package = module.partition(".")[0] if root == "cardnight" else "envs"
    return _hash_of(("envs",) if package == "envs" else ("envs", "agents", package))


@cache
def _hash_of(packages: tuple[str, ...]) -> str:
    digest = hashlib.sha256(repr([getattr(numba.config, name) for name in _SETTINGS]).encode())
    for package in packages:
        digest.update(_sources(package))
    return digest.hexdigest()[:12]


@cache
def _sources(package: str) -> bytes:
    files = sorted(path for path in (_ROOT / package).rglob("*.py") if path.is_file())
    return b"".join(hashlib.sha256(path.read_bytes()).digest() for path in files)


def on_first_compile(announce: Callable[[], None]) -> None:
    """Call `announce` once, when this process first has to compile for want of a cache."""

    class Listener(event.Listener):  # type: ignore[misc]
        announced = False

        def on_start(self, _: object) -> None:
            if not self.announced:
                self.announced = True
                announce()

        def on_end(self, _: object) -> None:
            pass

    event.register("numba:compile", Listener())
