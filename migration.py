"""Opens the pickles and models of releases up to 0.2.0, which named the package's inner classes.

Their inner objects are unpickled as plain attributes, and rearranged into what is stored today.
"""

import sys
from functools import partial
from pkgutil import resolve_name
from types import ModuleType
from typing import Any

import numpy as np

State = dict[str, Any]

# What those files name in modules that are gone. Any that is not in `_MOVED` is an `Inner`.
_GONE = {
    "envs.engine.api": ["Referee"],
    "envs.engine.features": ["Features"],
    "envs.engine.learner_seats": ["LearnerSeats"],
    "envs.engine.room": ["Room"],
    "envs.engine.seating": ["Seating"],
    "envs.faces": ["Referee"],
    "envs.game": ["Rules"],
    "envs.lone_seats": ["FixedOpponents", "LoneSeats"],
    "envs.recycling": ["Recycler"],
    "envs.seating": ["Seating"],
    "envs.tables": ["Tables"],
    "rllib": ["RLlibEnv"],
    "training.policy": ["MovePolicy"],
}
_MOVED = {
    "MovePolicy": "cardnight.integrations.move_policy:MovePolicy",
    "RLlibEnv": "cardnight.integrations.rllib:RLlibEnv",
    "Rules": "cardnight.envs.games:Rules",
}
# The attributes and a table's fields that have new names.
RENAMED = {"_luck": "_rng", "deal_luck": "deal_rng", "luck": "rng", "records": "structs"}


class Inner:
    """Holds the attributes of an object whose class is gone."""

    choose = None  # A pickle may look this method up.

    def __init__(self, *_: object) -> None:
        """Some were pickled as a call of their class."""


def add_stored_names() -> None:
    def find(path: str, name: str) -> Any:
        if name not in _GONE[path]:
            raise AttributeError(name)
        return resolve_name(_MOVED[name]) if name in _MOVED else Inner

    for path in _GONE:
        module = sys.modules[f"cardnight.{path}"] = ModuleType(f"cardnight.{path}")
        vars(module)["__getattr__"] = partial(find, path)


def _renamed(old: object) -> State:
    attributes: State = old if isinstance(old, dict) else getattr(old, "__dict__", {})
    return {RENAMED.get(name, name): value for name, value in attributes.items()}


def env_state(state: State) -> State:
    """The state of an env or batch, as `Restorable` stores it."""
    if "_arguments" in state:
        return state
    state = _renamed(state)
    inner = _renamed(state.pop("_seats", None))
    for name in "_referee", "_skipper", "seating", "_tables", "tables":
        inner |= _renamed(state.pop(name, None) or inner.get(name))
    state["_arguments"] = {
        "tables": len(inner["all"]),
        "illegal": "raise" if inner.get("_raises") else "forfeit",
        "skip_forced": inner.get("skip_forced", False),
        "history": inner.get("history_length", 0),
        "menu": inner.get("on_menu", False),
    }
    state["_stored"] = stored = {"tables": (inner["structs"], inner.get("logs"))}
    if "_finals" in state:
        stored["finals"] = _renamed(state.pop("_finals"))["structs"], None
    if "_opponents" in state:
        stored["opponents"] = opponents = state.pop("_opponents")._agents
        if inner.get("logs") is None and any(each.history for each in opponents):
            # At first `search` read no history, so its tables kept none.
            stored["tables"] = inner["structs"], np.zeros((len(inner["all"]), 1024), np.uint32)
        kept = "seats ended earned lineups rngs _generator _own_generators _players"
        stored |= {name.lstrip("_"): inner[name] for name in kept.split() if name in inner}
    return {name: value for name, value in state.items() if not isinstance(value, Inner)}


def agent_state(agent: object, state: State) -> State:
    state = dict(state) if "rng" in state else _renamed(state)
    if type(agent).__module__.startswith("cardnight."):  # A user's subclass may use these names.
        state.pop("_guard", None)
        if rule := state.pop("_rule", None):
            state["rule"] = rule.__name__
        if columns := state.pop("_columns", None):
            state["weights"] = {name: array.T for name, array in columns.items()}
    return state
