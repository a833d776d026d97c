"""The rules that flags or a config file ask for: a rule set, and changes that lie over it."""

from collections.abc import Mapping
from typing import Any

from cardnight.envs.engine.game import Game
from cardnight.envs.games import DEFAULT_GAME, GAMES, Rules, game_named, whole, with_changes
from cardnight.errors import InputError, unknown
from cardnight.storage import read_toml, typed_path
from cardnight.validation import meant, one_of

Values = dict[str, Any]

RULE_SETS = {
    name: {"game": game.name, **rule_set}
    for game in GAMES.values()
    for name, rule_set in game.rule_sets.items()
}
MORE_POWERS = "more_powers"  # What `--powers` gives: these lie over whatever powers are in force.


def resolved(values: Mapping[str, Any], base: Rules | None = None) -> Values:
    """`values` with their `game`, and with `rules` and `more_powers` turned into plain options.

    They lie over the options of `base`, if that is the same game.
    """
    changes = dict(values)
    source, more = changes.pop("rules", None), [changes.pop(MORE_POWERS, None)]
    rule_set = {} if source is None else rule_set_of(source)
    named = [game_named(each.pop("game")) for each in (changes, rule_set) if "game" in each]
    if len({*named}) > 1:
        raise InputError(f"the rule set {source} is for {named[1].title}, not {named[0].title}")
    game = named[0] if named else base.game if base else DEFAULT_GAME
    found = base.options.as_dict() if base and base.game is game else {}
    if source is not None:
        what, specs = f"{game.title} option in {source}:", game.options.specs()
        rule_set = {one_of(what, name, specs): value for name, value in rule_set.items()}
        found = with_changes(found, whole(game, rule_set))
        more[:0] = [changes.pop("powers")] if changes.get("powers") else []
    # What a change makes needless is dropped, and not refused.
    found = with_changes(found, changes)
    for powers in filter(None, more):
        found["powers"] = _powers(game, found.get("powers", {})) | _powers(game, powers)
    return {"game": game.name, **found}


def rules_under(values: Mapping[str, Any], base: Rules | None = None) -> Rules:
    options = resolved(values, base)
    game = game_named(options.pop("game"))
    return Rules(game, game.options_from(options))


def _powers(game: Game, value: object) -> Any:
    if not (spec := game.options.specs().get("powers")):
        raise InputError(f"{game.title} has no powers")
    return spec.checked("powers", value)


def rule_set_of(source: object) -> Values:
    """The options that a rule set's name, a TOML file or a table of options gives."""
    if isinstance(source, dict):
        return dict(source)
    if name := meant(source, RULE_SETS):
        return dict(RULE_SETS[name])
    if isinstance(source, str):
        path = typed_path(source)
        if path.is_file() or path.suffix or path.name != source:
            return read_toml(path)
    raise InputError(f"{unknown('rule set', source, RULE_SETS)}; or give a TOML file of options")
