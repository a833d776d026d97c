"""The list of games, and a game together with its options."""

import copyreg
from collections.abc import Mapping
from dataclasses import dataclass, field
from pkgutil import resolve_name
from typing import Any

from cardnight.envs.aec import CardEnv
from cardnight.envs.crazy_eights import CRAZY_EIGHTS
from cardnight.envs.engine.game import Game
from cardnight.envs.engine.options import Options, Spec
from cardnight.envs.old_maid import OLD_MAID
from cardnight.errors import InputError
from cardnight.pickling import Pickled
from cardnight.validation import one_of

GAMES = {game.name: game for game in (CRAZY_EIGHTS, OLD_MAID)}
DEFAULT_GAME = CRAZY_EIGHTS
# Who plays, for how long, and what an agent gets: a rule set leaves these as they are.
_NOT_RULES = ("players", "max_steps", "match", "target", "reward", "show_rules")


def game_named(name: object) -> Game:
    return GAMES[one_of("game", name, GAMES)]


# A game is copied and pickled by its public name.
copyreg.pickle(Game, lambda game: (resolve_name, (f"cardnight.envs.{game.env_name}:GAME",)))


def option_specs() -> dict[str, Spec]:
    return {name: spec for game in GAMES.values() for name, spec in game.options.specs().items()}


def with_changes(values: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """`values` updated with `changes`, less any option whose `Need` the changes no longer meet.

    A change to `None` removes the value.
    """
    specs = option_specs()

    def is_needless(name: str) -> bool:
        need = specs[name].need_of(values[name]) if name in specs else None
        if need is None or need.option not in changes:
            return False
        new = changes[need.option]
        return new is None or not need.is_met_by(specs[need.option].checked(need.option, new))

    kept = {name: value for name, value in values.items() if not is_needless(name)}
    unset = {name for name, value in changes.items() if value is None and name in specs}
    return {name: value for name, value in (kept | dict(changes)).items() if name not in unset}


def whole(game: Game, rule_set: Mapping[str, Any]) -> dict[str, Any]:
    """A rule set as changes that leave none of the earlier rules in force."""
    defaults = game.options().in_full().items()
    return {name: each for name, each in defaults if name not in _NOT_RULES} | {**rule_set}


@dataclass(frozen=True)
class Rules(Pickled):
    """A game and its options: all that `load_agent` needs to know of an env."""

    game: Game
    options: Options
    mix: tuple[dict[str, Any], ...] = field(default=(), compare=False)  # Changes at other tables.

    @classmethod
    def of(cls, env: Any) -> "Rules":
        """The rules of any env, batch or `Rules`, through any wrappers."""
        inner = getattr(env, "unwrapped", env)
        if not isinstance(getattr(inner, "game", None), Game):
            raise InputError(f"expected a cardnight env or batch, not {type(env).__name__}")
        return cls(inner.game, inner.options, getattr(inner, "mix", ()))

    def without_a_mix(self, user: str) -> "Rules":
        """These rules, for a `user` that can take only one rule set."""
        if self.mix:
            raise InputError(
                f"{user} takes one rule set, and this env has a mix of {len(self.mix) + 1}. "
                "Give it an env for each of them in turn"
            )
        return self

    def __deepcopy__(self, _memo: object) -> "Rules":
        return self  # It never changes, and OpenSpiel copies it with every state.

    def env(self, **arguments: Any) -> CardEnv:
        """A new AEC env under these rules."""
        return CardEnv(self.game, **arguments, **self.options.as_dict())

    def __str__(self) -> str:
        return self.game.in_words(self.options)
