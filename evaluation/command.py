"""The evaluate command."""

import argparse
import glob
import json
import os
import re
import sys
import time
from dataclasses import replace
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

from cardnight import commandline
from cardnight.agents import bot_names
from cardnight.agents.loading import OTHER_FORMS
from cardnight.agents.processes import ended_by_ctrl_c
from cardnight.commandline import command_line, flag_of
from cardnight.envs.games import Rules
from cardnight.errors import InputError
from cardnight.evaluation import exact
from cardnight.evaluation.console import only_to_stderr, print_sheet, progress_bar
from cardnight.evaluation.contests import DEFAULT_GAMES, FEW_GAMES, ON_A_FAULT, Contest
from cardnight.evaluation.crossing import across
from cardnight.evaluation.entrants import Entry, entries
from cardnight.evaluation.findings import Findings
from cardnight.evaluation.results import PURE_CHANCE
from cardnight.evaluation.saved_games import DEFAULT_SAVED, Keep, save_games
from cardnight.evaluation.spreadsheet import write_csv
from cardnight.evaluation.stored_runs import (
    default_agent,
    saved_rules,
    tell_if_unfinished,
    tell_if_untrained,
)
from cardnight.evaluation.workers import Workers

_FIELDS = ("table", "round_robin", "tournament")  # Each of these lists all the agents.
_KINDS = (*_FIELDS, "compare", "across", "review", "exact")
_ONLY_FOR_GAMES = (
    *("vs", "games", "seed", "by_seat", "csv", "report", "save_games"),
    *("workers", "ray", "illegal", "errors", "move_time"),
)
# What each kind of evaluation would have to ignore.
_REFUSED = {
    "exact": _ONLY_FOR_GAMES,
    "across": ("rules",),
    "review": ("save_count", "save_lost"),
}
_REVIEWS = Path("reviews")
_LABELLED = re.compile(r"([^=:/\\]+)=(.+)", re.DOTALL)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    many: dict[str, Any] = {"nargs": "+", "action": "extend", "metavar": "AGENT"}
    add, on_a_fault = parser.add_argument, commandline.among(ON_A_FAULT)
    add(
        "agent",
        nargs="*",
        metavar="AGENT",
        help=f"a name, a sweep's folder, {OTHER_FORMS}[:ARGUMENT]. LABEL=AGENT gives it a label "
        "(default: the newest run, or champion if there is none)",
    )
    add(
        "--vs",
        **many,
        help="opponents, each filling the other seats (default: every rule bot or, with --across "
        "or --review, the game's usual one)",
    )
    add("--compare", metavar="AGENT", help="is AGENT better than this one, on the same deals?")
    add("--table", **many, help="one line-up of these agents, a seat each")
    add("--round-robin", **many, help="each of these against each other, with ratings")
    add("--tournament", **many, help="a round-robin that no fault stops, with a row for each agent")
    add(
        "--across",
        nargs="+",
        action="extend",
        metavar="RULES",
        help="score each AGENT under each of these rule sets: names or TOML files",
    )
    add("--review", action="store_true", help="which kinds of mistake cost AGENT the most?")
    add("--exact", action="store_true", help="in a small game: how far is AGENT from perfect?")
    add(
        "--games",
        type=int,
        metavar="N",
        help=f"for each row (default: {DEFAULT_GAMES}, or {FEW_GAMES} with a slow agent, "
        "--tournament or --review)",
    )
    add("--seed", type=int, metavar="N", help="fixes the deals (default: 0)")
    add("--by-seat", action="store_true", help="also print the results by seat")
    add("--json", action="store_true", help="print only JSON")
    add("--csv", type=Path, metavar="FILE", help="write the results as CSV")
    add("--report", type=Path, metavar="FILE", help="write one HTML page with the plots")
    add(
        "--illegal",
        **on_a_fault,
        help="an illegal or unreadable move stops the command (the default), or loses that game",
    )
    add("--errors", **on_a_fault, help="the same for an agent that raises, or does not load")
    add("--move-time", type=float, metavar="S", help="your own agents lose if a move takes longer")
    add("--save-games", type=Path, metavar="DIR", help="keep games for play.py --replay")
    add("--save-count", type=int, metavar="N", help=f"how many a row (default: {DEFAULT_SAVED})")
    add("--save-lost", action="store_true", help="keep only games that the agent did not win")
    add_worker_arguments(parser)


def add_worker_arguments(parser: Any) -> None:
    where = parser.add_mutually_exclusive_group()
    where.add_argument(
        "--workers", type=int, metavar="N", help="local processes (default: one for each core)"
    )
    where.add_argument("--ray", metavar="ADDRESS", help="run the jobs on this Ray cluster")


