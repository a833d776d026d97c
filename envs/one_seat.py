"""The Gymnasium faces: one seat against agents, at one table or at many."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from cardnight.envs import faces
from cardnight.envs.arrays import Array, Flags, Floats, Masks
from cardnight.envs.games import game_named
from cardnight.envs.lone_seats import FixedOpponents, LoneSeats
from cardnight.envs.options import flag, whole_number
from cardnight.errors import AgentError

Info = dict[str, Any]

_METADATA = {"render_modes": faces.RENDER_MODES, "render_fps": faces.RENDER_FPS}


class _AgainstAgents:
    """What the single env and the vector env have in common."""

    def _set_up(
        self,
        game: str,
        count: int,
        opponents: Any = None,
        render_mode: str | None = None,
        illegal: str = "forfeit",
        skip_forced: bool = False,
        **options: Any,
    ) -> None:
        self.game = game_named(game)
        self.options = self.game.options_from(options)
        self.render_mode = faces.checked_render_mode(render_mode)
        skip_forced = flag("skip_forced", skip_forced)
        self._seats = LoneSeats(self.game, [self.options], count, illegal, skip_forced)
        self._opponents = FixedOpponents(self.game, self.options, opponents)
        self._masks: Masks | None = None

    def _deal(self, seed: int | None, options: Info | None) -> None:
        faces.apply_reset_options(self._seats.tables, options)  # First, as it may refuse.
        with self._game_ends_if_an_agent_fails():
            self._seats.reset(seed, self._opponents.agents(seed), self._opponents.choose)

    @contextmanager
    def _game_ends_if_an_agent_fails(self) -> Iterator[None]:
        """The failed agent is still to act, so another step would move in its seat."""
        try:
            yield
        except AgentError:
            self._masks = None
            raise

    def _observe(self) -> Floats:
        views, self._masks = self._seats.observe(self._seats.tables.all)
        return views

    def _current_masks(self, call: str) -> Masks:
        if self._masks is None:
            raise faces.not_in_play(call)
        return self._masks.copy()

    def _describe(self, table: int) -> Info:
        self._current_masks("describe")
        return self._seats.tables.describe(table)


class OneSeatEnv(_AgainstAgents, gymnasium.Env[Floats, Any]):
    """The seat is drawn anew each episode: `seat` and `info["seat"]` tell which it is."""

    metadata = _METADATA

    def __init__(self, game: str, **arguments: Any) -> None:
        self._set_up(game, 1, **arguments)
        self.observation_space = self.game.view.space()
        self.action_space = spaces.Discrete(self.game.actions)
        self.state_space = self.game.state.space()
        self._in_play = False

    @property
    def seat(self) -> int:
        return int(self._seats.seats[0])

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Floats, Info]:
        seed = None if seed is None else whole_number("seed", seed, low=0)
        self._deal(seed, options)
        super().reset(seed=seed)
        self._in_play = True
        return self._show()

    def step(self, action: Any) -> tuple[Floats, float, bool, bool, Info]:
        if not self._in_play or self._masks is None:
            raise faces.not_in_play("step")
        with self._game_ends_if_an_agent_fails():
            outcome = self._seats.step([self.game.checked_action(action)])
        terminated, truncated = bool(outcome.terminated[0]), bool(outcome.truncated[0])
        self._in_play = not (terminated or truncated)
        observation, info = self._show()
        if outcome.illegal[0]:
            info["illegal_action"] = True
        return observation, float(outcome.rewards[0]), terminated, truncated, info

    def _show(self) -> tuple[Floats, Info]:
        observation = self._observe()[0]
        if self.render_mode == "human":
            self.render()
        mask = self._current_masks("step")[0] * np.int8(self._in_play)
        return observation, {"action_mask": mask, "seat": self.seat}

    def action_masks(self) -> Flags:
        mask: Flags = self._current_masks("action_masks")[0].astype(bool) & self._in_play
        return mask

    def describe(self) -> Info:
        """The whole table as JSON-ready data, hidden cards included."""
        return self._describe(0)

    def state(self) -> Floats:
        self._current_masks("state")
        return self._seats.tables.state(0)

    def render(self) -> Any:
        return faces.render(self.game, self.describe(), self.render_mode)


class OneSeatVectorEnv(_AgainstAgents, VectorEnv[Floats, Any, Array]):
    """Many tables in compiled calls. One that ends is dealt again within the same step."""

    metadata = {**_METADATA, "autoreset_mode": AutoresetMode.SAME_STEP}  # noqa: RUF012

    def __init__(self, game: str, num_envs: int = 1, **arguments: Any) -> None:
        self._set_up(game, num_envs, **arguments)
        self.num_envs = num_envs
        self.single_observation_space = self.game.view.space()
        self.single_action_space = spaces.Discrete(self.game.actions)
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Floats, Info]:
        seed = None if seed is None else whole_number("seed", seed, low=0)
        self._deal(seed, options)
        super().reset(seed=seed)
        return self._show({})

    def step(self, actions: Any) -> tuple[Floats, Array, Array, Array, Info]:
        if self._masks is None:
            raise faces.not_in_play("step")
        with self._game_ends_if_an_agent_fails():
            rewards, terminated, truncated, illegal = self._seats.step(actions)
        ended = terminated | truncated
        info: Info = {}
        if ended.any():
            indices = ended.nonzero()[0]
            final_views = np.full(self.num_envs, None, object)
            for index, view in zip(indices, self._seats.observe(indices)[0], strict=True):
                final_views[index] = view
            final_info = _with_flags({"seat": self._seats.seats.copy()}, ended)
            if illegal.any():
                info = _with_flags({"illegal_action": illegal}, illegal)
                final_info |= info
            info |= _with_flags({"final_obs": final_views, "final_info": final_info}, ended)
            with self._game_ends_if_an_agent_fails():
                self._seats.deal(indices)
        observations, info = self._show(info)
        return observations, rewards, terminated, truncated, info

    def _show(self, info: Info) -> tuple[Floats, Info]:
        observations = self._observe()
        if self.render_mode == "human":
            self.render()
        always = {"action_mask": self._current_masks("step"), "seat": self._seats.seats.copy()}
        return observations, info | _with_flags(always, np.ones(self.num_envs, bool))

    def action_masks(self) -> Flags:
        return self._current_masks("action_masks").astype(bool)

    def describe(self, table: int) -> Info:
        """One whole table as JSON-ready data, hidden cards included."""
        return self._describe(table)

    def state(self, table: int) -> Floats:
        self._current_masks("state")
        return self._seats.tables.state(table)

    def render(self) -> Any:
        tables = map(self.describe, range(self.num_envs))
        return tuple(faces.render(self.game, table, self.render_mode) for table in tables)


def _with_flags(info: Info, present: Flags) -> Info:
    """Gymnasium pairs each key with `_key`, which says at which tables it has a value."""
    return info | {f"_{key}": present.copy() for key in info}
