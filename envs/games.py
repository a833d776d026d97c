"""The list of games, and a game together with its options."""

import copyreg
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from cardnight.envs.aec import CardEnv
from cardnight.envs.crazy_eights import CRAZY_EIGHTS
from cardnight.envs.engine.game import Game
from cardnight.envs.engine.options import Options, Spec
from cardnight.envs.old_maid import OLD_MAID
from cardnight.errors import InputError
from cardnight.validation import one_of

GAMES = {game.name: game for game in (CRAZY_EIGHTS, OLD_MAID)}
DEFAULT_GAME = CRAZY_EIGHTS


def game_named(name: object) -> Game:
    return GAMES[one_of("game", name, list(GAMES))]


copyreg.pickle(Game, lambda game: (game_named, (game.name,)))  # Copy and pickle by name.


def option_specs() -> dict[str, Spec]:
    return {name: spec for game in GAMES.values() for name, spec in game.options.specs().items()}


def with_changes(values: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """`values` updated with `changes`, less any option whose `Need` the changes no longer meet."""
    dropped = {
        name
        for name, spec in option_specs().items()
        if (need := spec.needs) and changes.get(need.option, need.value) != need.value
    }
    return {name: value for name, value in values.items() if name not in dropped} | dict(changes)


@dataclass(frozen=True)
class Rules:
    """A game and its options: all that `load_agent` needs to know of an env."""

    game: Game
    options: Options

    @classmethod
    def of(cls, env: Any) -> "Rules":
        """The rules of any env, batch or `Rules`, through any wrappers."""
        inner = getattr(env, "unwrapped", env)
        if not isinstance(getattr(inner, "game", None), Game):
            raise InputError(f"expected a cardnight env or batch, not {type(env).__name__}")
        return cls(inner.game, inner.options)

    def env(self, **arguments: Any) -> CardEnv:
        """A new AEC env under these rules."""
        return CardEnv(self.game, **arguments, **self.options.as_dict())

    def __str__(self) -> str:
        return self.game.in_words(self.options)
