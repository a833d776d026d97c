"""The Gymnasium APIs: one seat against agents, at one table or at many."""

from collections.abc import Mapping
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from cardnight.envs import api
from cardnight.envs.against_agents import AgainstAgents, Info, Seeds, rows_of
from cardnight.envs.bases import ManyTables, OneTable
from cardnight.envs.compiled.arrays import Array, Flags, Ints, Masks
from cardnight.envs.engine.episode import PLAYING, TERMINATED, TRUNCATED
from cardnight.envs.engine.events import Event
from cardnight.errors import AgentError, InputError, unknown
from cardnight.validation import whole_number

_METADATA = {"render_modes": api.RENDER_MODES, "render_fps": api.RENDER_FPS}
_ASSIGNED = -1  # Gymnasium's `np_random_seed` once a user has set `np_random`.


class OneSeatEnv(OneTable, AgainstAgents, gymnasium.Env[Any, Any]):
    """A single-agent env of the `game` named. The seat, `info["seat"]`, is random each episode.

    The `arguments` are those of that game's `env()`, and `opponents`: one agent for all the other
    seats, or a list with one for each, starting on the learner's left.

    >>> env = gymnasium.make("cardnight/CrazyEights-v0", render_mode="ansi").unwrapped
    >>> observation, info = env.reset(seed=0)
    """

    metadata = _METADATA
    _keeps_whole_history = True

    def __init__(self, game: str, **arguments: Any) -> None:
        self._set_up(game, 1, 1, **arguments)
        self.observation_space, self.action_space = self._new_spaces()
        self.state_space = self._seats.tables.space(self.game.state)
        self._in_play = False

    @property
    def seat(self) -> int:
        return int(self._seats.seats.item())

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Any, Info]:
        """Start an episode. A `seed` fixes this deal and all later ones.

        `options` may have a "deck" to deal from: the names of all the cards, top card first.

        >>> observation, info = env.reset(seed=1)
        """
        seed = None if seed is None else whole_number("seed", seed, low=0)
        used = _seed_of_np_random(self) if seed is None else seed
        self._prepare(used, options, self._seats.tables.all)
        observation, mask = self._seats.deal_one()
        super().reset(seed=seed)
        self._in_play = True
        return observation, self._info(mask)

    def step(self, action: Any) -> tuple[Any, float, bool, bool, Info]:
        """Take `action`, and have the opponents play until the seat is to move again.

        >>> observation, reward, *ended, info = env.step(info["action_mask"].argmax())
        """
        if not self._in_play or self._masks is None:
            raise api.not_in_play("step")
        seats = self._seats
        move = seats.tables.move_for(action)
        try:
            observation, mask, reward, status, illegal = seats.step_one(move)
        except AgentError:
            self._masks = None
            raise
        self._in_play, info = status == PLAYING, self._info(mask)
        if illegal:
            info["illegal_action"] = True
        return observation, reward, status == TERMINATED, status == TRUNCATED, info

    def _info(self, mask: Masks) -> Info:
        self._masks = mask.copy()
        if self.render_mode == "human":
            self.render()
        return {"action_mask": mask, "seat": self._seats.seats.item()}

    def action_masks(self) -> Flags:
        """The legal moves as booleans, where MaskablePPO looks for them.

        >>> legal = env.action_masks().nonzero()[0]
        """
        mask: Flags = self._current_masks("action_masks").ravel().astype(bool) & self._in_play
        return mask

    def history(self) -> list[Event]:
        """All the events of the episode, the oldest first, as the learner's seat saw them.

        >>> played = [event.card for event in env.history() if event.kind == "play"]
        """
        return self._tables_for("history").whole_history(self.seat)


