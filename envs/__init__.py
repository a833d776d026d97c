"""The games and their APIs."""

from cardnight.envs import crazy_eights_v0, old_maid_v0
from cardnight.envs.games import GAMES
from cardnight.envs.one_seat import OneSeatEnv, OneSeatVectorEnv
from cardnight.envs.replaying import replay

__all__ = ["GAMES", "OneSeatEnv", "OneSeatVectorEnv", "crazy_eights_v0", "old_maid_v0", "replay"]
