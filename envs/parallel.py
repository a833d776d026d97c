"""PettingZoo's parallel API: every seat may act in each step, but only one seat's action counts."""

from collections.abc import Mapping
from typing import Any

from gymnasium import spaces
from pettingzoo import ParallelEnv

from cardnight.envs import api
from cardnight.envs.aec import CardEnv
from cardnight.envs.compiled.arrays import Array, Floats
from cardnight.envs.engine.events import Event
from cardnight.envs.engine.game import Game
from cardnight.errors import InputError, unknown

ByAgent = dict[str, Any]


class ParallelCardEnv(api.Displayed, ParallelEnv):  # type: ignore[misc]
    """One table as a parallel env. Only the action of `info["active_agent"]` is used in a step.

    `game` is the `Game` to play. For the `arguments`, see each game's `parallel_env()`.

    >>> env = crazy_eights_v0.parallel_env(render_mode="ansi")
    >>> observations, infos = env.reset(seed=0)
    """

    def __init__(self, game: Game, **arguments: Any) -> None:
        self._env = env = CardEnv(game, **arguments)
        self.game, self.options = game, env.options
        self.metadata, self.render_mode = env.metadata, env.render_mode
        self.possible_agents = env.possible_agents
        self.observation_spaces, self.action_spaces = env.observation_spaces, env.action_spaces
        self.state_space = env.state_space
        self.agents: list[str] = []

    def _dealt_tables(self) -> Any:
        return self._env._dealt_tables()

    def observation_space(self, agent: str) -> spaces.Dict:
        return self._env.observation_space(agent)

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self._env.action_space(agent)

    def reset(
        self, seed: int | None = None, options: Mapping[str, Any] | None = None
    ) -> tuple[ByAgent, ByAgent]:
        """Start an episode. A `seed` fixes this deal and all later ones.

        `options` may have a "deck" to deal from: the names of all the cards, top card first.

        >>> observations, infos = env.reset(seed=1)
        """
        self._env.reset(seed, options)
        self.agents = self.possible_agents[:]
        return self._observations(), self._infos()

    def step(self, actions: ByAgent) -> tuple[ByAgent, ByAgent, ByAgent, ByAgent, ByAgent]:
        """Take the action of the seat to act from `actions`, a dict by agent. Others are ignored.

        >>> results = env.step({"player_0": observations["player_0"]["action_mask"].argmax()})
        """
        env = self._env
        if not self.agents:
            raise api.not_in_play("step")
        active = env.agent_selection
        if not isinstance(actions, Mapping) or active not in actions:
            raise InputError(f"step() needs a dict with an action for {active}, who is to act")
        for agent in actions:
            if agent not in self.possible_agents:
                raise unknown("agent", agent, self.possible_agents)
        env.step(actions[active])
        if env.terminations[active] or env.truncations[active]:
            self.agents = []
        ends = dict(env.terminations), dict(env.truncations)
        return self._observations(), dict(env.rewards), *ends, self._infos()

    def _observations(self) -> ByAgent:
        return {agent: self._env.observe(agent) for agent in self.possible_agents}

    def _infos(self) -> ByAgent:
        active = self._env.agent_selection
        return {agent: {**info, "active_agent": active} for agent, info in self._env.infos.items()}

    def history(self, agent: str) -> list[Event]:
        """All the events of the episode, the oldest first, as `agent` saw them.

        >>> events = env.history("player_1")
        """
        return self._env.history(agent)

    def why_illegal(self, action: Any) -> str | None:
        """Why the seat to act may not take `action`, or `None` if it may.

        >>> reason = env.why_illegal(52)
        """
        return self._env.why_illegal(action)

    def describe(self) -> dict[str, Any]:
        """The whole table as JSON-ready data, hidden cards included.

        >>> hands = env.describe()["hands"]
        """
        return self._env.describe()

    def state(self) -> Floats:
        """The whole table as a flat array in `state_space`, hidden cards included.

        >>> state = env.state()
        """
        return self._env.state()

    def render(self) -> str | Array | None:
        """Show every hand and the last move, in the env's `render_mode`.

        >>> text = env.render()
        """
        return self._env.render()
