"""PettingZoo's parallel API: every seat may act in each step, but only one seat's action counts."""

from collections.abc import Mapping
from typing import Any

from gymnasium import spaces
from pettingzoo import ParallelEnv

from cardnight.envs import api
from cardnight.envs.aec import CardEnv
from cardnight.envs.bases import EverySeat
from cardnight.errors import InputError

ByAgent = dict[str, Any]


class OverAec(EverySeat):
    """The base of the APIs that take the actions as a dict by agent, and pass one to an AEC env."""

    def _hold(self, env: CardEnv) -> None:
        self._env, self.game, self.options = env, env.game, env.options
        self.metadata, self.render_mode = env.metadata, env.render_mode
        self.possible_agents, self.action_spaces = env.possible_agents[:], env.action_spaces
        self.state_space = env.state_space

    def _dealt_tables(self) -> Any:
        return self._env._dealt_tables()

    @property
    def _is_over(self) -> bool:
        env = self._env  # All the seats end together, so any one of them tells.
        return bool(env.terminations["player_0"] or env.truncations["player_0"])

    def _pass_on(self, actions: ByAgent) -> None:
        if self._dealt_tables() is None or self._is_over:
            raise api.not_in_play("step")
        active = self._env.agent_selection
        if not isinstance(actions, Mapping) or active not in actions:
            raise InputError(f"step() needs a dict with an action for {active}, who is to act")
        for agent in actions:
            self._seat_of(agent)
        self._env.step(actions[active])


class ParallelCardEnv(OverAec, ParallelEnv):  # type: ignore[misc]
    """An AEC `env` as a parallel env. Only the action of `info["active_agent"]` is used in a step.

    >>> env = crazy_eights_v0.parallel_env(render_mode="ansi")
    >>> observations, infos = env.reset(seed=0)
    """

    def __init__(self, env: CardEnv) -> None:
        self._hold(env)
        self.observation_spaces = env.observation_spaces
        self.agents: list[str] = []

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
        self._pass_on(actions)
        if self._is_over:
            self.agents = []
        env = self._env
        ends = dict(env.terminations), dict(env.truncations)
        return self._observations(), dict(env.rewards), *ends, self._infos()

    def _observations(self) -> ByAgent:
        return {agent: self._env.observe(agent) for agent in self.possible_agents}

    def _infos(self) -> ByAgent:
        active = self._env.agent_selection
        return {agent: {**info, "active_agent": active} for agent, info in self._env.infos.items()}
