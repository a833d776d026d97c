"""Old Maid, for PettingZoo and as a batch. `VIEW` and `MENU` name an observation's fields."""

from collections.abc import Mapping, Sequence
from typing import Any, Unpack

from cardnight.envs.aec import CardEnv
from cardnight.envs.api import documented
from cardnight.envs.batch import Batch
from cardnight.envs.old_maid import OLD_MAID as GAME
from cardnight.envs.old_maid.options import Keywords
from cardnight.envs.parallel import ParallelCardEnv
from cardnight.envs.reader import Reader

__all__ = [
    "GAME",
    "MENU",
    "VIEW",
    "as_data",
    "as_menu",
    "batch",
    "env",
    "parallel_env",
    "parse_move",
    "raw_env",
    "text",
]

VIEW, MENU = GAME.view, GAME.menu
_reader = Reader(GAME)
as_data, as_menu = _reader.as_data, _reader.as_menu
text, parse_move = _reader.text, _reader.parse_move


@documented(GAME)
def env(
    render_mode: str | None = None,
    illegal: str | None = None,
    skip_forced: bool = False,
    history: int = 0,
    menu: bool = False,
    **options: Unpack[Keywords],
) -> CardEnv:
    """Old Maid through PettingZoo's AEC API: every seat, in turn.

    >>> game = env(players=4, tease=True)
    >>> game.reset(seed=0)
    >>> game.step(game.last()[0]["action_mask"].argmax())
    """
    return CardEnv(GAME, render_mode, illegal, skip_forced, history, menu, **options)


raw_env = env


@documented(GAME)
def parallel_env(
    render_mode: str | None = None,
    illegal: str | None = None,
    skip_forced: bool = False,
    history: int = 0,
    menu: bool = False,
    **options: Unpack[Keywords],
) -> ParallelCardEnv:
    """Old Maid through PettingZoo's parallel API.

    >>> observations, infos = parallel_env(players=4).reset(seed=0)
    """
    return ParallelCardEnv(env(render_mode, illegal, skip_forced, history, menu, **options))


@documented(GAME)
def batch(
    tables: int,
    seed: int | None = None,
    history: int = 0,
    menu: bool = False,
    *,
    mix: Sequence[Mapping[str, Any]] = (),
    skip_forced: bool = False,
    threads: int = 1,
    **options: Unpack[Keywords],
) -> Batch:
    """Every seat of many tables of Old Maid, stepped in one call.

    >>> batch(1024, seed=0, players=4).masks.shape
    (1024, 15)
    """
    named: dict[str, Any] = {"mix": mix, "skip_forced": skip_forced, "threads": threads}
    return Batch(GAME, tables, seed, history, menu, **named, **options)
