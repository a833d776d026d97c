"""The Gymnasium APIs: one seat against agents, at one table or at many."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from cardnight.envs.compiled.arrays import Array, Flags, Floats, Ints, Masks
from cardnight.envs.engine import api
from cardnight.envs.engine.events import Event
from cardnight.envs.engine.game import Game
from cardnight.envs.engine.history import checked_length
from cardnight.envs.engine.learner_seats import LearnerSeats
from cardnight.envs.engine.options import Options, flag, whole_number
from cardnight.envs.engine.seating import Player
from cardnight.envs.engine.seeds import Purpose, derive_seed
from cardnight.envs.games import Rules, game_named
from cardnight.errors import AgentError, InputError

Info = dict[str, Any]

_METADATA = {"render_modes": api.RENDER_MODES, "render_fps": api.RENDER_FPS}


class FixedOpponents:
    """The `opponents` argument: one agent for all other seats, or one each, from the left."""

    def __init__(self, game: Game, options: Options, opponents: Any) -> None:
        opponents = game.default_opponent if opponents is None else opponents
        given = list(opponents) if isinstance(opponents, list | tuple) else [opponents]
        if len(given) not in (1, options.players - 1):
            raise InputError(
                f"opponents must be one agent, or one for each of the {options.players - 1} "
                f"other seats, not {len(given)}"
            )
        # The one import against the packages' order, so it is made as late as possible.
        from cardnight.agents import load_agent

        self._agents = [load_agent(each, Rules(game, options)) for each in given]

    def agents(self, seed: int | None) -> Sequence[Player]:
        """The opponents. A seed restarts the generator of each, so that it fixes the whole game."""
        if seed is not None:
            for number, agent in enumerate(self._agents):
                agent.reseed(derive_seed(seed, Purpose.AGENTS, number))
        return self._agents

    def choose(self, _generator: np.random.Generator, _tables: int) -> Ints:
        return np.arange(len(self._agents))


class _AgainstAgents:
    """What the single env and the vector env have in common."""

    def _set_up(
        self,
        game: str,
        count: int,
        whole_history: bool,
        /,
        opponents: Any = None,
        render_mode: str | None = None,
        illegal: str = "forfeit",
        skip_forced: bool = False,
        history: int = 0,
        **options: Any,
    ) -> None:
        self.game = game_named(game)
        self.options = self.game.options_from(options)
        self.render_mode = api.checked_render_mode(render_mode)
        skip_forced = flag("skip_forced", skip_forced)
        self._seats = LearnerSeats(self.game, [self.options], count, illegal, skip_forced)
        if (length := checked_length(history)) or whole_history or render_mode:
            self._seats.tables.keep_events(length, whole_history)
        self._opponents = FixedOpponents(self.game, self.options, opponents)
        self._masks: Masks | None = None

    def _new_space(self) -> spaces.Space[Any]:
        seen = api.observation_spaces(self.game, self.options, self._seats.tables.history_length)
        return spaces.Dict(seen) if "history" in seen else seen["observation"]

    def _deal(self, seed: int | None, options: Info | None) -> None:
        api.apply_reset_options(self._seats.tables, options)  # First, as it may refuse.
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

    def _observe(self, indices: Ints) -> tuple[Any, Masks]:
        """With a history, the observations are a dict of arrays."""
        seats = self._seats
        views, masks = seats.observe(indices)
        if not seats.tables.history_length:
            return views, masks
        histories = seats.tables.histories(indices, seats.seats[indices])
        return {"observation": views, "history": histories}, masks

    def _current_masks(self, call: str) -> Masks:
        if self._masks is None:
            raise api.not_in_play(call)
        return self._masks.copy()

    def _describe(self, table: int) -> Info:
        self._current_masks("describe")
        return self._seats.tables.describe(table)

    def _render(self, table: int) -> Any:
        tables = self._seats.tables
        last_step = (
            self.game.last_step(tables.records[table], self.options) if tables.reports else []
        )
        return api.render(self.game, self._describe(table), self.render_mode, last_step)


class OneSeatEnv(_AgainstAgents, gymnasium.Env[Any, Any]):
    """One seat at a table of the `game` named. It is drawn anew each episode: see `info["seat"]`.

    The `arguments` are those of that game's `env()`, and `opponents`: one agent for all the other
    seats, or a list with one for each, from the left.

    >>> env = gymnasium.make("cardnight/CrazyEights-v0", render_mode="ansi").unwrapped
    >>> observation, info = env.reset(seed=0)
    """

    metadata = _METADATA

    def __init__(self, game: str, **arguments: Any) -> None:
        self._set_up(game, 1, True, **arguments)
        self.observation_space = self._new_space()
        self.action_space = spaces.Discrete(self.game.actions)
        self.state_space = self.game.state.space()
        self._in_play = False

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        if self._seats.tables.logs is None:  # Pickled by 0.1.0.
            self._seats.tables.keep_events(whole_episode=True)

    @property
    def seat(self) -> int:
        return int(self._seats.seats[0])

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Any, Info]:
        """Deal. A `seed` fixes all later deals too; `options` may have a "deck", top card first.

        >>> observation, info = env.reset(seed=1)
        """
        seed = None if seed is None else whole_number("seed", seed, low=0)
        self._deal(seed, options)
        super().reset(seed=seed)
        self._in_play = True
        return self._show()

    def step(self, action: Any) -> tuple[Any, float, bool, bool, Info]:
        """Take `action`, and have the opponents play until the seat is to move again.

        >>> observation, reward, *ended, info = env.step(info["action_mask"].argmax())
        """
        if not self._in_play or self._masks is None:
            raise api.not_in_play("step")
        with self._game_ends_if_an_agent_fails():
            outcome = self._seats.step([self.game.checked_action(action)])
        terminated, truncated = bool(outcome.terminated[0]), bool(outcome.truncated[0])
        self._in_play = not (terminated or truncated)
        observation, info = self._show()
        if outcome.illegal[0]:
            info["illegal_action"] = True
        return observation, float(outcome.rewards[0]), terminated, truncated, info

    def _show(self) -> tuple[Any, Info]:
        observations, self._masks = self._observe(self._seats.tables.all)
        if self.render_mode == "human":
            self.render()
        mask = self._current_masks("step")[0] * np.int8(self._in_play)
        return _row(observations, 0), {"action_mask": mask, "seat": self.seat}

    def action_masks(self) -> Flags:
        """The legal moves as booleans, where MaskablePPO looks for them.

        >>> legal = env.action_masks().nonzero()[0]
        """
        mask: Flags = self._current_masks("action_masks")[0].astype(bool) & self._in_play
        return mask

    def history(self) -> list[Event]:
        """All the events of the episode, the oldest first, as the learner's seat saw them.

        >>> played = [event.card for event in env.history() if event.kind == "play"]
        """
        self._current_masks("history")
        return self._seats.tables.whole_history(self.seat)

    def why_illegal(self, action: Any) -> str | None:
        """Why the learner may not take `action`, or `None` if it may.

        >>> reason = env.why_illegal(52)
        """
        move = self.game.checked_action(action)
        if self._current_masks("why_illegal")[0, move] and self._in_play:
            return None
        return self.game.refusal(self._seats.tables.records[0], move)

    def describe(self) -> Info:
        """The whole table as JSON-ready data, hidden cards included.

        >>> hands = env.describe()["hands"]
        """
        return self._describe(0)

    def state(self) -> Floats:
        """The whole table as a flat array in `state_space`, hidden cards included.

        >>> state = env.state()
        """
        self._current_masks("state")
        return self._seats.tables.state(0)

    def render(self) -> Any:
        """Every hand and the last move, in the env's `render_mode`.

        >>> text = env.render()
        """
        return self._render(0)


class OneSeatVectorEnv(_AgainstAgents, VectorEnv[Any, Any, Array]):
    """One seat at each of `num_envs` tables. One that ends is dealt again within the same step.

    It takes `game` and `arguments` as `OneSeatEnv` does.

    >>> envs = gymnasium.make_vec("cardnight/CrazyEights-v0", 8, render_mode="ansi")
    >>> observations, infos = envs.reset(seed=0)
    """

    metadata = {**_METADATA, "autoreset_mode": AutoresetMode.SAME_STEP}  # noqa: RUF012

    def __init__(self, game: str, num_envs: int = 1, **arguments: Any) -> None:
        self._set_up(game, num_envs, False, **arguments)
        self.num_envs = num_envs
        self.single_observation_space = self._new_space()
        self.single_action_space = spaces.Discrete(self.game.actions)
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Any, Info]:
        """Deal. A `seed` fixes all later deals too; `options` may have a "deck", top card first.

        >>> observations, infos = envs.reset(seed=1)
        """
        seed = None if seed is None else whole_number("seed", seed, low=0)
        self._deal(seed, options)
        super().reset(seed=seed)
        return self._show({})

    def step(self, actions: Any) -> tuple[Any, Array, Array, Array, Info]:
        """Take `actions`, one for each table, and have the opponents play on.

        >>> results = envs.step(infos["action_mask"].argmax(axis=1))
        """
        if self._masks is None:
            raise api.not_in_play("step")
        with self._game_ends_if_an_agent_fails():
            rewards, terminated, truncated, illegal = self._seats.step(actions)
        ended = terminated | truncated
        info: Info = {}
        if ended.any():
            indices = ended.nonzero()[0]
            final_views = np.full(self.num_envs, None, object)
            views, _ = self._observe(indices)
            for row, index in enumerate(indices):
                final_views[index] = _row(views, row)
            final_info = _with_flags({"seat": self._seats.seats.copy()}, ended)
            if illegal.any():
                info = _with_flags({"illegal_action": illegal}, illegal)
                final_info |= info
            info |= _with_flags({"final_obs": final_views, "final_info": final_info}, ended)
            with self._game_ends_if_an_agent_fails():
                self._seats.deal(indices)
        observations, info = self._show(info)
        return observations, rewards, terminated, truncated, info

    def _show(self, info: Info) -> tuple[Any, Info]:
        observations, self._masks = self._observe(self._seats.tables.all)
        if self.render_mode == "human":
            self.render()
        always = {"action_mask": self._current_masks("step"), "seat": self._seats.seats.copy()}
        return observations, info | _with_flags(always, np.ones(self.num_envs, bool))

    def action_masks(self) -> Flags:
        """The legal moves as booleans, tables × actions.

        >>> envs.action_masks().shape
        (8, 61)
        """
        return self._current_masks("action_masks").astype(bool)

    def describe(self, table: int) -> Info:
        """One whole `table`, by its number, as JSON-ready data, hidden cards included.

        >>> hands = envs.describe(3)["hands"]
        """
        return self._describe(table)

    def state(self, table: int) -> Floats:
        """One whole `table` as a flat array, hidden cards included.

        >>> state = envs.state(3)
        """
        self._current_masks("state")
        return self._seats.tables.state(table)

    def render(self) -> Any:
        """A frame for each table, in the env's `render_mode`.

        >>> texts = envs.render()
        """
        return tuple(map(self._render, range(self.num_envs)))


def _row(observations: Any, row: int) -> Any:
    if isinstance(observations, dict):
        return {key: array[row] for key, array in observations.items()}
    return observations[row]


def _with_flags(info: Info, present: Flags) -> Info:
    """Gymnasium pairs each key with `_key`, which says at which tables it has a value."""
    return info | {f"_{key}": present.copy() for key in info}
