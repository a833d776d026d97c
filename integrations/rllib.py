"""The games as an RLlib `MultiAgentEnv`. It needs the `rllib` extra."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import spaces

from cardnight.envs import api
from cardnight.envs.aec import CardEnv
from cardnight.envs.compiled.arrays import Ints
from cardnight.envs.engine.events import Event
from cardnight.envs.games import DEFAULT_GAME, game_named
from cardnight.errors import InputError

try:
    from ray.rllib.env.multi_agent_env import MultiAgentEnv
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        f'{error}. RLlibEnv needs RLlib: pip install ".[rllib]" in the checkout',
        name=error.name,
    ) from error

__all__ = ["RLlibEnv"]

ByAgent = dict[str, Any]


class RLlibEnv(MultiAgentEnv):  # type: ignore[misc]
    """One table, observed as `{"observations", "action_mask"}`, the keys that RLlib masks by.

    `config` is a dict of `game` (a name) and any arguments of the PettingZoo env. Only the seat to
    act gets an observation, except in the last step, which ends the episode for all seats at once.

    >>> env = RLlibEnv({"game": "old-maid", "players": 3, "render_mode": "ansi"})
    >>> observations, infos = env.reset(seed=0)
    """

    def __init__(self, config: Mapping[str, Any] | None = None) -> None:
        super().__init__()
        arguments = dict(config or {})
        self.game = game_named(arguments.pop("game", DEFAULT_GAME.name))
        self._env = env = CardEnv(self.game, **arguments)
        self.options, self.metadata, self.render_mode = env.options, env.metadata, env.render_mode
        self.possible_agents, self.agents = env.possible_agents[:], env.possible_agents[:]
        self.observation_spaces = {agent: self._new_space() for agent in self.agents}
        self.action_spaces = env.action_spaces
        self._in_play = False

    def _new_space(self) -> spaces.Dict:
        seen = dict(self._env.observation_space("player_0"))
        mask = spaces.Box(0, 1, seen["action_mask"].shape, np.float32)
        return spaces.Dict({"observations": seen.pop("observation"), **seen, "action_mask": mask})

    def reset(
        self, *, seed: int | None = None, options: Mapping[str, Any] | None = None
    ) -> tuple[ByAgent, ByAgent]:
        """Start an episode. `seed` fixes later deals too. `options` may give a "deck", top first.

        >>> observations, infos = env.reset(seed=1)
        """
        self._env.reset(seed, options)
        self._in_play = True
        return self._show()

    def step(self, action_dict: ByAgent) -> tuple[ByAgent, ByAgent, ByAgent, ByAgent, ByAgent]:
        """Take the action in `action_dict`, a dict by agent, for the seat to act.

        >>> results = env.step(dict.fromkeys(observations, 0))
        """
        env = self._env
        if not self._in_play:
            raise api.not_in_play("step")
        if (agent := env.agent_selection) not in action_dict:
            raise InputError(f"step() needs a dict with an action for {agent}, who is to act")
        env.step(action_dict[agent])
        terminated, truncated = env.terminations[agent], env.truncations[agent]
        self._in_play = not (terminated or truncated)
        observations, infos = self._show()
        everyone = [*observations, "__all__"]
        ends = dict.fromkeys(everyone, terminated), dict.fromkeys(everyone, truncated)
        return observations, dict(env.rewards), *ends, infos

    def _show(self) -> tuple[ByAgent, ByAgent]:
        env = self._env
        observations = {}
        for agent in [env.agent_selection] if self._in_play else env.possible_agents:
            seen = env.observe(agent)
            mask = seen["action_mask"].astype(np.float32)
            observations[agent] = {
                "observations": seen.pop("observation"),
                **seen,
                "action_mask": mask,
            }
        return observations, {agent: dict(env.infos[agent]) for agent in observations}

    @property
    def menu_actions(self) -> Ints:
        """The action at each place of the menu of the seat to act, and −1 after the last."""
        return self._env.menu_actions

    def history(self, agent: str) -> list[Event]:
        """All the events of the episode, the oldest first, as `agent` saw them.

        >>> events = env.history("player_1")
        """
        return self._env.history(agent)

    def render(self) -> Any:
        """Show every hand and the last move, in the env's `render_mode`.

        >>> text = env.render()
        """
        return self._env.render()
