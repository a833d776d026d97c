"""The start screen's sets of rules: the published ones, and those that a family has named."""

from collections.abc import Mapping, Sequence
from itertools import count
from typing import Any

from cardnight.envs.engine.game import Game
from cardnight.envs.engine.options import as_json
from cardnight.envs.games import whole
from cardnight.envs.records import Seat
from cardnight.errors import InputError
from cardnight.table.evening.state import RuleSet
from cardnight.table.presenters import PRESENTERS

MAX_RULE_SETS = 50
OUR_OWN = "Our own rules"


def title_of(game: Game, name: str) -> str:
    """What the start screen calls an option, a choice or a published set."""
    return PRESENTERS[game].titles.get(name) or name.replace("_", " ").capitalize()


def rules_among(game: Game, options: Mapping[str, Any]) -> dict[str, Any]:
    """The options that make a set, each in its plain form. What only a match needs is no part."""
    specs, defaults = game.options.specs(), whole(game, {})
    values = {
        name: options.get(name, default)
        for name, default in defaults.items()
        if all(need.option in defaults for need in specs[name].needs)
    }
    return {
        name: value if value is None else as_json(specs[name].checked(name, value))
        for name, value in values.items()
    }


def published(game: Game) -> dict[str, dict[str, Any]]:
    return {title_of(game, name): rules_among(game, each) for name, each in game.rule_sets.items()}


def free_name(own: Sequence[RuleSet]) -> str:
    names = (f"{OUR_OWN} {number}".removesuffix(" 1") for number in count(1))
    return next(name for name in names if all(name != each.name for each in own))


def named(game: Game, rules: dict[str, Any], name: str, own: Sequence[RuleSet]) -> RuleSet:
    """These rules under this name: a new set, or one of the family's renamed. None is replaced."""
    name = Seat(name.strip() or free_name(own), None).name
    kept = next((each for each in own if each.options == rules), RuleSet(game.name, name, rules))
    others = [*published(game), *(each.name for each in own if each is not kept)]
    if name.casefold() in map(str.casefold, others):
        raise InputError(f"Other rules are called {name} already. Give these another name.")
    if kept not in own and len(own) >= MAX_RULE_SETS:
        raise InputError(f"{MAX_RULE_SETS} sets of rules are kept, which is the limit. Forget one.")
    kept.name = name
    return kept
