"""The PettingZoo turn-by-turn face."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv

from cardnight.envs import episode, faces
from cardnight.envs.arrays import Array, Floats
from cardnight.envs.game import Game
from cardnight.envs.kernels import ILLEGAL, UNPAID
from cardnight.envs.luck import Purpose, derive_seed
from cardnight.envs.options import flag
from cardnight.envs.seating import Seating
from cardnight.envs.tables import Tables
from cardnight.errors import unknown


class CardEnv(AECEnv):  # type: ignore[misc]
    """One table. It checks its own use, so it needs none of PettingZoo's slow wrappers."""

    def __init__(
        self,
        game: Game,
        render_mode: str | None = None,
        illegal: str = "forfeit",
        skip_forced: bool = False,
        **options: Any,
    ) -> None:
        super().__init__()
        self.game = game
        self.options = game.options_from(options)
        self.render_mode = faces.checked_render_mode(render_mode)
        self.metadata = {
            "name": game.env_name,
            "render_modes": faces.RENDER_MODES,
            "render_fps": faces.RENDER_FPS,
            "is_parallelizable": False,
        }
        self.possible_agents = [f"player_{seat}" for seat in range(self.options.players)]
        self.agents: list[str] = []
        self.observation_spaces = {agent: self._new_space() for agent in self.possible_agents}
        self.action_spaces = {
            agent: spaces.Discrete(game.actions) for agent in self.possible_agents
        }
        self.state_space = game.state.space()
        self._seats = {agent: seat for seat, agent in enumerate(self.possible_agents)}
        self._referee = faces.Referee(illegal)
        self._tables = Tables(game, [self.options], 1)
        self._tables.seed(None, Purpose.DEALS)
        self._skipper = Seating(self._tables, []) if flag("skip_forced", skip_forced) else None
        self._dealt = False
        self._paid = False

    def _new_space(self) -> spaces.Dict:
        mask = spaces.Box(0, 1, (self.game.actions,), np.int8)
        return spaces.Dict({"observation": self.game.view.space(), "action_mask": mask})

    def observation_space(self, agent: str) -> spaces.Dict:
        self._seat_of(agent)
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        self._seat_of(agent)
        return self.action_spaces[agent]

    def _seat_of(self, agent: str) -> int:
        if not isinstance(agent, str) or agent not in self._seats:
            raise unknown("agent", agent, self.possible_agents)
        return self._seats[agent]

    def reset(self, seed: int | None = None, options: Mapping[str, Any] | None = None) -> None:
        tables = self._tables
        if seed is not None:
            derive_seed(seed)  # Refuse a bad seed before anything changes.
        faces.apply_reset_options(tables, options)
        if seed is not None:
            tables.seed(seed, Purpose.DEALS)
        tables.start(tables.all)
        self._dealt = True
        self.agents = self.possible_agents[:]
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        self.agent_selection = self.possible_agents[tables.records[0]["seat"]]
        if self.render_mode == "human":
            self.render()

    def observe(self, agent: str) -> dict[str, Array]:
        if not self._dealt:
            raise faces.not_in_play("observe")
        game = self.game
        view, mask = np.empty(game.view.size, np.float32), np.empty(game.actions, np.int8)
        game.kernels.observe_one(self._tables.records, self._seat_of(agent), view, mask)
        return {"observation": view, "action_mask": mask}

    def agent_iter(self, max_iter: int = 2**63) -> Any:
        if not self._dealt:
            raise faces.not_in_play("agent_iter")
        return super().agent_iter(max_iter)

    def last(self, observe: bool = True) -> Any:
        if not self.agents:
            raise faces.not_in_play("last")
        return super().last(observe)

    def step(self, action: Any) -> None:
        if not self.agents:
            raise faces.not_in_play("step")
        agent = self.agent_selection
        if self.terminations[agent] or self.truncations[agent]:
            self._was_dead_step(action)
            return
        move = self.game.checked_action(action)
        seat, result = self.game.kernels.step_one(self._tables.records, move)
        if result == ILLEGAL:
            self._forfeit(agent, move)
        self._cumulative_rewards[agent] = 0.0
        if self._skipper:
            seat = self._play_forced_steps(self._skipper)
        elif result != UNPAID:
            self._settle(self._tables.records[0]["rewards"])
        elif self._paid:
            self.rewards = dict.fromkeys(self.agents, 0.0)
            self._paid = False
        self.agent_selection = self.possible_agents[seat]
        if self.render_mode == "human":
            self.render()

    def _forfeit(self, agent: str, move: int) -> None:
        table = self._tables.records[0]
        self._referee.object_to(self.game.illegal_move(move, table.legal, f"for {agent}"))
        episode.forfeit(table)
        self.infos = {each: {"illegal_action": each == agent} for each in self.agents}

    def _play_forced_steps(self, skipper: Seating) -> int:
        """Pay for them together with the move before. Returns the seat to act."""
        table = self._tables.records[0]
        skipper.earned[0] = table["rewards"]
        skipper.play_on(self._tables.all)
        self._settle(skipper.earned[0])
        return int(table["seat"])

    def _settle(self, rewards: Array) -> None:
        status = int(self._tables.records[0]["status"])
        self.rewards = dict(zip(self.agents, rewards.tolist(), strict=False))
        self._accumulate_rewards()
        self._paid = True
        self.terminations = dict.fromkeys(self.agents, status == episode.TERMINATED)
        self.truncations = dict.fromkeys(self.agents, status == episode.TRUNCATED)

    def describe(self) -> dict[str, Any]:
        """The whole table as JSON-ready data, hidden cards included."""
        if not self._dealt:
            raise faces.not_in_play("describe")
        return self._tables.describe(0)

    def state(self) -> Floats:
        if not self._dealt:
            raise faces.not_in_play("state")
        return self._tables.state(0)

    def render(self) -> str | Array | None:
        return faces.render(self.game, self.describe(), self.render_mode)

    def close(self) -> None:
        """There is nothing to release."""
