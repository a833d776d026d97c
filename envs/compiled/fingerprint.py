"""A hash of everything that goes into a function's machine code, whichever file defines it.

The hash is of the functions and constants in memory, which are what Numba compiles. So it changes
with any constant that the function uses, and does not change when unrelated code is edited.
"""

import hashlib
import inspect
import sys
from collections.abc import Iterator
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import llvmlite  # type: ignore[import-untyped]
import numba
import numpy as np

_LIBRARIES = {"llvmlite", "numba", "numpy", *sys.stdlib_module_names}
# Numba's settings that change the code, and that its own cache would overlook.
_SETTINGS = ("BOUNDSCHECK", "DEBUGINFO_DEFAULT", "LOOP_VECTORIZE", "OPT", "SLP_VECTORIZE")
_OF_A_CLASS = "_fields", "_field_defaults", "__members__"  # Named tuples and enums.
# The files in this folder control compilation itself, so their whole source is hashed.
_PLUMBING = [path.read_bytes() for path in sorted(Path(__file__).parent.glob("[a-z]*.py"))]


def fingerprint(function: Any, signature: Any) -> str:
    settings = [getattr(numba.config, name) for name in _SETTINGS]
    digest = hashlib.sha256(b"".join(_PLUMBING))
    versions = sys.version, np.__version__, llvmlite.__version__
    for part in function.__module__, signature, settings, versions, *_parts(function, {}):
        digest.update(f"{part!r}\n".encode())
    return digest.hexdigest()[:16]


def _parts(value: Any, met: dict[Any, int]) -> Iterator[Any]:
    """Plain values to hash for `value`. A function already in `met` gives only its number."""
    if isinstance(value, np.ndarray):
        yield value.dtype, value.shape, value.tobytes()
    elif isinstance(value, tuple):
        yield type(value).__name__, getattr(value, "_fields", len(value))
        for each in value:
            yield from _parts(each, met)
    elif isinstance(value, frozenset):
        yield sorted(map(repr, value))
    elif isinstance(value, type):
        yield value, [getattr(value, name, None) for name in _OF_A_CLASS]
    elif callable(value):
        yield from _parts_of_function(value, met)
    else:
        yield value.__name__ if isinstance(value, ModuleType) else value


def _parts_of_function(value: Any, met: dict[Any, int]) -> Iterator[Any]:
    function = inspect.unwrap(value)
    if not isinstance(function, FunctionType) or _is_library(function.__module__):
        yield getattr(function, "__qualname__", function)
    elif function in met:
        yield met[function]
    else:
        met[function] = len(met)
        yield getattr(value, "targetoptions", None), getattr(value, "needs_field", None)
        # A callee with no Numba type is overloaded separately, probably in its own file: hash that.
        if len(met) > 1 and not hasattr(value, "_numba_type_"):
            yield _source_of(function)
        cells = [cell.cell_contents for cell in function.__closure__ or ()]
        names = [name for code in _codes(function.__code__) for name in code.co_names]
        for code in _codes(function.__code__):
            yield code.co_code, code.co_names, code.co_varnames, code.co_exceptiontable
            constants = [each for each in code.co_consts if not isinstance(each, CodeType)]
            yield from _parts(tuple(c for c in constants if c is not function.__doc__), met)
        used = [function.__globals__[name] for name in names if name in function.__globals__]
        yield from _parts((function.__defaults__, *_with_attributes(cells + used, names)), met)


def _codes(code: CodeType) -> Iterator[CodeType]:
    yield code
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _codes(inner)


def _with_attributes(values: list[Any], names: list[str]) -> list[Any]:
    """Add to `values` each attribute of a module in `values` that is among the code's `names`."""
    opened = set()
    for value in values:  # The list grows as we go, to follow `package.module.name`.
        if isinstance(value, ModuleType) and value not in opened:
            opened.add(value)
            if not _is_library(value.__name__):
                values += [vars(value)[name] for name in names if name in vars(value)]
    return values


def _is_library(module: str | None) -> bool:
    return (module or "").partition(".")[0] in _LIBRARIES


def _source_of(function: FunctionType) -> bytes:
    path = Path(function.__code__.co_filename)
    return path.read_bytes() if path.is_file() else b""
