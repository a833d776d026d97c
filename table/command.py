"""The flags of `play.py`, and what they start."""

import argparse
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path

from cardnight import commandline
from cardnight.agents import rules_of
from cardnight.agents.loading import OTHER_FORMS
from cardnight.envs.games import Rules, option_specs
from cardnight.envs.language.vocabulary import counted
from cardnight.envs.records import load_record
from cardnight.errors import InputError
from cardnight.storage import typed_path, write_atomically
from cardnight.table.evening.dealer import Dealer
from cardnight.table.evening.draft import DEFAULT_NAME, names_of, require_good_names
from cardnight.table.evening.open_game import OpenGame
from cardnight.table.evening.organiser import DEFAULT_AGENT, Organiser
from cardnight.table.evening.plan import PACES, Plan
from cardnight.table.evening.state import HOST, Evening, StoredGame
from cardnight.table.evening.store import Store, default_path
from cardnight.table.evening.store_file import StoreError
from cardnight.table.web.guards import EVERY_ADDRESS, LOOPBACK
from cardnight.table.web.launch import DEFAULT_PORT, needs_keys, serve
from cardnight.validation import whole_number

_BROWSER_FLAGS = ("lan", "host", "port", "no_browser")
_GAME_FLAGS = ("game", "rules", "watch", "seat", "name", "people", "seed")
_NEWEST = ""
_RESUMABLE = 1000  # How many unfinished games --resume looks through, for one without guests.


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("table").add_argument
    add(
        "--vs",
        nargs="+",
        action="extend",
        metavar="AGENT",
        help=f"go straight to a game against these agents (each a name, {OTHER_FORMS}), "
        f"under the first one's rules if it is a run (default: {DEFAULT_AGENT})",
    )
    add("--watch", action="store_true", help="put agents in all the seats")
    add("--seat", type=int, metavar="N", help="your seat, from 0 (default: 0, which plays first)")
    add("--name", help="your name at the table")
    add(
        "--people",
        nargs="+",
        action="extend",
        metavar="NAME",
        help="several people, who sit in this order; with --lan, all but the first join from "
        "their own devices",
    )
    add("--pace", **commandline.among(PACES), help="how fast the agents play (default: normal)")
    add("--seed", type=int, metavar="N", help="fix the first game's deals; the next uses N + 1")
    add("--replay", type=Path, metavar="FILE", help="review a saved game, with --vs as the coach")
    add(
        "--resume",
        nargs="?",
        const=_NEWEST,
        metavar="FILE",
        help="play on in a saved game, or else in the last unfinished one",
    )
    add("--store", type=Path, metavar="FILE", help="keep games here (default: in your data folder)")
    add("--export", type=Path, metavar="DIR", help="only write the stored finished games there")
    add = parser.add_argument_group("terminal").add_argument
    add("--terminal", action="store_true", help="play here, with no browser")
    add("--save", type=Path, metavar="FILE", help="save the game when you leave")
    add = parser.add_argument_group("browser").add_argument
    add("--lan", action="store_true", help="let the devices that you invite join, on your network")
    add("--port", type=int, metavar="P", help=f"default: {DEFAULT_PORT}, or a free one if taken")
    add("--host", metavar="ADDRESS", help=f"listen here (default: {LOOPBACK}, this machine only)")
    add("--no-browser", action="store_true", help="only print the address")


def _check_flags(arguments: argparse.Namespace) -> None:
    def refuse(names: tuple[str, ...], why: str) -> None:
        for name in names:
            value = getattr(arguments, name)
            if value is not None and value is not False:
                raise InputError(f"{commandline.flag_of(name)} {why}")

    if arguments.export:
        others = vars(arguments).keys() - {"export", "store"}
        refuse(tuple(sorted(others)), "cannot go with --export, which starts no game")
    if arguments.replay or arguments.resume is not None:
        refuse((*_GAME_FLAGS, *option_specs()), "cannot change a saved game")
    if arguments.people:
        refuse(("name",), "is for one person, and --people names them all")
    if arguments.replay:
        refuse(("save", "resume"), "cannot go with --replay")
        if len(arguments.vs or []) > 1:
            raise InputError("with --replay, --vs names one agent: the coach")
    if arguments.watch:
        refuse(("seat", "name", "people"), "is for a person, and --watch seats none")
    if arguments.terminal:
        refuse(_BROWSER_FLAGS, "is for the browser, not for --terminal")
    else:
        refuse(("save",), "needs --terminal. In the browser, press Save")
    if arguments.host == "":
        raise InputError("--host needs an address")
    if arguments.save and (arguments.save.is_dir() or not arguments.save.parent.is_dir()):
        raise InputError(f"--save needs a file in a folder that exists, not {arguments.save}")


def _plan_under(rules: Rules, arguments: argparse.Namespace) -> Plan:
    lineup = (None, *[DEFAULT_AGENT] * (rules.options.players - 1))
    return Plan(rules, lineup, pace=arguments.pace, lan=arguments.lan)


