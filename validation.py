"""Checks on single values from outside. Each returns the value as a plain Python type."""

import math
from collections.abc import Sequence
from numbers import Integral, Real

import numpy as np

from cardnight.errors import InputError, unknown


def whole_number(name: str, value: object, low: float, high: float = math.inf) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or not low <= int(value) <= high:
        raise InputError(f"{name} must be a whole number {_span(low, high)}, not {value!r}")
    return int(value)


def real_number(name: str, value: object, low: float, high: float = math.inf) -> float:
    is_number = isinstance(value, Real) and not isinstance(value, bool) and math.isfinite(value)
    if not is_number or not low <= float(value) <= high:  # type: ignore[arg-type]
        raise InputError(f"{name} must be a number {_span(low, high)}, not {value!r}")
    return float(value)  # type: ignore[arg-type]


def flag(name: str, value: object) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise InputError(f"{name} must be true or false, not {value!r}")
    return bool(value)


def one_of(name: str, value: object, choices: Sequence[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        raise unknown(name, value, choices)
    return value


def _span(low: float, high: float) -> str:
    return f"of at least {low:,}" if high == math.inf else f"from {low:,} to {high:,}"
