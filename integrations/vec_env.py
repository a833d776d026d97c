"""Stable-Baselines3's `VecEnv`, implemented directly on the compiled tables."""

import secrets
import time
from collections.abc import Sequence
from typing import Any

import numpy as np
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env import VecEnv
from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices, VecEnvStepReturn

from cardnight.envs import api
from cardnight.envs.against_agents import AgainstAgents, Info, Seeds, rows_of
from cardnight.envs.compiled.arrays import Array, Flags, Ints, Masks
from cardnight.envs.games import GAMES
from cardnight.envs.seats.learner_seats import Outcome
from cardnight.errors import InputError
from cardnight.validation import one_of, whole_number


class CardVecEnv(AgainstAgents, VecEnv):
    """A `VecEnv` of `n_envs` tables of a `game`. For `threads` and `arguments`, see `make_vec_env`.

    >>> envs = CardVecEnv("crazy-eights", 8)
    >>> observations = envs.reset()
    """

    metadata: Info = {"render_modes": api.RENDER_MODES, "render_fps": api.RENDER_FPS}  # noqa: RUF012

    def __init__(self, game: str, n_envs: int, threads: int = 1, **arguments: Any) -> None:
        self._set_up(game, n_envs, threads, **arguments)
        super().__init__(n_envs, *self._new_spaces())
        self._seed: int | None = None
        self._returns, self._lengths = np.zeros(n_envs), np.zeros(n_envs, np.int64)
        self._started = time.time()

    def seed(self, seed: int | None = None) -> Sequence[int]:
        """Seed the next `reset` and all play after it. One `seed` serves all the tables."""
        self._seed = secrets.randbits(32) if seed is None else whole_number("seed", seed, low=0)
        return [self._seed] * self.num_envs

    def reset(self) -> Any:
        """Deal at every table, each with its own dict from `set_options`."""
        seed, options, self._seed = self._seed, self._options, None
        self._reset_options()
        tables = self._seats.tables
        for index in filter(options.__getitem__, range(self.num_envs)):
            api.apply_reset_options(tables, options[index], tables.all[[index]])
        return self._deal_again(seed, None, tables.all)

    def _deal_again(self, seed: Seeds, options: Info | None, indices: Ints) -> Any:
        self._reset(seed, options, indices)
        self._returns[indices] = self._lengths[indices] = 0
        return self._show_dealt(indices)

    def _show_dealt(self, indices: Ints) -> Any:
        """Every table's observation. `indices` have just been dealt."""
        observations = self._show_all()
        assert self._masks is not None
        rows = indices.tolist(), self._masks[indices], self._seats.seats[indices].tolist()
        for index, mask, seat in zip(*rows, strict=True):
            self.reset_infos[index] = {"action_mask": mask, "seat": seat}
        return observations

    def step_async(self, actions: Array) -> None:
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        if self._masks is None:
            raise api.not_in_play("step")
        with self._game_ends_if_an_agent_fails():
            outcome = self._seats.step(self._actions)
            self._returns += outcome.rewards
            self._lengths += 1
            dones = outcome.terminated | outcome.truncated
            infos: list[Info] = [{} for _ in range(self.num_envs)]
            if len(ended := np.flatnonzero(dones)):
                self._tell_endings(infos, ended, outcome)
                self._returns[ended] = self._lengths[ended] = 0
                self._seats.deal(ended)
        return self._show_dealt(ended), outcome.rewards, dones, infos

    def _tell_endings(self, infos: list[Info], ended: Ints, outcome: Outcome) -> None:
        """Fill in the infos of ended episodes, as SB3's `Monitor` and `DummyVecEnv` would."""
        seats, seconds = self._seats, round(time.time() - self._started, 6)
        won: Flags = seats.tables.structs["won"][ended, seats.seats[ended]] > 0
        columns = ended, self._returns[ended], self._lengths[ended], outcome.truncated[ended], won
        rows = zip(rows_of(self._show(ended)[0]), *map(np.ndarray.tolist, columns), strict=True)
        for observation, index, earned, length, truncated, success in rows:
            infos[index] = {
                "terminal_observation": observation,
                "TimeLimit.truncated": truncated,
                "episode": {"r": earned, "l": length, "t": seconds},
                "is_success": success,
            }
        for index in np.flatnonzero(outcome.illegal):
            infos[index]["illegal_action"] = True

    def action_masks(self) -> Masks:
        """The legal moves, tables × actions."""
        return self._current_masks("action_masks")

    def env_method(
        self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any
    ) -> Any:
        """Call `action_masks`, `reset` or `render` at `indices`. Other methods need every table."""
        chosen = self._chosen(indices)
        if method_name == "reset":
            return self._reset_some(chosen, *args, **kwargs)
        if method_name not in ("action_masks", "render"):
            self._require_all(chosen, f"call {method_name}()")
            return [getattr(self, method_name)(*args, **kwargs)] * len(chosen)
        rows = self._frames() if method_name == "render" else self.action_masks()
        return rows if indices is None else [rows[index] for index in chosen]

    def _reset_some(
        self, chosen: Ints, seed: int | None = None, options: Info | None = None
    ) -> Any:
        if self._masks is None:
            self._require_all(chosen, "make the first reset()")
        seeds = (
            None if seed is None else dict.fromkeys(chosen.tolist(), whole_number("seed", seed, 0))
        )
        rows = [*rows_of(self._deal_again(seeds, options, np.unique(chosen)))]
        return [(rows[index], self.reset_infos[index]) for index in chosen]

    def _chosen(self, indices: VecEnvIndices) -> Ints:
        everyone = self._seats.tables.all
        return everyone if indices is None else everyone[[*self._get_indices(indices)]]

    def _require_all(self, chosen: Ints, what: str) -> None:
        if len(np.unique(chosen)) < self.num_envs:
            raise InputError(f"the tables are one object, so only all together can {what}")

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        value, chosen = getattr(self, attr_name), self._chosen(indices)
        return [*value[chosen]] if attr_name == "menu_actions" else [value] * len(chosen)

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        self._require_all(self._chosen(indices), f"have {attr_name} set")
        setattr(self, attr_name, value)

    def env_is_wrapped(self, wrapper_class: type, indices: VecEnvIndices = None) -> list[bool]:
        return [wrapper_class is Monitor for _ in self._get_indices(indices)]

    def get_images(self) -> Sequence[Any]:
        return self._frames() if self.render_mode == "rgb_array" else [None] * self.num_envs

    def render(self, mode: str | None = None) -> Any:
        """One picture of all the tables or, in the text modes, a frame for each table."""
        return super().render(mode) if self.render_mode == "rgb_array" else self._frames()

    def close(self) -> None:
        """There is nothing to release."""


def make_vec_env(
    env_id: str, n_envs: int = 1, seed: int | None = None, **arguments: Any
) -> CardVecEnv:
    """An SB3 `VecEnv`: the learner has one seat at each table, and one compiled call steps all.

    Args:
        env_id: "cardnight/CrazyEights-v0" or "cardnight/OldMaid-v0".
        n_envs: The number of tables.
        seed: Fixes the deals, the seats and the opponents' choices. A model's `seed` overrides it.
        **arguments: As for `gymnasium.make_vec`: `menu`, `opponents`, `threads`, options and so on.

    >>> envs = make_vec_env("cardnight/CrazyEights-v0", n_envs=8, seed=0, menu=True)
    """
    games = {game.gymnasium_id: game for game in GAMES.values()}
    name = env_id.rpartition(":")[2] if isinstance(env_id, str) else env_id
    envs = CardVecEnv(games[one_of("env id", name, list(games))].name, n_envs, **arguments)
    if seed is not None:
        envs.seed(seed)
    return envs