def plan_from(arguments: argparse.Namespace, organiser: Organiser) -> Plan:
    if arguments.replay:
        record = load_record(arguments.replay)
        coach = (
            organiser.add_agent(arguments.vs[0], record.rules) if arguments.vs else DEFAULT_AGENT
        )
        return replace(_plan_under(record.rules, arguments), replay=record, coach=coach)
    trained = next(filter(None, map(rules_of, arguments.vs or [])), None)
    rules = commandline.rules_from(arguments, trained)
    name = DEFAULT_NAME if arguments.name is None else arguments.name
    names = [] if arguments.watch else names_of(arguments.people or [name])
    require_good_names(names)
    needed = len(names) + len(arguments.vs or [])
    if arguments.people and arguments.players is None and needed > rules.options.players:
        rules = commandline.rules_from(
            argparse.Namespace(**vars(arguments) | {"players": needed}), trained
        )
    players = rules.options.players
    if (free := players - len(names)) < 0:
        raise InputError(f"--people names {len(names)} people, but the table has {players} seats")
    agents = [organiser.add_agent(agent, rules) for agent in arguments.vs or []]
    if len(agents) > free:
        raise InputError(f"--vs names {len(agents)} agents, but the table has room for {free}")
    seats: list[str | None] = list(islice(cycle(agents or [DEFAULT_AGENT]), free))
    first = whole_number("--seat", arguments.seat or 0, 0, free)
    seats[first:first] = [None] * len(names)
    straight = bool(arguments.vs or arguments.watch or arguments.people)
    return Plan(rules, tuple(seats), arguments.pace, straight, people=(*names,), lan=arguments.lan)


def _resumed(arguments: argparse.Namespace, dealer: Dealer) -> OpenGame:
    """The game to resume. `--vs` supplies any of its agents that are not in `runs/`."""
    is_file = arguments.resume != _NEWEST
    stored = None if is_file else _last_unfinished(arguments, dealer.store)
    record = stored.read() if stored else load_record(typed_path(arguments.resume))
    for agent in arguments.vs or []:
        dealer.organiser.add_agent(agent, record.rules)
    opened = (stored and dealer.open(stored.id)) or dealer.resume(record)
    opened.stored.pace = arguments.pace or opened.stored.pace
    opened.bring_evening_here()
    opened.keep()
    return opened


def _last_unfinished(arguments: argparse.Namespace, store: Store) -> StoredGame:
    lan = needs_keys(arguments.host or LOOPBACK, arguments.lan)
    for game in store.newest(StoredGame, "unfinished", _RESUMABLE):
        evening = store.get(Evening, game.evening) or Evening()
        players = (evening.players.get(id) for id in (*game.seats, *evening.seats))
        if lan or all(player.screen == HOST for player in players if player):
            return game
    store.check()  # A store that cannot be used is the better reason.
    without = "" if lan else " that can be played without --lan"
    raise InputError(f"{store.path} holds no unfinished game{without}")


@contextmanager
def _closing_as_at_ctrl_c() -> Iterator[None]:
    """SIGTERM, and a terminal that is closed, must not skip the saving."""
    numbers = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    # A signal that is ignored, as under nohup, stays so.
    numbers = [number for number in numbers if signal.getsignal(number) is signal.SIG_DFL]
    for number in numbers:
        signal.signal(number, signal.default_int_handler)
    try:
        yield
    finally:
        for number in numbers:
            signal.signal(number, signal.SIG_DFL)


def _export(store: Store, folder: Path) -> None:
    if not store.path.is_file():
        raise InputError(f"there is no store of games at {store.path}")
    for game in (games := store.finished()):
        folder.mkdir(parents=True, exist_ok=True)
        write_atomically(folder / game.file_name, game.record)
    print(f"Wrote {counted(len(games), 'finished game')} to {folder}.")


def play(arguments: argparse.Namespace) -> None:
    _check_flags(arguments)
    store, organiser = Store(arguments.store or default_path()), Organiser(arguments.seed)
    dealer = Dealer(store, organiser)
    with _closing_as_at_ctrl_c():
        if arguments.export:
            return _export(store, arguments.export)
        resumed = None if arguments.resume is None else _resumed(arguments, dealer)
        plan = (
            _plan_under(resumed.game.rules, arguments)
            if resumed
            else plan_from(arguments, organiser)
        )
        if arguments.terminal:
            # Imported here, since the browser's table does not need rich.
            from cardnight.table.terminal.session import play_in_terminal

            return play_in_terminal(dealer, plan, arguments.save, resumed)
        try:
            store.check()
        except StoreError as error:
            print(error, file=sys.stderr, flush=True)
        port = DEFAULT_PORT if arguments.port is None else arguments.port
        address = arguments.host or (EVERY_ADDRESS if arguments.lan else LOOPBACK)
        serve(dealer, plan, address, port, not arguments.no_browser, resumed)