class OneSeatVectorEnv(AgainstAgents, ManyTables, VectorEnv[Any, Any, Array]):
    """A vector env in which the learner has one seat at each of `num_envs` tables.

    `autoreset_mode` says when a finished table is dealt again: by default, within the same step.
    For `game` and `arguments`, see `OneSeatEnv`. `threads` and `mix` are as in `batch`.

    >>> envs = gymnasium.make_vec("cardnight/CrazyEights-v0", 8, render_mode="ansi")
    >>> observations, infos = envs.reset(seed=0)
    """

    autoreset_mode = AutoresetMode.SAME_STEP
    metadata = {**_METADATA, "autoreset_mode": autoreset_mode}  # noqa: RUF012

    def __init__(
        self,
        game: str,
        num_envs: int = 1,
        autoreset_mode: AutoresetMode | str = autoreset_mode,
        threads: int = 1,
        **arguments: Any,
    ) -> None:
        try:
            self.autoreset_mode = AutoresetMode(autoreset_mode)
        except ValueError:
            modes = [mode.value for mode in AutoresetMode]
            raise unknown("autoreset_mode", autoreset_mode, modes) from None
        self.metadata = {**_METADATA, "autoreset_mode": self.autoreset_mode}
        self._set_up(game, num_envs, threads, **arguments)
        self.num_envs = num_envs
        self.single_observation_space, self.single_action_space = self._new_spaces()
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)

    def reset(self, *, seed: Any = None, options: Info | None = None) -> tuple[Any, Info]:
        """Start episodes. A `seed`, or a list with one for each table, fixes all later deals too.

        `options` may have a "deck", top card first, and a "reset_mask" of the tables to deal.

        >>> observations, infos = envs.reset(seed=1)
        """
        indices = self._seats.tables.all
        if isinstance(options, Mapping) and "reset_mask" in options:
            options = dict(options)
            indices = self._tables_in(options.pop("reset_mask"))
        seeds = used = self._checked_seeds(seed, indices)
        if seeds is None:
            used = self._checked_seeds(_seed_of_np_random(self), indices)
        if len(indices):
            self._reset(used, options, indices)
        super().reset(seed=next(iter(seeds.values()), None) if isinstance(seeds, dict) else seeds)
        return self._observation_and_info({})

    def _tables_in(self, reset_mask: Any) -> Ints:
        mask = np.asarray(reset_mask)
        if mask.shape != (self.num_envs,) or mask.dtype != bool:
            raise InputError(
                f"reset_mask must be {self.num_envs} booleans, one for each table, "
                f"not {mask.dtype} of shape {mask.shape}"
            )
        if self._masks is None and not mask.all():
            raise InputError("no game is in play, so reset every table: leave out the reset_mask")
        return np.flatnonzero(mask)

    def _checked_seeds(self, seed: Any, indices: Ints) -> Seeds:
        if seed is None:
            return None
        if not isinstance(seed, list | tuple | range) and not np.ndim(seed):
            first = whole_number("seed", seed, low=0)
            if len(indices) == self.num_envs:
                return first
            seed = range(first, first + self.num_envs)
        if len(seed) != self.num_envs:
            raise InputError(f"give a seed for each of {self.num_envs} tables, not {len(seed)}")
        given = (index for index in indices.tolist() if seed[index] is not None)
        return {index: whole_number("seed", seed[index], low=0) for index in given}

    def step(self, actions: Any) -> tuple[Any, Array, Array, Array, Info]:
        """Take `actions`, one for each table, and have the opponents play until the learner's turn.

        >>> results = envs.step(infos["action_mask"].argmax(axis=1))
        """
        if self._masks is None:
            raise api.not_in_play("step")
        seats, mode = self._seats, self.autoreset_mode
        to_deal = np.flatnonzero(seats.ended)
        if len(to_deal) and mode is AutoresetMode.DISABLED:
            raise RuntimeError(
                f"the game at table {to_deal[0]} is over, and autoreset is disabled: "
                "call reset(options={'reset_mask': terminated | truncated}) before step()"
            )
        with self._game_ends_if_an_agent_fails():
            rewards, terminated, truncated, illegal = seats.step(actions)
            info = _with_flags({"illegal_action": illegal}, illegal) if illegal.any() else {}
            if mode is AutoresetMode.SAME_STEP and len(to_deal := np.flatnonzero(seats.ended)):
                info |= self._last_look(to_deal, info)
            if len(to_deal):
                seats.deal(to_deal)
        observations, info = self._observation_and_info(info)
        return observations, rewards, terminated, truncated, info

    def _last_look(self, indices: Ints, info: Info) -> Info:
        seats, observations = self._seats, np.full(self.num_envs, None, object)
        observations[indices] = np.fromiter(rows_of(self._show(indices)[0]), object, len(indices))
        last = {"action_mask": np.zeros_like(self._masks), "seat": seats.seats.copy()}
        final = {"final_obs": observations, "final_info": _with_flags(last, seats.ended) | info}
        return _with_flags(final, seats.ended)

    def _observation_and_info(self, info: Info) -> tuple[Any, Info]:
        observations = self._show_all()
        always = {"action_mask": self._current_masks("step"), "seat": self._seats.seats.copy()}
        return observations, info | _with_flags(always, np.ones(self.num_envs, bool))

    def action_masks(self) -> Flags:
        """The legal moves as booleans, tables × actions.

        >>> envs.action_masks().shape
        (8, 61)
        """
        return self._current_masks("action_masks").astype(bool)

    def render(self) -> Any:
        """A frame for each table, in the env's `render_mode`.

        >>> texts = envs.render()
        """
        return self._frames()


def _seed_of_np_random(env: OneSeatEnv | OneSeatVectorEnv) -> int | None:
    """The seed for `reset(seed=None)`. The first such reset uses Gymnasium's `np_random_seed`."""
    if env.np_random_seed == _ASSIGNED:
        return int(env.np_random.integers(2**63))
    return None if env._seats.is_seeded else env.np_random_seed


def _with_flags(info: Info, present: Flags) -> Info:
    """Gymnasium pairs each key with `_key`, which says at which tables it has a value."""
    return info | {f"_{key}": present.copy() for key in info}
