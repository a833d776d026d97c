"""The games as an RLlib `MultiAgentEnv`. It needs the `rllib` extra."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import spaces

from cardnight.envs.aec import CardEnv
from cardnight.envs.games import DEFAULT_GAME, game_named
from cardnight.envs.parallel import ByAgent, OverAec
from cardnight.errors import needing_packages

with needing_packages("rllib"):
    from ray.rllib.env.multi_agent_env import MultiAgentEnv

__all__ = ["RLlibEnv"]


class RLlibEnv(OverAec, MultiAgentEnv):  # type: ignore[misc]
    """One table, observed as `{"observations", "action_mask"}`, the keys that RLlib masks by.

    `config` is a dict of `game` (a name) and any arguments of the PettingZoo env. Only the seat to
    act gets an observation, except in the last step, which ends the episode for all seats at once.

    >>> env = RLlibEnv({"game": "crazy-eights", "players": 3, "render_mode": "ansi"})
    >>> observations, infos = env.reset(seed=0)
    """

    def __init__(self, config: Mapping[str, Any] | None = None) -> None:
        super().__init__()
        arguments = dict(config or {})
        self._hold(CardEnv(game_named(arguments.pop("game", DEFAULT_GAME.name)), **arguments))
        self.agents = self.possible_agents[:]
        self.observation_spaces = {agent: self._new_space() for agent in self.agents}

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
        return self._show()

    def step(self, action_dict: ByAgent) -> tuple[ByAgent, ByAgent, ByAgent, ByAgent, ByAgent]:
        """Take the action in `action_dict`, a dict by agent, for the seat to act.

        >>> results = env.step({who: observations[who]["action_mask"].argmax() for who in infos})
        """
        self._pass_on(action_dict)
        env = self._env
        terminated, truncated = any(env.terminations.values()), any(env.truncations.values())
        observations, infos = self._show()
        everyone = [*observations, "__all__"]
        ends = dict.fromkeys(everyone, terminated), dict.fromkeys(everyone, truncated)
        return observations, dict(env.rewards), *ends, infos

    def _show(self) -> tuple[ByAgent, ByAgent]:
        env = self._env
        observations = {}
        for agent in env.possible_agents if self._is_over else [env.agent_selection]:
            seen = env.observe(agent)
            seen["action_mask"] = seen["action_mask"].astype(np.float32)
            observations[agent] = {"observations": seen.pop("observation"), **seen}
        return observations, {agent: dict(env.infos[agent]) for agent in observations}
