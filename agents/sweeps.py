"""The runs that a sweep's config stands for: every seed for every point of its grid."""

import json
import math
from collections.abc import Iterator
from itertools import product
from typing import Any, NamedTuple

from cardnight.envs.games import option_specs
from cardnight.errors import InputError

SWEEP_FILE = "sweep.toml"
MAX_RUNS = 10_000

Values = dict[str, Any]


class SweepRun(NamedTuple):
    name: str  # Of its folder.
    point: str  # The grid's values, in words.
    changes: Values
    seed: int


def sets_several(axis: str, point: object) -> bool:
    """A TOML table sets several keys together, so its axis may have any name but `powers`."""
    return isinstance(point, dict) and getattr(option_specs().get(axis), "kind", None) is not dict


def in_words(changes: Values) -> str:
    return ", ".join(f"{name}={json.dumps(value, default=str)}" for name, value in changes.items())


def runs_of(values: Values) -> Iterator[SweepRun]:
    if "seed" in values and "seeds" in values:
        raise InputError("give seed or seeds, not both")
    seeds, grid = values.get("seeds", [values.get("seed", 0)]), values.get("grid", {})
    if not isinstance(grid, dict) or "seed" in grid:
        raise InputError("grid is a table of lists, such as entropy = [0, 0.01]; seeds go in seeds")
    for name, axis in {"seeds": seeds, **grid}.items():
        if not isinstance(axis, list) or not axis or len({*map(repr, axis)}) < len(axis):
            raise InputError(f"{name} must be a list of different values to try, not {axis!r}")
    if (count := math.prod(map(len, [seeds, *grid.values()]))) > MAX_RUNS:
        raise InputError(
            f"a sweep has at most {MAX_RUNS:,} runs, and this one would have {count:,}"
        )
    for number, point in enumerate(product(*grid.values()), 1):
        changes: Values = {}
        for name, value in zip(grid, point, strict=True):
            changes |= value if sets_several(name, value) else {name: value}
        label = in_words(changes)
        yield from (SweepRun(f"point-{number}-seed-{seed}", label, changes, seed) for seed in seeds)
