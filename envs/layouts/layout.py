"""A flat float32 array with named parts: the form of every observation and state."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from gymnasium import spaces

from cardnight.envs.compiled.arrays import Array
from cardnight.envs.compiled.compiling import Struct
from cardnight.errors import InputError


@dataclass(frozen=True)
class Field:
    name: str
    shape: tuple[int, ...]
    high: float
    meaning: str
    low: float = 0

    @property
    def size(self) -> int:
        return math.prod(self.shape)


class Layout:
    def __init__(self, *fields: Field) -> None:
        self.fields = fields
        self.size = sum(field.size for field in fields)
        self.dtype = np.dtype([(field.name, np.float32, field.shape) for field in fields])

    @cached_property
    def bounds(self) -> tuple[Array, Array]:
        space = self.space()
        return space.low, space.high

    def space(self) -> "spaces.Box[Any]":
        sizes = [field.size for field in self.fields]
        low = np.repeat(np.array([field.low for field in self.fields], np.float32), sizes)
        high = np.repeat(np.array([field.high for field in self.fields], np.float32), sizes)
        return spaces.Box(low, high, dtype=np.float32)

    def read(self, observation: Array) -> Struct:
        """View an `observation`, or an array of observations, with its fields as attributes.

        >>> hands = crazy_eights_v0.VIEW.read(crazy_eights_v0.batch(8).observations).hand
        """
        return self._structs(observation)[()]

    def _structs(self, observation: Array) -> Struct:
        try:
            flat = np.ascontiguousarray(observation, np.float32)
        except (TypeError, ValueError):
            given = type(observation).__name__
            raise InputError(f"an observation has {self.size} values, not a {given}") from None
        if flat.shape[-1:] != (self.size,):
            raise InputError(f"an observation has {self.size} values, not shape {flat.shape}")
        return flat.view(self.dtype).view(np.recarray)[..., 0]

    def markdown(self) -> str:
        """The table of fields, as the docs show it."""
        lines = ["| index | field | shape | range | meaning |", "|---|---|---|---|---|"]
        start = 0
        for field in self.fields:
            index = f"{start}–{start + field.size - 1}" if field.size > 1 else f"{start}"
            shape = " × ".join(map(str, field.shape)) or "1"
            span = f"{field.low:g} to {field.high:g}"
            lines.append(f"| {index} | `{field.name}` | {shape} | {span} | {field.meaning} |")
            start += field.size
        return "\n".join(lines)
