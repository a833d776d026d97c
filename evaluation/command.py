"""The evaluate command."""

import argparse
import json
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from cardnight import commandline
from cardnight.agents import bot_names, rules_of
from cardnight.agents.loading import OTHER_FORMS
from cardnight.envs.games import Rules
from cardnight.errors import InputError
from cardnight.evaluation import exact
from cardnight.evaluation.console import only_to_stderr, print_table, progress_bar
from cardnight.evaluation.contests import DEFAULT_GAMES, DEFAULT_SLOW_GAMES, ON_A_FAULT, Contest
from cardnight.evaluation.results import PURE_CHANCE, Evaluation
from cardnight.evaluation.saved_games import DEFAULT_SAVED, Keep, save_games
from cardnight.evaluation.spreadsheet import write_results
from cardnight.evaluation.stored_runs import default_agent, tell_if_unfinished, tell_if_untrained
from cardnight.evaluation.workers import Workers

_ONLY_FOR_GAMES = (
    *("vs", "compare", "table", "round_robin", "games", "seed", "by_seat", "csv", "report"),
    *("save_games", "workers", "ray", "illegal", "errors", "move_time"),
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    many: dict[str, Any] = {"nargs": "+", "action": "extend", "metavar": "AGENT"}
    add, on_a_fault = parser.add_argument, commandline.among(ON_A_FAULT)
    add(
        "agent",
        nargs="?",
        metavar="AGENT",
        help=f"a name, {OTHER_FORMS}[:ARGUMENT] "
        "(default: the newest run, or champion if there is none)",
    )
    add("--vs", **many, help="opponents, each filling the other seats (default: every rule bot)")
    add("--compare", metavar="AGENT", help="is AGENT better than this one, on the same deals?")
    add("--table", **many, help="one table with these agents, a seat each")
    add("--round-robin", **many, help="each of these against each other, with ratings")
    add("--exact", action="store_true", help="in a small game: how far is AGENT from perfect?")
    add(
        "--games",
        type=int,
        metavar="N",
        help=f"for each row (default: {DEFAULT_GAMES}, or {DEFAULT_SLOW_GAMES} with a slow agent)",
    )
    add("--seed", type=int, metavar="N", help="fixes the deals (default: 0)")
    add("--by-seat", action="store_true", default=None, help="also print the results by seat")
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
    _check(arguments)
    field = arguments.table or arguments.round_robin
    agent = field[0] if field else arguments.agent
    if agent is None:
        agent = default_agent(arguments.game)
    if arguments.table and arguments.players is None:
        arguments.players = len(field)
    named = [*(field or [agent]), *filter(None, [arguments.compare]), *(arguments.vs or [])]
    if arguments.errors == "forfeit":
        named = [*filter(_tells_its_rules, named)]
    rules = commandline.rules_from(arguments, next(filter(None, map(rules_of, named)), None))
    for name in dict.fromkeys(named):
        tell_if_unfinished(name)
        tell_if_untrained(name, rules)
    if arguments.exact:
        return _print_exact(rules, agent, arguments.json)
    if rules.options.pure_chance:
        print(PURE_CHANCE, file=sys.stderr if arguments.json else sys.stdout)
    evaluation = _play(arguments, rules, agent)
    if arguments.json:
        print(json.dumps(evaluation.as_dict(), indent=2))
    else:
        print(evaluation.heading)
        for table in evaluation.tables(bool(arguments.by_seat)):
            print_table(table)
    if arguments.csv:
        write_results(arguments.csv, evaluation)
    if arguments.report:
        from cardnight.evaluation.report import write_report  # Matplotlib is slow to import.

        write_report(arguments.report, evaluation)
    if arguments.save_games:
        saved = save_games(arguments.save_games, evaluation.games)
        print(saved, file=sys.stderr if arguments.json else sys.stdout)


def _tells_its_rules(agent: str) -> bool:
    with suppress(InputError):
        return bool(rules_of(agent))
    return False


def _print_exact(rules: Rules, agent: str, as_json: bool) -> None:
    with only_to_stderr(), progress_bar("Solving") as show:
        rows = [*exact.every_way(rules, agent, show)]
    if as_json:
        print(json.dumps({"results": [row.as_dict() for row in rows]}, indent=2))
    else:
        print(f"{rules}; every deal and every move")
        print_table(exact.as_table(rows))
        print(exact.LEGEND)


def _check(arguments: argparse.Namespace) -> None:
    """Refuse now what would fail, or be ignored, after the games have been played."""
    about_one = any(each is not None for each in (arguments.agent, arguments.vs, arguments.compare))
    if about_one + bool(arguments.table) + bool(arguments.round_robin) > 1:
        raise InputError("give one of: AGENT (with --vs or --compare), --table, or --round-robin")
    for name in _ONLY_FOR_GAMES * arguments.exact:
        if vars(arguments)[name] is not None:
            flag = commandline.flag_of(name)
            raise InputError(f"--exact plays no games, so it cannot be used with {flag}")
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


def _play(arguments: argparse.Namespace, rules: Rules, agent: str) -> Evaluation:
    workers = Workers(arguments.workers, arguments.ray)
    count = DEFAULT_SAVED if arguments.save_count is None else arguments.save_count
    with only_to_stderr(), progress_bar("Playing") as show:
        contest = Contest(
            rules,
            arguments.games,
            arguments.seed or 0,
            workers,
            lambda done, total: show(done / total, f"{done:,} of {total:,} games"),
            illegal=arguments.illegal or "raise",
            keep=Keep(count, arguments.save_lost) if arguments.save_games else None,
            errors=arguments.errors or "raise",
            move_time=arguments.move_time,
        )
        if arguments.table:
            return contest.table(arguments.table)
        if arguments.round_robin:
            return contest.round_robin(arguments.round_robin)
        opponents = arguments.vs or bot_names(rules.game)
        if arguments.compare is not None:
            return contest.compare(agent, arguments.compare, opponents)
        return contest.versus(agent, opponents)