def evaluate(arguments: argparse.Namespace) -> None:
    kind = _checked_kind(arguments)
    words = vars(arguments)[kind] if kind in _FIELDS else arguments.agent
    agents = _typed(words or [default_agent(arguments.game)])
    opponents = _typed(arguments.vs or [])
    rival = _typed([] if arguments.compare is None else [arguments.compare])
    if kind == "table" and arguments.players is None:
        arguments.players = len(agents)
    named = [*agents, *rival, *opponents]
    lenient = kind == "tournament" or arguments.errors == "forfeit"
    rules = None if kind == "across" else _rules_for(arguments, kind, named, lenient)
    for each in dict.fromkeys(named):
        tell_if_unfinished(each.source)
    if rules and kind == "exact":
        if len(agents) > 1:
            raise InputError(f"--exact takes one agent, not {len(agents)}")
        return _print_exact(rules, agents[0], arguments.json)
    notes = [PURE_CHANCE] if rules and rules.options.pure_chance else []
    aside = sys.stderr if arguments.json else sys.stdout
    for note in notes:
        print(note, file=aside)
    found = _play(arguments, kind, rules, agents, opponents, rival)
    if arguments.json:
        print(json.dumps(found.as_dict(), indent=2))
    else:
        print(found.heading)
        for sheet in found.tables(arguments.by_seat):
            print_sheet(sheet)
    if arguments.csv:
        write_csv(arguments.csv, found._csv_rows())
    if arguments.report:
        from cardnight.evaluation.report import write_report  # Matplotlib is slow to import.

        by_seat = arguments.by_seat or kind not in ("tournament", "across")
        write_report(arguments.report, found, notes, by_seat)
    if kind == "review" and found.games and not arguments.save_games:
        _REVIEWS.mkdir(exist_ok=True)
        made = mkdtemp(prefix=time.strftime("%Y%m%d-%H%M%S-"), dir=_REVIEWS)
        arguments.save_games = _REVIEWS / Path(made).name
    if folder := arguments.save_games:
        print(save_games(folder, found.games), file=aside)
        if kind == "review" and (first := folder / "game-1.json").exists():
            print(f"To see the first: {command_line('play', '--replay', first)}", file=aside)


def _rules_for(
    arguments: argparse.Namespace, kind: str, named: list[Entry], lenient: bool
) -> Rules:
    """The flags' rules, over those of the first saved agent. It warns of agents new to them."""
    saved = {each: saved_rules(each, lenient) for each in dict.fromkeys(named)}
    # No entrant of a tournament chooses the rules for the others.
    base = None if kind == "tournament" else next(filter(None, saved.values()), None)
    rules = commandline.rules_from(arguments, base)
    for each, trained in saved.items():
        tell_if_untrained(each.source, trained, rules)
    return rules


def _typed(words: list[str]) -> list[Entry]:
    """The agents of a command line. Windows' shells leave a `*` for the program to expand."""
    given = []
    for word in words:
        if not os.path.exists(word) and (labelled := _LABELLED.fullmatch(word)):  # noqa: PTH110
            given.append(Entry(labelled[2], labelled[1]))
        else:
            paths = sorted(glob.glob(word)) if "*" in word else []  # noqa: PTH207
            given += [Entry(each) for each in paths or [word] if Path(each).name != "__pycache__"]
    return entries(given)


def _print_exact(rules: Rules, agent: Entry, as_json: bool) -> None:
    with ended_by_ctrl_c(), only_to_stderr(), progress_bar("Solving") as show:
        solved = exact.every_way(rules, agent.source, show)
        rows = [replace(row, agent=agent.label or row.agent) for row in solved]
    if as_json:
        print(json.dumps({"results": [row.as_dict() for row in rows]}, indent=2))
    else:
        print(f"{rules}; every deal and every move")
        print_sheet(exact.as_sheet(rows))
        print(exact.LEGEND)


def _checked_kind(arguments: argparse.Namespace) -> str:
    """The kind of evaluation. What would fail after the games, or be ignored, is refused now."""
    given = {name for name, each in vars(arguments).items() if each or repr(each) in ("0", "''")}
    kind, *others = [name for name in _KINDS if name in given] or ["versus"]
    if kind in _FIELDS and given & {"agent", "vs"}:
        raise InputError(f"give one of: AGENT (with --vs), or {flag_of(kind)} with all the agents")
    for name in [*others, *(name for name in _REFUSED.get(kind, ()) if name in given)]:
        why = " plays no games, so it" * (kind == "exact")
        raise InputError(f"{flag_of(kind)}{why} cannot be used with {flag_of(name)}")
    if kind == "tournament" and "raise" in (arguments.illegal, arguments.errors):
        raise InputError("no fault stops a --tournament. To stop at one, use --round-robin")
    for path in filter(None, (arguments.csv, arguments.report)):
        if path.is_dir():
            raise InputError(f"cannot write {path}: it is a folder")
        if not path.parent.is_dir():
            raise InputError(f"cannot write {path}: there is no folder {path.parent}")
    if arguments.csv and arguments.csv == arguments.report:
        raise InputError("--csv and --report need a file each")
    if not (folder := arguments.save_games):
        if arguments.save_count is not None or arguments.save_lost:
            raise InputError("--save-count and --save-lost need --save-games DIR")
    elif any(path.is_file() for path in (folder, *folder.parents)) or any(folder.glob("game-*")):
        raise InputError(f"--save-games needs a folder with no saved games in it, not {folder}")
    return kind


def _play(
    arguments: argparse.Namespace,
    kind: str,
    rules: Rules | None,
    agents: list[Entry],
    opponents: list[Entry],
    rival: list[Entry],
) -> Findings:
    count = DEFAULT_SAVED if arguments.save_count is None else arguments.save_count
    keeps = arguments.save_games and kind != "review"
    with ended_by_ctrl_c(), only_to_stderr(), progress_bar("Playing") as show:
        settings: dict[str, Any] = {
            "games": arguments.games,
            "seed": arguments.seed or 0,
            "workers": Workers(arguments.workers, arguments.ray),
            "progress": lambda done, total: show(done / total, f"{done:,} of {total:,} games"),
            "illegal": arguments.illegal or "raise",
            "keep": Keep(count, arguments.save_lost) if keeps else None,
            "errors": arguments.errors or "raise",
            "move_time": arguments.move_time,
        }
        if rules is None:
            options = commandline.given_options(arguments)
            return across(agents, arguments.across, opponents or None, **settings, **options)
        contest = Contest(rules, **settings)
        if kind in _FIELDS:
            found: Findings = getattr(contest, kind)(agents)
            return found
        if kind == "review":
            return contest.review(agents, opponents or None)
        if kind == "compare":
            return contest.compare(agents, rival, opponents or bot_names(rules.game))
        return contest.versus(agents, opponents or bot_names(rules.game))
