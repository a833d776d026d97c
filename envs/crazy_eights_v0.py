"""Crazy Eights, for PettingZoo and as a batch. `VIEW` and `MENU` name an observation's fields."""

from collections.abc import Mapping, Sequence
from typing import Any, Unpack

from cardnight.envs import in_words
from cardnight.envs.aec import CardEnv
from cardnight.envs.api import with_options
from cardnight.envs.batch import Batch
from cardnight.envs.compiled.arrays import Array
from cardnight.envs.crazy_eights import CRAZY_EIGHTS as GAME
from cardnight.envs.crazy_eights.options import Keywords
from cardnight.envs.crazy_eights.rule_sets import RULE_SETS, random_rules
from cardnight.envs.engine import observations
from cardnight.envs.parallel import ParallelCardEnv

__all__ = [
    "GAME",
    "MENU",
    "RULE_SETS",
    "VIEW",
    "as_menu",
    "batch",
    "env",
    "parallel_env",
    "parse_move",
    "random_rules",
    "raw_env",
    "text",
]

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
        illegal: With "forfeit" an illegal move loses the game. With "raise" it raises an error.
        skip_forced: Automatically play the steps that have only one legal move.
        history: How many of the seat's latest events to add to its observation, as "history".
        menu: Observe a list of the legal moves' features, and act by an index into that list.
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
    *,
    mix: Sequence[Mapping[str, Any]] = (),
    skip_forced: bool = False,
    **options: Unpack[Keywords],
) -> Batch:
    """Every seat of many tables of Crazy Eights, stepped in one call.

    Args:
        tables: How many tables. They are dealt straight away, so no `reset()` is needed.
        seed: Fixes every deal.
        history: How many of the latest events to give in `histories`, for the seat to act.
        menu, skip_forced: As for `env`.
        mix: Further rule sets, each as changes to the options. The tables take all in turn.
        **options: The options of Crazy Eights.

    >>> batch(1024, seed=0, players=4).masks.shape
    (1024, 61)
    """
    return Batch(GAME, tables, seed, history, menu, mix=mix, skip_forced=skip_forced, **options)


def as_menu(observation: Mapping[str, Any]) -> dict[str, Array]:
    """A plain `observation` as `menu=True` would give it, and with its "menu_actions".

    It is a dict with "observation" and "action_mask", whose arrays are one row or many.

    >>> game = env()
    >>> game.reset(seed=0)
    >>> game.step(as_menu(game.last()[0])["menu_actions"][0])
    """
    return observations.as_menu(GAME, observation)


def text(observation: Mapping[str, Any]) -> str:
    """An observation as English text: the rules, what the seat sees, any history, the legal moves.

    The `observation` is a dict with "observation" and "action_mask", and perhaps "history".

    >>> game = env(history=20)
    >>> game.reset(seed=0)
    >>> prompt = text(game.last()[0])
    """
    return in_words.text(GAME, observation)


def parse_move(reply: str, observation: Mapping[str, Any]) -> int:
    """The action that a `reply` such as "I play the 8 of clubs" names, given the `observation`.

    Raises a `ValueError` that says why, if the reply names no move or an illegal one. A bare number
    picks from the list of legal moves that `text` gives, counting from 1.

    >>> game = env()
    >>> game.reset(seed=0)
    >>> game.step(parse_move("1", game.last()[0]))
    """
    return in_words.parse_move(GAME, reply, observation)
