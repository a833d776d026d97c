"""stable-baselines3's `VecEnv`, straight over the compiled tables."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium import spaces
from stable_baselines3.common.vec_env import VecEnv
from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices, VecEnvStepReturn

from cardnight.agents.roster import ROSTERS
from cardnight.envs.compiled.arrays import Array, Floats, Ints, Masks
from cardnight.envs.engine.learner_seats import LearnerSeats
from cardnight.envs.engine.seeds import Purpose, derive_seed
from cardnight.training.config import Config
from cardnight.training.opponents import Opponents


class CardVecEnv(VecEnv):
    """The learner has one seat at each table, and is asked only when it has a choice."""

    render_mode = None

    def __init__(self, config: Config) -> None:
        self.game, count = config.rules.game, config.settings.tables
        self._seats = LearnerSeats(self.game, config.rule_sets, count, "raise", skip_forced=True)
        self._peek = ROSTERS[self.game].peek if config.settings.critic_sees_hands else None
        space = self.game.view.space()
        if self._peek:
            width = self._observe(self._seats.tables.all[:0])[0].shape[1]
            space = spaces.Box(-np.inf, np.inf, (width,), np.float32)
        super().__init__(count, space, spaces.Discrete(self.game.actions))

    def seat(self, opponents: Opponents, seed: int, step: int) -> None:
        """Say whom the next `reset` deals for. Each step that a run starts from has its deals."""
        self._opponents = opponents
        self._seed = derive_seed(seed, Purpose.TRAINING, step)

    def reset(self) -> Floats:
        self._opponents.reseed(self._seed)
        self._seats.reset(self._seed, self._opponents.agents, self._opponents.choose)
        observations, self._masks = self._observe(self._seats.tables.all)
        return observations

    def step_async(self, actions: Array) -> None:
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        rewards, terminated, truncated, _ = self._seats.step(self._actions)
        ended = terminated | truncated
        # PPO reads the last view of a truncated game only, so the others share one empty info.
        infos: list[dict[str, Any]] = [{}] * self.num_envs
        if truncated.any():
            indices = truncated.nonzero()[0]
            for index, view in zip(indices, self._observe(indices)[0], strict=True):
                infos[index] = {"terminal_observation": view, "TimeLimit.truncated": True}
        self._seats.deal(ended.nonzero()[0])
        observations, self._masks = self._observe(self._seats.tables.all)
        return observations, rewards, ended, infos

    def _observe(self, indices: Ints) -> tuple[Floats, Masks]:
        seats = self._seats
        views, masks = seats.observe(indices)
        if self._peek:
            hidden = self._peek(seats.tables.records, indices, seats.seats[indices], views)
            views = np.hstack([views, hidden])
        return views, masks

    def action_masks(self) -> Masks:
        return self._masks

    def env_method(
        self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any
    ) -> Any:
        rows = getattr(self, method_name)(*args, **kwargs)
        return rows if indices is None else rows[list(self._get_indices(indices))]

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        return [getattr(self, attr_name)] * len(list(self._get_indices(indices)))

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        setattr(self, attr_name, value)

    def env_is_wrapped(self, wrapper_class: type, indices: VecEnvIndices = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]

    def get_images(self) -> Sequence[None]:
        return [None] * self.num_envs

    def close(self) -> None:
        """There is nothing to release."""
