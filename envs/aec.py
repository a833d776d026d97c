"""PettingZoo's AEC API: every seat, in turn."""

from collections.abc import Iterator, Mapping
from typing import Any, ClassVar

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv

from cardnight.envs import api
from cardnight.envs.bases import EverySeat, Restorable
from cardnight.envs.compiled.arrays import Array, Floats, Masks
from cardnight.envs.engine import episode
from cardnight.envs.engine.game import Game
from cardnight.envs.engine.kernels import ILLEGAL, UNPAID
from cardnight.envs.engine.seeds import Purpose, derive_seed
from cardnight.envs.engine.tables import Tables
from cardnight.envs.seats.seating import Seating


class CardEnv(Restorable, EverySeat, AECEnv):  # type: ignore[misc]
    """One table as an AEC env. It validates calls itself, without PettingZoo's slow wrappers.

    `game` is the `Game` to play. For `render_mode`, `illegal`, `skip_forced`, `history`, `menu`
    and `options`, see each game's `env()`.

    >>> env = crazy_eights_v0.env(render_mode="ansi")
    >>> env.reset(seed=0)
    """

    # The next agent and its observation, which `step` computed. `observe` returns it only once.
    _ready: tuple[str, Floats, Masks] | None
    _inner = "_tables", "_referee", "_skipper", "_ready", "_is_plain"
    _state_paths: ClassVar = {"tables": "_tables.stored"}

    def __init__(
        self,
        game: Game,
        render_mode: str | None = None,
        illegal: str | None = None,
        skip_forced: bool = False,
        history: int = 0,
        menu: bool = False,
        **options: Any,
    ) -> None:
        super().__init__()
        self.game = game
        self.options = game.options_from(options)
        self.render_mode = api.checked_render_mode(render_mode)
        self.metadata = {
            "name": game.env_name,
            "render_modes": api.RENDER_MODES,
            "render_fps": api.RENDER_FPS,
            "is_parallelizable": False,
        }
        self.possible_agents = [f"player_{seat}" for seat in range(self.options.players)]
        self.agents: list[str] = []
        self._start_with(1, illegal, skip_forced, history, menu, threads=1)
        self.observation_spaces: dict[str, spaces.Dict] = {}
        self.action_spaces: dict[str, api.Space] = {}
        for agent in self.possible_agents:
            seen, self.action_spaces[agent] = api.spaces_of(self._tables, self.options)
            mask = spaces.Box(0, 1, game.sizes(menu)[1:], np.int8)
            self.observation_spaces[agent] = spaces.Dict({**seen, "action_mask": mask})
        self.state_space = self._tables.space(game.state)
        self._dealt = self._paid = False

    def _build(
        self, tables: int, illegal: Any, skip_forced: bool, history: int, menu: bool, threads: int
    ) -> None:
        self._tables = Tables(self.game, [self.options], tables, menu)
        self._tables.keep_events(history, whole_episode=True)
        self._referee = api.Referee(illegal, tables)
        self._skipper = Seating(self._tables, []) if skip_forced else None
        self._is_plain = not (menu or history)  # Then a step takes short cuts.
        self._ready = None

    def _dealt_tables(self) -> Tables | None:
        return self._tables if self._dealt else None

    def observation_space(self, agent: str) -> spaces.Dict:
        self._seat_of(agent)
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        self._seat_of(agent)
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: Mapping[str, Any] | None = None) -> None:
        """Start an episode. A `seed` fixes this deal and all later ones.

        `options` may have a "deck" to deal from: the names of all the cards, top card first.

        >>> env.reset(seed=1)
        """
        tables = self._tables
        if seed is not None:
            derive_seed(seed)  # Refuse a bad seed before anything changes.
        api.apply_reset_options(tables, options)
        if seed is not None or not self._dealt:  # Seeded any sooner, copies would deal alike.
            tables.seed(seed, Purpose.DEALS)
        tables.start(tables.all)
        self._dealt, self._ready = True, None
        self.agents = self.possible_agents[:]
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        self.agent_selection = self.possible_agents[tables.structs["seat"].item()]
        if self.render_mode == "human":
            self.render()

    def observe(self, agent: str) -> dict[str, Array]:
        """The observation of `agent`. Its action mask is all zeros unless `agent` is to act.

        >>> sorted(env.observe("player_1"))
        ['action_mask', 'observation']
        """
        if (ready := self._ready) and agent is ready[0]:
            self._ready = None
            return {"observation": ready[1], "action_mask": ready[2]}
        return self._tables_for("observe").observation_of(self._seat_of(agent))

    def agent_iter(self, max_iter: int = 2**63) -> Any:
        self._tables_for("agent_iter")
        return _Turns(self, max_iter)

    def last(self, observe: bool = True) -> Any:
        """The results for the seat to act. The observation is `None` if `observe` is false.

        >>> observation, reward, terminated, truncated, info = env.last()
        """
        if not self.agents:
            raise api.not_in_play("last")
        agent = self.agent_selection
        seen, reward = self.observe(agent) if observe else None, self._cumulative_rewards[agent]
        return seen, reward, self.terminations[agent], self.truncations[agent], self.infos[agent]

    def step(self, action: Any) -> None:
        """Take `action` for the seat to act. Once the episode is over, `action` must be `None`.

        >>> env.step(env.last()[0]["action_mask"].argmax())
        """
        if not self.agents:
            raise api.not_in_play("step")
        agent = self.agent_selection
        if self.terminations[agent] or self.truncations[agent]:
            self._retire(agent, action)
            return
        tables, self._ready = self._tables, None
        is_plain = self._is_plain and type(action) is int and 0 <= action < self.game.actions
        move = action if is_plain else tables.move_for(action)
        view, mask = tables.new_view()
        seat, result = self.game.step_one(tables.structs, move, view, mask)
        if result == ILLEGAL:
            self._forfeit(agent, move)
        self._cumulative_rewards[agent] = 0.0
        if self._skipper:
            seat = self._play_forced_steps(self._skipper)
        elif result != UNPAID:
            self._settle(tables.structs["rewards"][0])
        else:
            if self._paid:
                self.rewards, self._paid = dict.fromkeys(self.agents, 0.0), False
            if self._is_plain:
                self._ready = self.possible_agents[seat], view, mask
        self.agent_selection = self.possible_agents[seat]
        if self.render_mode == "human":
            self.render()

    def _retire(self, agent: str, action: Any) -> None:
        """A shorter form of PettingZoo's `_was_dead_step`, since all the seats end together."""
        if action is not None:
            raise ValueError("when an agent is dead, the only valid action is None")
        del self.terminations[agent], self.truncations[agent]
        del self._cumulative_rewards[agent], self.infos[agent]
        self.agents.remove(agent)
        self.rewards = dict.fromkeys(self.agents, 0)
        left = self.agents or [self.possible_agents[self._tables.structs["seat"].item()]]
        self.agent_selection = left[0]

    def _forfeit(self, agent: str, move: int) -> None:
        table = self._tables.structs[0]
        self._referee.object_to(self.game.illegal_move(move, table.legal, f"for {agent}"))
        episode.forfeit(table)
        self.infos = {each: {"illegal_action": each == agent} for each in self.agents}

    def _play_forced_steps(self, skipper: Seating) -> int:
        """Add the forced steps' rewards to those of the move before. Returns the seat to act."""
        table = self._tables.structs[0]
        skipper.earned[0] = table["rewards"]
        skipper.play_on(self._tables.all)
        self._settle(skipper.earned[0])
        return int(table["seat"])

    def close(self) -> None:
        """There is nothing to release, but PettingZoo 1.27's checker asks for this method."""

    def _settle(self, rewards: Array) -> None:
        status = self._tables.structs["status"].item()
        self.rewards = dict(zip(self.agents, rewards.tolist(), strict=False))
        self._accumulate_rewards()
        self._paid = True
        if status == episode.PLAYING:
            self._tables.collect(self._tables.all)
            return
        if "illegal_action" not in self.infos[self.agent_selection]:
            self._referee.in_a_row = 0
        self.terminations = dict.fromkeys(self.agents, status == episode.TERMINATED)
        self.truncations = dict.fromkeys(self.agents, status == episode.TRUNCATED)


class _Turns:
    """Like PettingZoo's `AECIterable`, but faster, because it uses a generator."""

    def __init__(self, env: CardEnv, max_iter: int) -> None:
        self.env, self.max_iter = env, max_iter

    def __iter__(self) -> Iterator[str]:
        env, left = self.env, self.max_iter
        while env.agents and left > 0:
            left -= 1
            yield env.agent_selection
