"""The games and their APIs. Importing this package registers their Gymnasium and PettingZoo ids."""

import gymnasium
import pettingzoo

from cardnight.envs import crazy_eights_v0, old_maid_v0
from cardnight.envs.engine.game import Game
from cardnight.envs.games import GAMES
from cardnight.envs.replaying import replay

__all__ = ["GAMES", "crazy_eights_v0", "old_maid_v0", "replay"]


def _register(game: Game) -> None:
    name, module = f"cardnight/{game.env_name}", f"{__name__}.{game.env_name}"
    pettingzoo.register("aec", name, entry_point=f"{module}:env")
    pettingzoo.register("parallel", name, entry_point=f"{module}:parallel_env")
    gymnasium.register(
        game.gymnasium_id,
        entry_point=f"{__name__}.one_seat:OneSeatEnv",
        vector_entry_point=f"{__name__}.one_seat:OneSeatVectorEnv",
        kwargs={"game": game.name},
    )


for _game in GAMES.values():
    _register(_game)
