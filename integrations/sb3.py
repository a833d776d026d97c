"""Stable-Baselines3: a native `VecEnv`, and the network of `train.py` as a policy."""

from typing import Any

from cardnight.envs.games import GAMES
from cardnight.integrations.move_policy import MovePolicy
from cardnight.integrations.vec_env import CardVecEnv
from cardnight.validation import one_of

__all__ = ["CardVecEnv", "MovePolicy", "make_vec_env"]


def make_vec_env(
    env_id: str, n_envs: int = 1, seed: int | None = None, **arguments: Any
) -> CardVecEnv:
    """One seat at each of many tables, which all move in one compiled call.

    Args:
        env_id: "cardnight/CrazyEights-v0" or "cardnight/OldMaid-v0".
        n_envs: How many tables.
        seed: Fixes the deals, the seats and the opponents' choices. A model's own seed replaces it.
        **arguments: Those of `gymnasium.make`, such as `menu`, `opponents` and the game's options.

    >>> envs = make_vec_env("cardnight/CrazyEights-v0", n_envs=8, seed=0, menu=True)
    """
    games = {game.gymnasium_id: game for game in GAMES.values()}
    name = env_id.removeprefix("cardnight.envs:") if isinstance(env_id, str) else env_id
    envs = CardVecEnv(games[one_of("env id", name, list(games))].name, n_envs, **arguments)
    if seed is not None:
        envs.seed(seed)
    return envs
