"""Shared by the three commands: flags made from the declared options, and error reporting."""

import argparse
import io
import re
import shlex
import sys
from collections.abc import Callable, Collection, Mapping, Sequence
from contextvars import ContextVar
from decimal import Decimal
from pathlib import Path
from typing import Any

from cardnight.envs.compiled.disk_cache import on_first_compile
from cardnight.envs.engine.options import Spec, as_json
from cardnight.envs.games import DEFAULT_GAME, GAMES, Rules, game_named, option_specs
from cardnight.envs.typed_rules import MORE_POWERS, RULE_SETS, resolved
from cardnight.errors import AgentError, InputError, WorkerError, needing_packages
from cardnight.storage import typed_path
from cardnight.validation import meant

INTERRUPTED = 130
IN_A_COMMAND = ContextVar("in a command", default=False)  # If not, a program is the caller.


def run(command: Callable[[], None]) -> None:
    """Run a command. An error that the user can fix prints one message, with no traceback."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")  # Old consoles lack some characters.
    notice = "Compiling the games and agents. Only the first run waits for this."
    on_first_compile(lambda: print(notice, file=sys.stderr, flush=True))
    before = IN_A_COMMAND.set(True)
    try:
        with needing_packages():
            command()
    except (InputError, AgentError, WorkerError, ModuleNotFoundError) as error:
        sys.exit(_message(error, str(error)))
    except OSError as error:
        where = f": {error.filename}" if error.filename else ""
        sys.exit(_message(error, f"{error.strerror or error}{where}"))
    except MemoryError:
        sys.exit("error: there is not enough memory for this. Try smaller sizes, or fewer workers.")
    except KeyboardInterrupt:
        print("Stopped.", file=sys.stderr)
        sys.exit(INTERRUPTED)
    finally:
        IN_A_COMMAND.reset(before)


def _message(error: Exception, cause: str) -> str:
    """The cause, and then any advice that was added to the error as a note."""
    return "\n".join([f"error: {cause}", *getattr(error, "__notes__", ())])


def new_parser(
    description: str | None, add_own: Callable[[argparse.ArgumentParser], None]
) -> argparse.ArgumentParser:
    """A parser with a command's own flags, and then a flag for every option of every game."""
    parser = argparse.ArgumentParser(description=description, allow_abbrev=False)
    parser.register("type", int, _typed_integer)
    parser.register("type", Path, typed_path)
    add_own(parser)
    common = parser.add_argument_group("game")
    common.add_argument("--game", **among(GAMES), help=f"default: {DEFAULT_GAME.name}")
    common.add_argument(
        "--rules",
        metavar="NAME|FILE",
        help=f"a set of rules: {', '.join(RULE_SETS)}, or a TOML file of options. "
        "Other flags change it",
    )
    groups = {game: parser.add_argument_group(game.title) for game in GAMES.values()}
    for name, spec in option_specs().items():
        games = [game for game in GAMES.values() if name in game.options.specs()]
        defaults = [getattr(game.options(), name) for game in games]
        group = groups[games[0]] if len(games) == 1 else common
        add_flag(group, name, spec, " or ".join(dict.fromkeys(str(d) for d in defaults if d)))
    return parser


def _typed_integer(text: str) -> int:
    """Parse an int, or 2.5e6 or 2,500,000. Refuse 2.500, whose meaning depends on locale."""
    if re.fullmatch(r"\d+(\.\d+)?[eE]\+?\d{1,2}|[1-9]\d{0,2}(,\d{3})+", text):
        number = Decimal(text.replace(",", ""))
        if number == int(number):
            return int(number)
    try:
        return int(text)
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number") from None


def among(choices: Collection[str]) -> dict[str, Any]:
    """For `add_argument`: a flag that takes one of these names, however it is spelt."""
    return {"choices": choices, "type": lambda text: meant(text, choices) or text}


def flag_of(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def add_flag(
    group: Any, name: str, spec: Spec, default: object = None, aliases: Sequence[str] = ()
) -> None:
    """Add the flag for an option. Its value is `None` unless the user gives the flag."""
    notes = [", ".join(spec.choices), f"default: {default}" if default else ""]
    text = f"{spec.help} ({'; '.join(filter(None, notes))})".removesuffix(" ()")
    form: dict[str, Any] = {"type": spec.kind, "metavar": "TEXT" if spec.kind is str else "N"}
    if spec.kind is bool:
        form = {"action": argparse.BooleanOptionalAction}
    elif spec.kind is dict:
        form = {"nargs": "+", "action": "extend", "metavar": "CARD=POWER"}
    elif spec.kind in (set, list):
        form = {"nargs": "*" if spec.kind is set else "+", "action": "extend", "metavar": "NAME"}
    group.add_argument(flag_of(name), *aliases, help=text, **form)


def given_values(arguments: argparse.Namespace, specs: Mapping[str, Spec]) -> dict[str, Any]:
    """The values of those flags that were given."""
    values = {name: getattr(arguments, name, None) for name in specs}
    given = {name: value for name, value in values.items() if value is not None}
    for name, value in given.items():
        if specs[name].kind is set:
            names = [each for listed in value for each in listed.split(",")]
            given[name] = False if meant(" ".join(names), ["none"]) else names or True
    if words := given.pop("powers", None):
        if words[0].lower() == "none":
            given["powers"], words = {}, words[1:]
        if words:
            given[MORE_POWERS] = as_json(specs["powers"].checked("powers", " ".join(words)))
    return given


def given_options(arguments: argparse.Namespace) -> dict[str, Any]:
    """The flags that say which rules to play by, as the keys of a config file."""
    named = {
        name: each for name in ("game", "rules") if (each := vars(arguments)[name]) is not None
    }
    return named | given_values(arguments, option_specs())


def rules_from(arguments: argparse.Namespace, base: Rules | None = None) -> Rules:
    """The game and options that the flags ask for, on top of `base` if that is the same game."""
    options = resolved(given_options(arguments), base)
    game = game_named(options.pop("game"))
    for name in options.keys() - game.options.specs().keys():
        owner = next(other for other in GAMES.values() if name in other.options.specs())
        raise InputError(
            f"{flag_of(name)} is an option of {owner.title} (--game {owner.name}). "
            f"{game.title} takes {', '.join(map(flag_of, game.options.specs()))}"
        )
    return Rules(game, game.options_from(options))


def command_line(script: str, *words: object) -> str:
    """A `train`, `evaluate` or `play` command line: a script if this process was run as one."""
    as_script = Path(sys.argv[0]).suffix == ".py"
    python = "python"
    if as_script and (here := Path(sys.executable)).is_relative_to(Path.cwd()):
        python = str(here.relative_to(Path.cwd()))  # `make` does not activate the venv.
    start = [python, str(Path(sys.argv[0]).with_name(f"{script}.py"))] if as_script else []
    quoted = " ".join(_quoted(str(word)) for word in [*start, *words])
    return quoted if as_script else f"cardnight-{script} {quoted}".strip()


def _quoted(word: str) -> str:
    if sys.platform == "win32":
        return f'"{word}"' if re.search(r"[\s&()^;,'`|<>]", word) else word
    return shlex.quote(word)
