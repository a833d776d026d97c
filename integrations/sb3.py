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
    """An SB3 `VecEnv`: the learner has one seat at each table, and one compiled call steps all.

    Args:
        env_id: "cardnight/CrazyEights-v0" or "cardnight/OldMaid-v0".
        n_envs: The number of tables.
        seed: Fixes the deals, the seats and the opponents' choices. A model's `seed` overrides it.
        **arguments: As for `gymnasium.make_vec`: `menu`, `opponents`, `mix`, options and so on.

    >>> envs = make_vec_env("cardnight/CrazyEights-v0", n_envs=8, seed=0, menu=True)
    """
    games = {game.gymnasium_id: game for game in GAMES.values()}
    name = env_id.removeprefix("cardnight.envs:") if isinstance(env_id, str) else env_id
    envs = CardVecEnv(games[one_of("env id", name, list(games))].name, n_envs, **arguments)
    if seed is not None:
        envs.seed(seed)
    return envs
