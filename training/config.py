"""A run's whole configuration, and its TOML file."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import tomli_w

from cardnight.agents.roster import ROSTERS
from cardnight.envs.engine.game import Game
from cardnight.envs.games import DEFAULT_GAME, GAMES, Rules, game_named, option_specs, with_changes
from cardnight.envs.mix import checked_mix, rule_sets
from cardnight.envs.typed_rules import Values
from cardnight.errors import InputError, unknown
from cardnight.storage import read_toml
from cardnight.training.settings import LENGTH, Settings
from cardnight.validation import meant

FORMAT_VERSION = 1
SWEEP_KEYS = ("seeds", "grid")
_OTHER_KEYS = ("game", "rules", "mix", *SWEEP_KEYS)


@dataclass(frozen=True)
class Config:
    rules: Rules  # The run is evaluated without their mix.
    settings: Settings

    @classmethod
    def of(cls, values: Mapping[str, Any]) -> Self:
        """Make a `Config` from the keys and values of a config file."""
        game = game_named(values.get("game", DEFAULT_GAME.name))
        _check_keys(game, values)
        options = {name: values[name] for name in game.options.specs() if name in values}
        settings = Settings.of(
            {name: _as_int(name, values[name]) for name in Settings.specs() if name in values}
        )
        mix = checked_mix(values.get("mix", []))
        return cls(Rules(game, game.options_from(options), mix), settings)

    def __post_init__(self) -> None:
        roster, title = ROSTERS[self.rules.game], self.rules.game.title
        features = roster.foresight if self.settings.foresight else roster.features
        if features is None:
            raise InputError(f"foresight is not available for {title}")
        features.all_but(self.settings.hide)
        if self.settings.critic_sees_hands and roster.peek is None:
            raise InputError(f"critic_sees_hands is not available for {title}")
        rule_sets(self.rules.game, self.rules.options, self.rules.mix, self.settings.tables)

    @property
    def opponents(self) -> tuple[str, ...]:
        return self.settings.opponents or ROSTERS[self.rules.game].sparring

    def as_dict(self) -> Values:
        """Every value, defaults included, so that the run is repeatable if the defaults change."""
        values = {"format_version": FORMAT_VERSION, "game": self.rules.game.name}
        values |= self.rules.options.as_dict() | self.settings.as_dict()
        return values | {"opponents": list(self.opponents), "mix": list(self.rules.mix)}

    def as_toml(self) -> str:
        return tomli_w.dumps(self.as_dict())


def read_config(path: Path) -> Values:
    """A config file's values, with each key in its one spelling."""
    given, keys = read_toml(path), [*option_specs(), *Settings.specs(), *_OTHER_KEYS]
    values = {meant(name, keys) or name: value for name, value in given.items()}
    if len(values) < len(given):
        raise InputError(f"{path} has one key twice, in two spellings")
    return values


def _as_int(setting: str, value: Any) -> Any:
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
        raise unknown("key", name, [*known, "rules", *SWEEP_KEYS])


def overridden(values: Mapping[str, Any], changes: Mapping[str, Any]) -> Values:
    """Apply `changes`. A new `minutes` or `steps` first drops every old setting in `LENGTH`."""
    replaced = set(LENGTH) if {"minutes", "steps"} & changes.keys() else set()
    kept = {name: value for name, value in values.items() if name not in replaced}
    return with_changes(kept, changes)
