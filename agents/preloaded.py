"""The fork server imports this, so that its children share Numba's memory and start-up time."""

import gc

from cardnight.agents import isolated  # noqa: F401
from cardnight.envs import crazy_eights_v0

crazy_eights_v0.env().reset(seed=0)
gc.freeze()  # A collection would write to every shared page.
