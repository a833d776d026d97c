"""Numba's disk cache, made so that no fault of the disk can stop a program.

Numba has no public way to replace a cache, hence its upper bound in pyproject.toml.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from numba.core.caching import FunctionCache


class _Cache(FunctionCache):  # type: ignore[misc]
    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            return super().load_overload(signature, context)
        except Exception:  # A damaged pickle can raise anything. With `None`, Numba compiles.
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: Any, code: Any) -> None:
        with suppress(Exception):  # The disk is full, or a damaged index cannot be replaced.
            super().save_overload(signature, code)


def keep_on_disk(compiler: Any, function: Callable[..., Any]) -> None:
    with suppress(RuntimeError):  # Neither the install nor the user's cache folder is writable.
        compiler._cache = _Cache(function)
