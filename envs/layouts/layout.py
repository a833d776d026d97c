"""A flat float32 array with named parts: the form of every observation and state."""

import math
from collections.abc import Sequence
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
    # A higher bound that only some options need. The others keep `high`, as stored models check it.
    widest: float = 0

    @property
    def size(self) -> int:
        return math.prod(self.shape)


class Layout:
    """`fields`, which `house_rules` follow in the arrays of a table that shows its rules."""

    _longer: "Layout | None" = None

    def __init__(self, *fields: Field, house_rules: Sequence[Field] = ()) -> None:
        self.fields = fields
        self._longer = Layout(*fields, *house_rules) if house_rules else None
        self.size = sum(field.size for field in fields)
        self.dtype = np.dtype([(field.name, np.float32, field.shape) for field in fields])

    def form(self, shows_rules: bool) -> "Layout":
        """The layout with its house rules, or without."""
        return self._longer if shows_rules and self._longer else self

    def form_of(self, shape: tuple[int, ...]) -> "Layout":
        """The form that an array of this shape has, if it has either."""
        return self.form(shape[-1:] == (self.form(True).size,))

    @property
    def lengths(self) -> str:
        """Its size in words, for a message."""
        return f"{self.size} values" + (
            f" ({self._longer.size} with house rules)" if self._longer else ""
        )

    @cached_property
    def bounds(self) -> tuple[Array, Array]:
        space = self.space(wide=True)
        return space.low, space.high

    def space(self, wide: bool = False) -> "spaces.Box[Any]":
        sizes = [field.size for field in self.fields]
        low = np.repeat(np.array([field.low for field in self.fields], np.float32), sizes)
        highs = [max(field.high, field.widest * wide) for field in self.fields]
        return spaces.Box(low, np.repeat(np.array(highs, np.float32), sizes), dtype=np.float32)

    def read(self, observation: Array) -> Struct:
        """View an `observation`, or an array of observations, with its fields as attributes.

        If the observation shows the house rules, their fields are among them.

        >>> hands = crazy_eights_v0.VIEW.read(crazy_eights_v0.batch(8).observations).hand
        """
        return self._structs(observation)[()]

    def _structs(self, observation: Array) -> Struct:
        try:
            flat = np.ascontiguousarray(observation, np.float32)
        except (TypeError, ValueError):
            given = type(observation).__name__
            raise InputError(f"an observation has {self.lengths}, not a {given}") from None
        form = self.form_of(flat.shape)
        if flat.shape[-1:] != (form.size,):
            raise InputError(f"an observation has {self.lengths}, not shape {flat.shape}")
        return flat.view(form.dtype).view(np.recarray)[..., 0]

    def markdown(self) -> str:
        """The table of fields, as the docs show it."""
        lines = ["| index | field | shape | range | meaning |", "|---|---|---|---|---|"]
        start = 0
        for field in self.form(True).fields:
            index = f"{start}–{start + field.size - 1}" if field.size > 1 else f"{start}"
            shape = " × ".join(map(str, field.shape)) or "1"
            span = f"{field.low:g} to {max(field.high, field.widest):g}"
            lines.append(f"| {index} | `{field.name}` | {shape} | {span} | {field.meaning} |")
            start += field.size
        return "\n".join(lines)
