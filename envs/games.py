"""The list of games."""

from collections.abc import Mapping
from typing import Any

from cardnight.envs.crazy_eights import CRAZY_EIGHTS
from cardnight.envs.game import Game
from cardnight.envs.old_maid import OLD_MAID
from cardnight.envs.options import Spec, one_of

GAMES = {game.name: game for game in (CRAZY_EIGHTS, OLD_MAID)}
DEFAULT_GAME = CRAZY_EIGHTS


def game_named(name: object) -> Game:
    return GAMES[one_of("game", name, list(GAMES))]


def option_specs() -> dict[str, Spec]:
    """The options of every game."""
    return {name: spec for game in GAMES.values() for name, spec in game.options.specs().items()}


def with_changes(values: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """`changes` win. An option in `values` goes, if they take away what it needs."""
    dropped = {
        name
        for name, spec in option_specs().items()
        if (need := spec.needs) and changes.get(need.option, need.value) != need.value
    }
    return {name: value for name, value in values.items() if name not in dropped} | dict(changes)
