"""`mix`: several rule sets, each at an equal share of many tables."""

from collections.abc import Mapping, Sequence
from typing import Any

from cardnight.envs.engine.game import Game
from cardnight.envs.engine.options import Options
from cardnight.envs.engine.tables import MAX_TABLES
from cardnight.envs.games import Rules, whole, with_changes
from cardnight.errors import InputError
from cardnight.validation import flag, one_of, whole_number

Mix = tuple[dict[str, Any], ...]

RANDOM, NAMED = "random_rules", "rules"
FIRST_RANDOM_SEED = 1_000_000  # Lower seeds are left for rule sets that were never trained on.
MOST_RANDOM_SETS = 4096  # Further tables repeat them.


def checked_mix(mix: object) -> Mix:
    if not isinstance(mix, list | tuple) or not all(isinstance(each, Mapping) for each in mix):
        raise InputError("mix must be a list of tables of options, such as [{ players = 4 }]")
    return tuple(map(dict, mix))


def rule_sets(game: Game, options: Options, mix: Mix, tables: int) -> list[Options]:
    """`options`, and then each entry of `mix` as changes to them. The tables take these in turn.

    An entry's `rules` names a rule set. With `random_rules` each of its tables has its own.
    """
    entries = [{}, *mix]
    if len(entries) > whole_number("the number of tables", tables, 1, MAX_TABLES):
        raise InputError(f"{len(entries)} rule sets need at least as many tables, not {tables}")
    if has_random_rules(mix):
        entries *= -(-min(tables, MOST_RANDOM_SETS) // len(entries))
    found = [_entry(game, options, *each) for each in enumerate(entries)]
    if mix and any(each.shows_rules for each in found):
        return [game.options_from(each.as_dict() | {"show_rules": True}) for each in found]
    return found


def has_random_rules(mix: Sequence[Mapping[str, Any]]) -> bool:
    return any(flag(RANDOM, entry.get(RANDOM, False)) for entry in mix)


def _entry(game: Game, options: Options, table: int, entry: Mapping[str, Any]) -> Options:
    values, changes = options.as_dict(), {**entry}
    named, is_random = changes.pop(NAMED, None), changes.pop(RANDOM, False)
    if is_random and named is not None:
        raise InputError(f"give {NAMED} or {RANDOM}, not both (in the mix's entry {dict(entry)})")
    if named is not None:
        rule_set = game.rule_sets[one_of(f"{game.title} rule set", named, game.rule_sets)]
        values = with_changes(values, whole(game, rule_set))
    if is_random:
        if game.random_rules is None:
            raise InputError(f"{game.title} has no {RANDOM}")
        values = with_changes(values, whole(game, game.random_rules(FIRST_RANDOM_SEED + table)))
    try:
        return game.options_from(with_changes(values, changes))
    except InputError as error:
        raise InputError(f"{error} (in the mix's entry {dict(entry)})") from None


def all_of(rules: Rules) -> list[Options]:
    """One rule set for each entry of the mix, and the main one."""
    return rule_sets(rules.game, rules.options, rules.mix, len(rules.mix) + 1)


def is_among(options: Options, rules: Rules) -> bool:
    """Whether `rules` or its mix play just as `options` do."""

    def table(each: Options) -> Any:
        tables = rules.game.new_table(each)
        tables["max_steps"] = tables["shows_rules"] = 0
        return tables[0]

    return table(options) in [*map(table, all_of(rules))]
