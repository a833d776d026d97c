"""A user's own agent: an object, or `module:factory`."""

import importlib
import inspect
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from cardnight.agents.agent import Agent
from cardnight.envs.compiled.arrays import Floats, Ints, Masks
from cardnight.envs.games import Rules
from cardnight.errors import InputError

Factory = Callable[..., Any]

FACTORY_MODULES: set[str] = set()  # The modules that factories have been loaded from.


class OwnAgent(Agent):
    """Gives the whole `Agent` interface to anything with `act` or `act_batch`, or a function."""

    def __init__(self, name: str, rules: Rules, seed: int | None, player: Any = None) -> None:
        """With no `player`, the name is the factory that makes one."""
        self._rules, self._player = rules, player
        self._factory = _import_factory(name) if player is None else None
        super().__init__(name, rules.game, seed)

    def __getstate__(self) -> dict[str, Any]:
        # A worker makes its own player from the factory, so the player need not be picklable.
        return {**vars(self), "_player": None} if self._factory else vars(self)

    def reseed(self, seed: int | None) -> None:
        super().reseed(seed)
        self._seed = seed
        if self._factory:
            self._player = _call_factory(self.name, self._factory, self._rules, seed)
        elif seed is not None and hasattr(self._player, "reseed"):
            self._player.reseed(seed)
        if not (callable(self._player) or {"act", "act_batch"} & {*dir(self._player)}):
            raise InputError(
                f"{self.name} is not an agent: it needs an act(observation) or an "
                "act_batch(observations, masks) method"
            )

    def choose(self, observations: Floats, masks: Masks) -> Ints:
        if self._player is None:
            self.reseed(self._seed)
        player = self._player
        if hasattr(player, "act_batch"):
            return self.game.checked_actions(player.act_batch(observations, masks), len(masks))
        act = getattr(player, "act", player)
        rows = zip(observations, masks, strict=True)
        moves = [act({"observation": view, "action_mask": mask}) for view, mask in rows]
        return np.array([self.game.checked_action(move) for move in moves], np.int64)


def _call_factory(name: str, factory: Factory, rules: Rules, seed: int | None) -> Any:
    """The factory is given `env` and `seed`, as far as it has parameters for them."""
    try:
        parameters = inspect.signature(factory).parameters
        arguments = {"seed": None if seed is None else seed % 2**32} if "seed" in parameters else {}
        wants_env = any(
            each.name == "env" or (each.name != "seed" and each.default is each.empty)
            for each in parameters.values()
            if each.kind in (each.POSITIONAL_ONLY, each.POSITIONAL_OR_KEYWORD)
        )
        return factory(*[rules.env()] if wants_env else [], **arguments)
    except Exception as error:
        raise InputError(f"{name} raised {type(error).__name__}: {error}") from error


def _import_factory(name: str) -> Factory:
    module_name, _, attribute = name.partition(":")
    # The installed commands do not look in the working folder, as `python` does.
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    try:
        module = importlib.import_module(module_name)
    except Exception as error:
        cause = f"{type(error).__name__}: {error}"
        raise InputError(f"cannot import {module_name} for the agent {name}: {cause}") from error
    factory: Factory | None = getattr(module, attribute, None)
    if not callable(factory):
        raise InputError(f"{module_name} has no function or class named {attribute!r}")
    FACTORY_MODULES.add(module_name)
    return factory
