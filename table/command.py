"""The flags of `play.py`, and what they start."""

import argparse
from itertools import cycle, islice
from pathlib import Path

from cardnight import commandline
from cardnight.agents import rules_of
from cardnight.envs.engine.options import whole_number
from cardnight.envs.games import option_specs
from cardnight.errors import InputError
from cardnight.table.host import DEFAULT_AGENT, DEFAULT_NAME, Host
from cardnight.table.plan import PACES, Plan
from cardnight.table.records import Seat, load_record
from cardnight.table.web.guards import LOOPBACK
from cardnight.table.web.launch import DEFAULT_PORT, serve

_BROWSER_FLAGS = ("host", "port", "no_browser")
_GAME_FLAGS = ("game", "watch", "seat", "name", "seed", "save")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("table").add_argument
    add(
        "--vs",
        nargs="+",
        action="extend",
        metavar="AGENT",
        help="go straight to a game against these agents (names, run folders, weights files, "
        "sb3:PATH or module:factory), "
        f"under the first one's rules if it is a run (default: {DEFAULT_AGENT})",
    )
    add("--watch", action="store_true", help="put agents in all the seats")
    add("--seat", type=int, metavar="N", help="your seat, from 0 (default: 0, which plays first)")
    add("--name", help="your name at the table")
    add("--pace", choices=PACES, help="how fast the agents play (default: normal)")
    add("--seed", type=int, metavar="N", help="fix the first game's deals; the next uses N + 1")
    add("--replay", type=Path, metavar="FILE", help="review a saved game, with --vs as the coach")
    add = parser.add_argument_group("terminal").add_argument
    add("--terminal", action="store_true", help="play here, with no browser")
    add("--save", type=Path, metavar="FILE", help="save the game when you leave")
    add = parser.add_argument_group("browser").add_argument
    add("--port", type=int, metavar="P", help=f"default: {DEFAULT_PORT}, or a free one if taken")
    add("--host", metavar="ADDRESS", help=f"listen here (default: {LOOPBACK}, this machine only)")
    add("--no-browser", action="store_true", help="only print the address")


def _check_flags(arguments: argparse.Namespace) -> None:
    def refuse(names: tuple[str, ...], why: str) -> None:
        for name in names:
            value = getattr(arguments, name)
            if value is not None and value is not False:
                raise InputError(f"{commandline.flag_of(name)} {why}")

    if arguments.replay:
        refuse((*_GAME_FLAGS, *option_specs()), "cannot change a saved game")
        if len(arguments.vs or []) > 1:
            raise InputError("with --replay, --vs names one agent: the coach")
    if arguments.watch:
        refuse(("seat", "name"), "is for a person, and --watch seats none")
    if arguments.terminal:
        refuse(_BROWSER_FLAGS, "is for the browser, not for --terminal")
    else:
        refuse(("save",), "needs --terminal. In the browser, press Save")
    if arguments.host == "":
        raise InputError("--host needs an address")
    if arguments.save and (arguments.save.is_dir() or not arguments.save.parent.is_dir()):
        raise InputError(f"--save needs a file in a folder that exists, not {arguments.save}")


def plan_from(arguments: argparse.Namespace, host: Host) -> Plan:
    if arguments.replay:
        record = load_record(arguments.replay)
        lineup = (None, *[DEFAULT_AGENT] * (len(record.seats) - 1))
        coach = host.invite(arguments.vs[0], record.rules) if arguments.vs else DEFAULT_AGENT
        return Plan(record.rules, lineup, pace=arguments.pace, replay=record, coach=coach)
    trained = next(filter(None, map(rules_of, arguments.vs or [])), None)
    rules = commandline.rules_from(arguments, trained)
    players = rules.options.players
    keys = [host.invite(agent, rules) for agent in arguments.vs or []] or [DEFAULT_AGENT]
    free = players if arguments.watch else players - 1
    if len(keys) > free:
        raise InputError(f"--vs names {len(keys)} agents, but the table has room for {free}")
    seats: list[str | None] = list(islice(cycle(keys), free))
    if not arguments.watch:
        seats.insert(whole_number("--seat", arguments.seat or 0, 0, players - 1), None)
    person = Seat(DEFAULT_NAME if arguments.name is None else arguments.name, None)
    straight = bool(arguments.vs or arguments.watch)
    return Plan(rules, tuple(seats), person.name, arguments.pace, straight)


def play(arguments: argparse.Namespace) -> None:
    _check_flags(arguments)
    host = Host(arguments.seed)
    plan = plan_from(arguments, host)
    if arguments.terminal:
        from cardnight.table.terminal import (
            play_in_terminal,  # The browser need not wait for rich.
        )

        play_in_terminal(host, plan, arguments.save)
    else:
        port = DEFAULT_PORT if arguments.port is None else arguments.port
        serve(host, plan, arguments.host or LOOPBACK, port, not arguments.no_browser)
