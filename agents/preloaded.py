"""The fork server imports this, so that its children share Numba's memory and start-up time."""

import gc

from cardnight.agents.isolated import warm_up
from cardnight.envs.games import DEFAULT_GAME, Rules

warm_up(Rules(DEFAULT_GAME, DEFAULT_GAME.options()), menu=False)
gc.freeze()  # A collection would write to every shared page.
