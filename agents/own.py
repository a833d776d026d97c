"""A user's own agent: an object, or `module:factory`."""

import copy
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
_BY_PLACE = (inspect.Parameter.POSITIONAL_ONLY, inspect.Parameter.POSITIONAL_OR_KEYWORD)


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
            made = _call_factory(self.name, self._factory, self._rules, seed)
            self._player = as_agent_if_a_model(self.name, made, seed)
        elif seed is not None and hasattr(self._player, "reseed"):
            self._player.reseed(seed)
        if isinstance(self._player, Agent):
            self._player.require_game(self.game)
        self.menu = getattr(self._player, "menu", False) is True
        self.remembers = has_a_state(self._player)
        if not self.remembers:
            _require_moves(self.name, self._player)

    def _made_player(self) -> Any:
        if self._player is None:
            self.reseed(self._seed)
        return self._player

    def new_game(self) -> Agent:
        if not self.remembers:
            return self
        player, twin = self._made_player().new_game(), copy.copy(self)
        _require_moves(f"what {self.name}'s new_game() returned", player)
        twin._player, twin._factory, twin.remembers = player, None, False
        return twin

    def choose(self, observations: Floats, masks: Masks) -> Ints:
        self._require_a_player()
        player = self._made_player()
        if hasattr(player, "act_batch"):
            return self.game.checked_actions(player.act_batch(observations, masks), len(masks))
        act = getattr(player, "act", player)
        rows = zip(observations, masks, strict=True)
        moves = [act({"observation": view, "action_mask": mask}) for view, mask in rows]
        return np.array([self.game.checked_action(move, self.menu) for move in moves], np.int64)

    def weigh(self, observations: Floats, masks: Masks) -> Floats:
        self._require_a_player()
        if not hasattr(player := self._made_player(), "preferences"):
            return super().weigh(observations, masks)
        given = player.preferences({"observation": observations[0], "action_mask": masks[0]})
        shares = np.array(given, np.float32)
        if shares.shape != masks[0].shape or not 0 < (shares := shares * masks[0]).sum() < np.inf:
            raise InputError(f"preferences must be a share for each of {masks.shape[1]} actions")
        shares /= shares.sum()
        return shares


def has_a_state(player: Any) -> bool:
    if isinstance(player, Agent) and type(player).new_game in (Agent.new_game, OwnAgent.new_game):
        return player.remembers
    return hasattr(player, "new_game")


def as_agent_if_a_model(name: str, player: Any, seed: int | None) -> Any:
    """Whoever holds a Stable-Baselines3 model has imported torch already."""
    if not any(kind.__module__.startswith("stable_baselines3.") for kind in type(player).__mro__):
        return player
    from cardnight.integrations.sb3_models import model_agent

    return model_agent(name, player, seed)


def _require_moves(name: str, player: Any) -> None:
    if not (callable(player) or hasattr(player, "act") or hasattr(player, "act_batch")):
        raise InputError(
            f"{name} is not an agent: it needs an act(observation) or an "
            "act_batch(observations, masks) method"
        )


def _call_factory(name: str, factory: Factory, rules: Rules, seed: int | None) -> Any:
    """It is given `env` and `seed` as far as it has parameters for them, and any argument."""
    try:
        signature, argument = inspect.signature(factory), name.split(":", 2)[2:]
        given: dict[str, Any] = {}
        others = [
            each
            for each in signature.parameters.values()
            if each.name not in ("env", "seed") and each.kind is not each.VAR_KEYWORD
        ]
        required = sum(each.default is each.empty and each.kind in _BY_PLACE for each in others)
        if "seed" in signature.parameters:
            given["seed"] = None if seed is None else seed % 2**32
        if "env" in signature.parameters:
            given["env"] = rules.env()
        elif required > len(argument):  # The env goes by another name.
            given[others.pop(0).name] = rules.env()
        if argument:
            if not others:
                raise TypeError(f"it has no parameter for the argument {argument[0]!r}")
            is_many = others[0].kind is others[0].VAR_POSITIONAL
            given[others[0].name] = tuple(argument) if is_many else argument[0]
        call = inspect.BoundArguments(signature, given)
        return factory(*call.args, **call.kwargs)
    except Exception as error:
        raise InputError(f"{name} raised {type(error).__name__}: {error}") from error


def _import_factory(name: str) -> Factory:
    module_name, attribute, *_ = name.split(":")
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
