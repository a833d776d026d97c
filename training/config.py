"""A run's whole configuration, and its TOML file."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import tomli_w

from cardnight.agents.roster import ROSTERS
from cardnight.envs.engine.game import Game
from cardnight.envs.engine.options import Options
from cardnight.envs.games import DEFAULT_GAME, GAMES, Rules, game_named, with_changes
from cardnight.envs.mix import checked_mix, rule_sets
from cardnight.errors import InputError, unknown
from cardnight.training.settings import LENGTH, Settings
from cardnight.validation import one_of

FORMAT_VERSION = 1
SWEEP_KEYS = ("seeds", "grid")

Values = dict[str, Any]


@dataclass(frozen=True)
class Config:
    rules: Rules  # The run is evaluated under these.
    settings: Settings
    mix: tuple[Values, ...] = ()  # Further rule sets to train on, as changes to `rules`.

    @classmethod
    def of(cls, values: Mapping[str, Any]) -> Self:
        """Make a `Config` from the keys and values of a config file."""
        game = game_named(values.get("game", DEFAULT_GAME.name))
        _check_keys(game, values)
        options = {name: values[name] for name in game.options.specs() if name in values}
        settings = Settings.of(
            {name: _meant(name, values[name]) for name in Settings.specs() if name in values}
        )
        mix = checked_mix(values.get("mix", []))
        return cls(Rules(game, game.options_from(options), mix), settings, mix)

    def __post_init__(self) -> None:
        roster, title = ROSTERS[self.rules.game], self.rules.game.title
        features = roster.foresight if self.settings.foresight else roster.features
        if features is None:
            raise InputError(f"foresight is not available for {title}")
        for name in self.settings.hide:
            one_of(f"{title} feature", name, features.names)
        if self.settings.critic_sees_hands and roster.peek is None:
            raise InputError(f"critic_sees_hands is not available for {title}")
        assert self.rule_sets  # Making them checks them.

    @property
    def rule_sets(self) -> list[Options]:
        return rule_sets(self.rules.game, self.rules.options, self.mix, self.settings.tables)

    @property
    def opponents(self) -> tuple[str, ...]:
        return self.settings.opponents or ROSTERS[self.rules.game].sparring

    def as_dict(self) -> Values:
        """Every value, defaults included, so that the run is repeatable if the defaults change."""
        values = {"format_version": FORMAT_VERSION, "game": self.rules.game.name}
        values |= self.rules.options.as_dict() | self.settings.as_dict()
        return values | {"opponents": list(self.opponents), "mix": list(self.mix)}

    def as_toml(self) -> str:
        return tomli_w.dumps(self.as_dict())


def _meant(setting: str, value: Any) -> Any:
    """Convert a whole float for an int setting, since TOML reads `steps = 1e6` as a float."""
    is_whole = isinstance(value, float) and value.is_integer()
    return int(value) if is_whole and Settings.specs()[setting].kind is int else value


def _check_keys(game: Game, values: Mapping[str, Any]) -> None:
    if (version := values.get("format_version", FORMAT_VERSION)) != FORMAT_VERSION:
        raise InputError(f"format_version is {version!r}; this cardnight reads {FORMAT_VERSION}")
    known = ["game", *game.options.specs(), *Settings.specs(), "mix", "format_version"]
    for name in values:
        if name in known:
            continue
        for other in GAMES.values():
            if name in other.options.specs():
                raise InputError(f"{name} is an option of {other.title}, not of {game.title}")
        raise unknown("key", name, [*known, *SWEEP_KEYS])


def overridden(values: Mapping[str, Any], changes: Mapping[str, Any]) -> Values:
    """Apply `changes`. A new `minutes` or `steps` first drops every old setting in `LENGTH`."""
    replaced = set(LENGTH) if {"minutes", "steps"} & changes.keys() else set()
    kept = {name: value for name, value in values.items() if name not in replaced}
    return with_changes(kept, changes)
