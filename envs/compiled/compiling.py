"""The decorators that have Numba compile the project's functions."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

import numba
from numba.core.ccallback import CFunc
from numba.core.registry import CPUDispatcher
from numba.core.sigutils import normalize_signature

from cardnight.envs.compiled.disk_cache import kept_on_disk
from cardnight.envs.compiled.inlining import inlined

F = TypeVar("F", bound=Callable[..., Any])

# One row of a structured array, with its fields as attributes. Type checkers cannot see them.
Struct = Any

# Compiled code allocates nothing, so it can go without reference counting, which is slow.
_OPTIONS = {"nopython": True, "_nrt": False, "error_model": "numpy", "fastmath": False}

if numba.config.DISABLE_JIT:
    raise ImportError("cardnight's rules run only when compiled: unset NUMBA_DISABLE_JIT")


def compiled(function: F) -> F:
    """Mark a function that compiled code calls. It stays an ordinary function in Python."""
    vars(function)["_numba_type_"] = inlined(function, _OPTIONS)
    return function


def compiled_if_it_has(field: str) -> Callable[[F], F]:
    """Like `compiled`, but a call whose struct lacks `field` compiles to the constant `False`."""

    def decorate(function: F) -> F:
        @wraps(function)
        def call(struct: Struct, *rest: Any) -> Any:
            return field in struct.dtype.names and function(struct, *rest)

        vars(call).update(_numba_type_=inlined(function, _OPTIONS, field), needs_field=field)
        return cast(F, call)

    return decorate


class _Kernel(CPUDispatcher):  # type: ignore[misc]
    variant = ""

    def compile(self, signature: Any) -> Any:
        arguments = tuple(normalize_signature(signature)[0])
        if arguments in self.overloads:
            return self.overloads[arguments].entry_point
        with kept_on_disk(self, self.py_func, arguments, self.variant):
            return super().compile(arguments)


def kernel(function: F, variant: str = "") -> F:
    """Compile a function that Python calls, on first use, and keep the result on disk.

    `variant` goes in the cache files' names. It is, say, the game that a closure was built for.
    """
    code = _Kernel(function, targetoptions={"nogil": True, "no_cfunc_wrapper": True, **_OPTIONS})
    code.variant = variant
    return cast(F, code)


def callback(function: Callable[..., Any], signature: Any, variant: str) -> Any:
    """Like `kernel`, but compiled at once, for kernels to call by its `address`."""
    code = CFunc(function, (signature.args, signature.return_type), {}, dict(_OPTIONS))
    with kept_on_disk(code, function, signature, variant):
        code.compile()
    return code


def entry_point(function: F, *example: Any) -> F:
    """A kernel's code for the argument types in `example`. Calls skip Numba's type dispatch."""
    return cast(F, cast(Any, function).compile(tuple(map(numba.typeof, example))))
