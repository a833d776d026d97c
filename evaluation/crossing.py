"""Agents across rule sets: how well each carries over to rules that it never met."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from typing import Any

from cardnight.agents.sweeps import in_words
from cardnight.envs.games import Rules, option_specs
from cardnight.envs.records import GameRecord
from cardnight.envs.typed_rules import rules_under
from cardnight.errors import InputError
from cardnight.evaluation.contests import Contest
from cardnight.evaluation.entrants import entries
from cardnight.evaluation.findings import Dots, Findings, HeatMap, Row, Sheet
from cardnight.evaluation.results import Evaluation
from cardnight.evaluation.stored_runs import saved_rules
from cardnight.evaluation.wrappers import rules_to_score


@dataclass(frozen=True)
class Crossing(Findings):
    """What `across` found. `evaluations` has an `Evaluation` for each rule set, by its label.

    >>> found = across(["expert", "greedy"], ["basic", "mau-mau"], games=100)
    """

    evaluations: dict[str, Evaluation]

    @property
    def games(self) -> list[GameRecord]:  # type: ignore[override]
        return [game for each in self.evaluations.values() for game in each.games]

    @property
    def heading(self) -> str:
        lines = [f"{label}: {each.rules}" for label, each in self.evaluations.items()]
        seed = next(iter(self.evaluations.values())).seed
        return "\n".join([*lines, f"Seed {seed}; every deal replayed from every seat"])

    def rows(self) -> list[Row]:
        """A flat dict for each rule set, agent and opponent.

        >>> [row["rules"] for row in found.rows()]
        ['basic', 'basic', 'mau-mau', 'mau-mau']
        """
        labelled = self.evaluations.items()
        return [row | {"rules": label} for label, each in labelled for row in each.rows()]

    def _parts(self) -> Row:
        joined: Row = {}
        for label, each in self.evaluations.items():
            for part, rows in each.as_dict().items():
                joined.setdefault(part, []).extend({"rules": label} | row for row in rows)
        return joined

    def _sheets(self, by_seat: bool) -> list[Sheet]:
        more = [
            sheet._replace(title=f"{label}: {sheet.title}")
            for label, each in self.evaluations.items()
            for sheet in each.tables(by_seat)[not any(row.truncations for row in each.results) :]
        ]
        return [plot.sheet for plot in self._plots() if isinstance(plot, HeatMap)] + more

    def _plots(self) -> list[Dots | HeatMap]:
        columns, maps = [*self.evaluations.values()], list[Dots | HeatMap]()
        lines = [*zip(*(each.summary for each in columns), strict=True)]
        for opponent in dict.fromkeys(line[0].opponent for line in lines):
            cells, leads = [], []
            for line in (line for line in lines if line[0].opponent == opponent):
                name = line[0].agent + f" ({line[0].seeds} seeds)" * (line[0].seeds > 1)
                marks = ["*" if each.trained else " " for each in line]
                cells.append(
                    [name, *(a.win_rate.brief() + b for a, b in zip(line, marks, strict=True))]
                )
                pars = (each.rules.options.par for each in columns)
                leads.append([a.win_rate.value - par for a, par in zip(line, pars, strict=True)])
            games = min(each.games for each in lines[0])
            title = f"Win rate against {opponent}, in {games:,} games; * trained under these rules"
            maps.append(HeatMap(Sheet(title, ["", *self.evaluations], cells), leads))
        return maps


def across(
    agents: Any, rules: Any, vs: Any = None, games: int | None = None, **more: Any
) -> Crossing:
    """Score each of `agents` under each of the `rules`, all on the same deals.

    Args:
        agents: One agent or a list, as `Contest` takes them, or a dict of them by label.
        rules: A list of rule sets, or a dict of them by label. Each is a name, a TOML file, a dict
            of options or an env.
        vs: The opponents. By default, the game's usual one.
        games: For each agent, rule set and opponent.
        **more: Options such as `players`, which change every rule set, and `Contest`'s arguments.

    >>> found = across({"mine": "expert"}, ["basic", {"free_draw": True}], games=100, players=3)
    >>> row = found.rows()[1]
    >>> row["agent"], row["rules"], row["games"]
    ('mine', 'free_draw=true', 102)
    """
    settings = {each.name: more.pop(each.name) for each in fields(Contest) if each.name in more}
    agents, progress = entries(agents), settings.pop("progress", None)
    lenient = settings.get("errors") == "forfeit"
    base = next(filter(None, (saved_rules(each, lenient) for each in agents)), None)
    rule_sets, found = _by_label(rules, more, base), dict[str, Evaluation]()

    def tell(done: int, total: int) -> None:
        progress(len(found) * total + done, len(rule_sets) * total)

    for label, each in rule_sets.items():
        contest = Contest(each, games, progress=progress and tell, **settings)
        found[label] = contest.versus(agents, each.game.default_opponent if vs is None else vs)
    return Crossing(found)


def _by_label(given: Any, changes: Mapping[str, Any], base: Rules | None) -> dict[str, Rules]:
    is_options = isinstance(given, Mapping) and given.keys() <= {"game", *option_specs()}
    if isinstance(given, Mapping) and not is_options:
        pairs = [(str(label), each) for label, each in given.items()]
    else:
        is_many = isinstance(given, Iterable) and not (is_options or isinstance(given, str))
        pairs = [("", each) for each in (given if is_many else [given])]
    found: dict[str, Rules] = {}
    for label, each in pairs:
        each = os.fspath(each) if isinstance(each, os.PathLike) else each
        if isinstance(each, str | dict):
            rules = rules_under({**changes, "rules": each}, base)
            label = label or (each if isinstance(each, str) else in_words(each) or "basic")
        else:
            rules = rules_under(changes, rules_to_score(each, "across"))
            label = label or str(rules)
        if any(other.game is not rules.game for other in found.values()):
            raise InputError("the rule sets must be all of one game")
        if label in found:
            raise InputError(f"the rule set {label} is given twice")
        found[label] = rules
    if not found:
        raise InputError("name at least one rule set")
    return found
