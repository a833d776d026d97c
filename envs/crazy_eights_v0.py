"""Crazy Eights, for PettingZoo and as a batch. `VIEW` and `MENU` read observations by name."""

from collections.abc import Mapping
from typing import Any, Unpack

from cardnight.envs import in_words
from cardnight.envs.aec import CardEnv
from cardnight.envs.api import with_options
from cardnight.envs.batch import Batch
from cardnight.envs.crazy_eights import CRAZY_EIGHTS as GAME
from cardnight.envs.crazy_eights.options import Keywords
from cardnight.envs.parallel import ParallelCardEnv

__all__ = ["GAME", "MENU", "VIEW", "batch", "env", "parallel_env", "parse_move", "raw_env", "text"]

VIEW, MENU = GAME.view, GAME.menu


@with_options(GAME)
def env(
    render_mode: str | None = None,
    illegal: str = "forfeit",
    skip_forced: bool = False,
    history: int = 0,
    menu: bool = False,
    **options: Unpack[Keywords],
) -> CardEnv:
    """Crazy Eights through PettingZoo's AEC API: every seat, in turn.

    Args:
        render_mode: "ansi", "human" or "rgb_array".
        illegal: An illegal move is a "forfeit", or will "raise" an error.
        skip_forced: Play the steps that have one legal move.
        history: Add so many of the seat's last events to its observation.
        menu: Observe the features of each legal move, and act by a move's place among them.
        **options: The options of Crazy Eights.

    >>> game = env(players=4, special=True)
    >>> game.reset(seed=0)
    >>> game.step(game.last()[0]["action_mask"].argmax())
    """
    return CardEnv(GAME, render_mode, illegal, skip_forced, history, menu, **options)


raw_env = env


@with_options(GAME)
def parallel_env(
    render_mode: str | None = None,
    illegal: str = "forfeit",
    skip_forced: bool = False,
    history: int = 0,
    menu: bool = False,
    **options: Unpack[Keywords],
) -> ParallelCardEnv:
    """Crazy Eights through PettingZoo's parallel API.

    Args:
        render_mode, illegal, skip_forced, history, menu: As for `env`.
        **options: The options of Crazy Eights.

    >>> observations, infos = parallel_env(players=4).reset(seed=0)
    """
    own: dict[str, Any] = {"illegal": illegal, "skip_forced": skip_forced, "history": history}
    return ParallelCardEnv(GAME, render_mode=render_mode, menu=menu, **own, **options)


@with_options(GAME)
def batch(
    tables: int,
    seed: int | None = None,
    history: int = 0,
    menu: bool = False,
    **options: Unpack[Keywords],
) -> Batch:
    """Every seat of many tables of Crazy Eights, stepped in one call.

    Args:
        tables: How many. They are dealt at once.
        seed: Fixes every deal.
        history: Keep so many of the last events of the seat to act in `histories`.
        menu: As for `env`.
        **options: The options of Crazy Eights.

    >>> batch(1024, seed=0, players=4).masks.shape
    (1024, 61)
    """
    return Batch(GAME, tables, seed, history, menu, **options)


def text(observation: Mapping[str, Any]) -> str:
    """The rules in force, what the seat sees, any history, and its legal moves.

    The `observation` is a dict with "observation" and "action_mask", and perhaps "history".

    >>> game = env(history=20)
    >>> game.reset(seed=0)
    >>> prompt = text(game.last()[0])
    """
    return in_words.text(GAME, observation)


def parse_move(reply: str, observation: Mapping[str, Any]) -> int:
    """The action that a `reply` such as "I play the 8 of clubs" names, given the `observation`.

    A `ValueError` says why there is none, or why it is not legal. A bare number counts down the
    list in `text`, from 1.

    >>> game = env()
    >>> game.reset(seed=0)
    >>> game.step(parse_move("1", game.last()[0]))
    """
    return in_words.parse_move(GAME, reply, observation)
