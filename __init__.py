"""Crazy Eights and Old Maid as reinforcement-learning environments. Importing this registers them.

The ids are registered by name, so no game is imported until an env is made.
"""

import gymnasium
import pettingzoo

from cardnight import migration

__version__ = "0.2.0"

for _game, _module, _id in (
    ("crazy-eights", "crazy_eights_v0", "CrazyEights-v0"),
    ("old-maid", "old_maid_v0", "OldMaid-v0"),
):
    for _api, _make in ("aec", "env"), ("parallel", "parallel_env"):
        pettingzoo.register(_api, f"cardnight/{_module}", f"cardnight.envs.{_module}:{_make}")
    gymnasium.register(
        f"cardnight/{_id}",
        entry_point="cardnight.envs:OneSeatEnv",
        vector_entry_point="cardnight.envs:OneSeatVectorEnv",
        kwargs={"game": _game},
    )

migration.add_stored_names()
