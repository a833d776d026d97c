"""The paths and names of release 0.1.0 that have changed since. Programs and pickles use them."""

import sys
from collections import namedtuple
from collections.abc import Callable
from functools import wraps
from importlib import import_module
from importlib.machinery import ModuleSpec
from importlib.util import spec_from_loader
from types import ModuleType
from typing import Any, TypeVar, cast

F = TypeVar("F", bound=Callable[..., Any])

# Each old module: the one that it now is, and any others that have names of its.
MOVED = {
    "agents.crazy_eights.counting": "envs.crazy_eights.counting",
    "agents.crazy_eights.features": "envs.crazy_eights.features",
    "agents.crazy_eights.imagining": (
        "agents.crazy_eights.determinization agents.crazy_eights.beliefs"
    ),
    "agents.features": "envs.engine.features",
    "agents.old_maid.features": "envs.old_maid.features",
    "envs.arrays": "envs.compiled.arrays",
    "envs.bitset": "envs.compiled.bitset",
    "envs.blocks": "envs.compiled.blocks",
    "envs.compiling": "envs.compiled.compiling",
    "envs.episode": "envs.engine.episode",
    "envs.faces": "envs.engine.api",
    "envs.game": "envs.engine.game envs.games",
    "envs.glyphs": "envs.rendering.picture",
    "envs.kernels": "envs.engine.kernels",
    "envs.layout": "envs.engine.layout",
    "envs.lone_seats": "envs.engine.learner_seats envs.one_seat",
    "envs.luck": "envs.compiled.rng envs.engine.seeds",
    "envs.options": "envs.engine.options",
    "envs.picture": "envs.rendering.picture",
    "envs.recycling": "aliases",
    "envs.scene": "envs.rendering.scene",
    "envs.seating": "envs.engine.seating",
    "envs.tables": "envs.engine.tables",
    "envs.vector_code": "envs.compiled.vector_code",
    "evaluation.jobs": "evaluation.workers",
    "rllib": "integrations.rllib",
    "table.crazy_eights": "table.games.crazy_eights",
    "table.game": "table.turns table.games.crazy_eights",
    "table.guards": "table.web.guards",
    "table.launch": "table.web.launch",
    "table.old_maid": "table.games.old_maid",
    "table.presenter": "table.games.presenter",
    "table.room": "table.web.room",
    "table.screen": "table.terminal.screen",
    "table.server": "table.web.server",
    "table.typed": "table.terminal.typed",
    "table.words": "envs.engine.words table.onlooker",
    "training.policy": "integrations.move_policy",
}
RENAMED = {
    "Imagination": "Determinizer",
    "LoneSeats": "LearnerSeats",
    "LUCK": "RNG",
    "lucks": "generators",
}
# What nothing here uses any more, by the module that it is asked of.
RETIRED: dict[str, dict[str, Any]] = {
    "agents.crazy_eights.determinization": {"WILD_CARD_POWER": -0.2},
    "agents.crazy_eights.search": {
        "EXPERT_BIAS": 0.023,
        "Playouts": namedtuple("Playouts", "agent seconds_per_decision bias"),
    },
    "table.coach": {"CLOSE_ENOUGH": 0.6},
}


class OldPaths:
    """Python's import system asks this about a module that has no file."""

    def find_spec(self, name: str, *_: Any) -> ModuleSpec | None:
        package, _dot, old = name.partition(".")
        is_old = package == "cardnight" and old in MOVED
        return spec_from_loader(name, self) if is_old else None  # type: ignore[arg-type]

    def create_module(self, _: ModuleSpec) -> None:
        """The default will do, since it is replaced."""

    def exec_module(self, module: ModuleType) -> None:
        paths = MOVED[module.__name__.removeprefix("cardnight.")].split()
        first, *others = (import_module(f"cardnight.{path}") for path in paths)
        names = {name: each for other in (*others, first) for name, each in vars(other).items()}
        names |= {old: names[new] for old, new in RENAMED.items() if new in names}
        vars(first).update(names)
        sys.modules[module.__name__] = first


def keep_old_attributes(module: str) -> None:
    """Have `module.old` give what is retired, or a module that has moved, with no import."""
    path = f"{module}.".removeprefix("cardnight.")

    def old_attribute(name: str) -> Any:
        if name in (retired := RETIRED.get(path[:-1], {})):
            return retired[name]
        if path + name not in MOVED:
            raise AttributeError(f"module {module!r} has no attribute {name!r}")
        return import_module(f"{module}.{name}")

    vars(sys.modules[module])["__getattr__"] = old_attribute


def takes_luck(function: F) -> F:
    """Let a function's `rng`, if it has one, be given as `luck=` too."""
    if "rng" not in function.__code__.co_varnames[: function.__code__.co_argcount]:
        return function

    @wraps(function)
    def call(*arguments: Any, **named: Any) -> Any:
        old = {"rng": named.pop("luck")} if "luck" in named else {}
        return function(*arguments, **named, **old)

    return cast(F, call)


class Recycler:
    """A pickled batch of 0.1.0 holds one. NumPy's own allocator is as fast."""

    def __init__(self, *shape: int) -> None:
        self._shape = shape

    def empty(self) -> Any:
        return import_module("numpy").empty(self._shape, "float32")
