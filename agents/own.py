"""A user's own agent: an object, or what a factory makes."""

import copy
import inspect
from collections.abc import Mapping
from typing import Any

import numpy as np

from cardnight.agents.agent import KEYS, Agent, Guard
from cardnight.agents.factories import Factory, call_factory, find_factory, for_a_pickle, modules_of
from cardnight.envs.compiled import bitset
from cardnight.envs.compiled.arrays import Array, Floats, Ints, Masks
from cardnight.envs.engine.history import checked_length
from cardnight.envs.engine.kernels import NO_MOVE
from cardnight.envs.games import Rules
from cardnight.envs.layouts.menu import move_at
from cardnight.envs.reader import Reader
from cardnight.errors import InputError


class OwnAgent(Agent):
    """Gives the whole `Agent` interface to anything with `act` or `act_batch`, or a function."""

    forgives = False  # If set, an answer that names no move becomes `NO_MOVE`, and does not raise.
    refusal = ""  # Why the last such answer named none.
    _is_in_a_game = False  # Its player is from `new_game`, and cannot be made again.

    def __init__(self, name: str, rules: Rules, seed: int | None, player: Any = None) -> None:
        """With no `player`, `name` names the factory that makes the player."""
        self._rules, self._player = rules, player
        self._factory: Factory | None = find_factory(name) if player is None else None
        super().__init__(name, rules.game, seed)

    def __getstate__(self) -> dict[str, Any]:
        if not self._factory:
            return vars(self)
        # A worker makes its own player from the factory, so the player need not be picklable.
        player = self._player if self._is_in_a_game else None
        return {**vars(self), "_player": player, "_factory": for_a_pickle(self._factory)}

    def reseed(self, seed: int | None) -> None:
        super().reseed(seed)
        self._seed = seed
        if self._factory and not self._is_in_a_game:
            with modules_of(self._factory, loading=True):
                made = call_factory(self.name, self._factory, self._rules, seed)
            self._player = as_agent_if_a_model(self.name, made, seed)
        elif seed is not None and hasattr(self._player, "reseed"):
            self._player.reseed(seed)
        if isinstance(self._player, Agent):
            self._player.require_game(self.game)
        self.menu = getattr(self._player, "menu", False) is True
        self.slow = getattr(self._player, "slow", False) is True
        self.history = _history_of(self._player)
        self.needs_history = getattr(self._player, "needs_history", True) is not False
        self.remembers = has_a_state(self._player)
        if not self.remembers:
            _require_moves(self.name, self._player)

    @property
    def player(self) -> Any:
        if self._player is None:
            self.reseed(self._seed)
        return self._player

    def _guard(self) -> Guard | None:
        # On the menu, the player is not shown what its own guard needs.
        return self.player._guard() if self.menu and isinstance(self.player, Agent) else None

    def new_game(self) -> Agent:
        if not self.remembers:
            return self
        with modules_of(self._factory):
            player = self.player.new_game()
        twin = copy.copy(self)
        _require_moves(f"what {self.name}'s new_game() returned", player)
        twin._player, twin._is_in_a_game, twin.remembers = player, True, False
        twin._tries = 1  # Every call advances the player's state, so `preferences` asks only once.
        return twin

    def _move(self, observations: Floats, masks: Masks, *histories: Array) -> Ints:
        """An answer in words is parsed against the plain observation, even for a menu agent."""
        on_menu = self._needs_a_menu(observations)
        shown = self.game.menu.offer(observations, masks) if on_menu else (observations, masks)
        listed = {"menu_actions": self.game.menu.actions_in(masks)} if on_menu else {}
        with modules_of(self._factory):
            answers = self._answers(*shown, *histories, **listed)
        if isinstance(answers, np.ndarray) and answers.dtype.kind != "U" and not self.forgives:
            actions = self.game.checked_actions(answers, len(masks))
            return self._off_the_menu(actions, masks) if on_menu else actions
        if not hasattr(answers, "__len__") or len(answers) != len(masks):
            raise InputError(f"expected {len(masks)} moves, one for each table")
        rows = zip(answers, observations, masks, strict=True)
        return np.array([self._action(*row, on_menu) for row in rows], np.int64)

    choose = _move

    def _answers(self, *seen: Array, **listed: Ints) -> Any:
        self._require_a_player()
        player = self.player
        if not hasattr(player, "act_batch"):
            act, keys = getattr(player, "act", player), (*KEYS[: len(seen)], *listed)
            rows = zip(*seen, *listed.values(), strict=True)
            return [act(dict(zip(keys, row, strict=True))) for row in rows]
        if listed and "menu_actions" in inspect.signature(player.act_batch).parameters:
            return player.act_batch(*seen, **listed)
        return player.act_batch(*seen)

    def _action(self, answer: Any, view: Floats, mask: Masks, on_menu: bool) -> int:
        try:
            if isinstance(answer, str):
                names = self.game.action_names
                if answer in names and mask[names.index(answer)]:
                    return names.index(answer)
                return self._read(answer, {"observation": view, "action_mask": mask})
            action = self.game.checked_action(answer, self.menu)
        except InputError as error:
            if self.forgives:
                self.refusal = str(error)
                return NO_MOVE
            raise
        return move_at(bitset.set_of(mask.nonzero()[0].tolist()), action) if on_menu else action

    def _read(self, answer: str, seen: Mapping[str, Array]) -> int:
        return Reader(self.game).parse_move(answer, seen)

    def preferences(self, observation: Mapping[str, Array]) -> Floats:
        if hasattr(self.player, "preferences"):
            return super().preferences(observation)
        seen = self._checked_one(observation)
        picks = self._move(*self._repeated(*seen))
        return (np.bincount(picks, minlength=seen[1].size) / self._tries).astype(np.float32)

    def weigh(self, observations: Floats, masks: Masks, *histories: Array) -> Floats:
        self._require_a_player()
        if not hasattr(player := self.player, "preferences"):
            return super().weigh(observations, masks, *histories)
        row = observations[0], masks[0], *(each[0] for each in histories)
        with modules_of(self._factory):
            given = player.preferences(dict(zip(KEYS, row, strict=False)))
        shares = np.array(given, np.float32)
        if shares.shape != masks[0].shape or not 0 < (shares := shares * masks[0]).sum() < np.inf:
            raise InputError(f"preferences must be a share for each of {masks.shape[1]} actions")
        shares /= shares.sum()
        return shares


def _history_of(player: Any) -> int:
    """The player's history length. A `history` attribute that is not an integer is ignored."""
    length = getattr(player, "history", 0)
    return checked_length(length) if isinstance(length, int | np.integer) else 0


def has_a_state(player: Any) -> bool:
    if isinstance(player, Agent) and type(player).new_game in (Agent.new_game, OwnAgent.new_game):
        return player.remembers
    return hasattr(player, "new_game")


def as_agent_if_a_model(name: str, player: Any, seed: int | None) -> Any:
    """Wrap a Stable-Baselines3 model as an agent. Its owner has already imported torch."""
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
