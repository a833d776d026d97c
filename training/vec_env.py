"""The `VecEnv` of a run: its rule sets, its changing opponents, and what its critic may see."""

from typing import Any

import numpy as np
from gymnasium import spaces

from cardnight.agents.roster import ROSTERS
from cardnight.envs.api import RULES_OF_SPACE
from cardnight.envs.compiled.arrays import Floats, Ints, Masks
from cardnight.envs.engine.seeds import Purpose, derive_seed
from cardnight.integrations.vec_env import CardVecEnv
from cardnight.training.config import Config
from cardnight.training.opponents import Opponents


class TrainingVecEnv(CardVecEnv):
    """Plays forced moves itself, so that the learner acts only when it has a choice."""

    observation_space: spaces.Space[Any]

    def __init__(self, config: Config) -> None:
        game, settings = config.rules.game, config.settings
        options = config.rules.options.as_dict() | {"mix": config.rules.mix}
        options |= {"menu": bool(settings.network), "history": settings.history}
        options |= {"illegal": "raise", "skip_forced": True}
        super().__init__(game.name, settings.tables, settings.threads or 1, **options)
        self._peek = ROSTERS[game].peek if settings.critic_sees_hands else None
        if self._peek:
            width = self._show(self._seats.tables.all[:0])[0].shape[1]
            tag = vars(self.observation_space)[RULES_OF_SPACE]
            self.observation_space = spaces.Box(-np.inf, np.inf, (width,), np.float32)
            vars(self.observation_space)[RULES_OF_SPACE] = tag

    def seat(self, opponents: Opponents, seed: int, step: int) -> None:
        """Set the opponents for the next `reset`. Its deals depend on `seed` and on `step`."""
        self._pool, self._run_seed = opponents, derive_seed(seed, Purpose.TRAINING, step)
        self._seats.seating.agents, self._seats.choose = opponents.agents, opponents.choose

    def _reset(self, *_: Any) -> None:
        self._pool.reseed(self._run_seed)
        self._seats.seed(self._run_seed)
        self._seats.seating.give_each_table_generators()
        self._seats.deal(self._seats.tables.all)

    def _show(self, indices: Ints) -> tuple[Floats, Masks]:
        seats, (views, masks) = self._seats, super()._show(indices)
        if self._peek:
            hidden = self._peek(seats.tables.structs, indices, seats.seats[indices], views)
            views = np.hstack([views, hidden])
        return views, masks
