"""Crazy Eights: `env(**options)`, `parallel_env(**options)` and `batch(tables, **options)`."""

from functools import partial

from cardnight.envs.aec import CardEnv
from cardnight.envs.batch import Batch
from cardnight.envs.crazy_eights import CRAZY_EIGHTS as GAME
from cardnight.envs.parallel import ParallelCardEnv

__all__ = ["GAME", "VIEW", "batch", "env", "parallel_env", "raw_env"]

VIEW = GAME.view
env = raw_env = partial(CardEnv, GAME)
parallel_env = partial(ParallelCardEnv, GAME)
batch = partial(Batch, GAME)
