"""Finds and calls the factory that makes a user's agent: `module:factory`, or a Python file's."""

import importlib
import inspect
import os
import re
import sys
from collections import namedtuple
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from functools import cache
from glob import glob
from hashlib import sha256
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType
from typing import Any

from cloudpickle import list_registry_pickle_by_value

from cardnight.agents.own_modules import OwnModules
from cardnight.envs.games import Rules
from cardnight.errors import FAILURES, InputError, cause_of
from cardnight.storage import typed_path

# A file's path or a module's name; the file's text, so that a worker needs no copy on disk, or
# `None` for a module; the factory's name; and its argument, if it has one.
Place = tuple[str, bytes | None, str, list[str]]
Factory = Place | Callable[..., Any]

FACTORY_MODULES: set[str] = set()  # The modules that factories have been loaded from.
MODULE_FACTORY = re.compile(r"[\w.]+:[^\W\d]\w*(:.*)?", re.DOTALL)
_FILE = re.compile(r"(?:[a-z]:(?=[\\/]))?[^:]+\.py(?=:|\Z)", re.IGNORECASE)
BOT_FILE = "bot.py"
_USUAL_FACTORY = "make"
_OF_AN_AGENT = {"act", "obs", "observation"}
_ADVICE = ". It was called with the env. If it is the agent itself, name it act"
_BY_PLACE = (inspect.Parameter.POSITIONAL_ONLY, inspect.Parameter.POSITIONAL_OR_KEYWORD)
InFile = namedtuple("InFile", "path source attribute argument")  # Pickles of 0.2.0 name this.


def file_named(name: str) -> str | None:
    """The Python file in an agent's name. With no such file, `package.py:make` names a module."""
    if not (file := _FILE.match(name)) or (path := typed_path(file[0])).is_dir():
        return None
    return None if MODULE_FACTORY.fullmatch(name) and not path.exists() else file[0]


def bot_in(folder: str) -> Path | None:
    """The file that makes a folder an agent."""
    found = glob("[Bb]ot.py", root_dir=typed_path(folder))  # noqa: PTH207  # It never raises.
    return typed_path(folder) / found[0] if folder and found else None


def find_factory(name: str) -> Place:
    _look_in_working_folder()
    if bot := bot_in(name):
        return os.path.abspath(bot), bot.read_bytes(), _USUAL_FACTORY, []  # noqa: PTH100
    if file := file_named(name):
        if not (path := Path(os.path.normpath(typed_path(file).absolute()))).is_file():
            raise InputError(f"there is no Python file at {file}")
        attribute, *argument = name.removeprefix(file).split(":", 2)[1:] or [_USUAL_FACTORY]
        return str(path), path.read_bytes(), attribute, argument
    module, attribute, *argument = name.split(":", 2)
    return module, None, attribute, argument


def for_a_pickle(factory: Factory) -> Factory:
    """A factory's place or, if another process may be unable to import it, the factory itself."""
    if not callable(factory) and factory[0] in {"__main__", *list_registry_pickle_by_value()}:
        factory = getattr(sys.modules[factory[0]], factory[2])
    return factory


def modules_of(factory: Factory | None, loading: bool = False) -> AbstractContextManager[None]:
    """The context in which a factory, and the agent that it makes, must run."""
    own = _own_modules(*factory[:2]) if isinstance(factory, tuple) else None
    return own.in_force() if own and (loading or own.folders) else nullcontext()


@cache
def _own_modules(place: str, source: bytes | None) -> OwnModules:
    return OwnModules() if source is None else OwnModules(str(Path(place).parent))


def imported(what: str, place: str, source: bytes | None, attribute: str) -> Any:
    shown = Path(place).name
    try:
        module = importlib.import_module(place) if source is None else _module_of(place, source)
    except FAILURES as error:
        cause = cause_of(error)
        raise InputError(f"cannot import {shown} for {what}: {cause}") from error
    names = (
        [attribute, "act"] if attribute == _USUAL_FACTORY and source is not None else [attribute]
    )
    factory = next((getattr(module, name) for name in names if hasattr(module, name)), None)
    if not callable(factory):
        raise InputError(f"{shown} has no function or class named {' or '.join(map(repr, names))}")
    if source is None:
        FACTORY_MODULES.add(place)
    return factory


@cache
def _module_of(path: str, source: bytes) -> ModuleType:
    """Run a file under a module name of its own, so that `random.py` takes nobody's place."""
    module = ModuleType(f"agent_{sha256(os.fsencode(path) + source).hexdigest()[:16]}")
    module.__file__, sys.modules[module.__name__] = str(path), module
    exec(compile(source, path, "exec", dont_inherit=True), vars(module))
    return module


def call_factory(name: str, factory: Factory, rules: Rules, seed: int | None) -> Any:
    """Call `factory` with `env` and `seed` if it takes them, and with any argument in `name`.

    A function named `act`, or of an `observation`, is the agent itself, and is not called.
    """
    if callable(factory):
        make, argument = factory, name.split(":", 2)[2:]
    else:
        make, argument = imported(f"the agent {name}", *factory[:3]), factory[3]
    try:
        signature, given = inspect.signature(make), dict[str, Any]()
        first = next(iter(signature.parameters), "env")
        is_the_agent = first != "env" and {first, getattr(make, "__name__", "")} & _OF_AN_AGENT
        if is_the_agent and not argument:
            return make
        others = [
            each
            for each in signature.parameters.values()
            if each.name not in ("env", "seed") and each.kind is not each.VAR_KEYWORD
        ]
        required = sum(each.default is each.empty and each.kind in _BY_PLACE for each in others)
        if "seed" in signature.parameters:
            given["seed"] = None if seed is None else seed % 2**32
        if "env" in signature.parameters:
            given["env"] = rules.env()
        elif required > len(argument):  # The env's parameter has another name.
            given[others.pop(0).name] = rules.env()
        if argument:
            if not others:
                raise TypeError(f"it has no parameter for the argument {argument[0]!r}")
            is_many = others[0].kind is others[0].VAR_POSITIONAL
            given[others[0].name] = tuple(argument) if is_many else argument[0]
        call = inspect.BoundArguments(signature, given)
        return make(*call.args, **call.kwargs)
    except FAILURES as error:
        advice = _ADVICE * ("CardEnv" in str(error))
        raise InputError(f"{name} raised {cause_of(error)}{advice}") from error


def is_a_module(name: str) -> bool:
    _look_in_working_folder()
    return name in sys.modules or find_spec(name) is not None


def _look_in_working_folder() -> None:
    """As `python` does, and the installed commands do not."""
    if (folder := str(Path.cwd())) not in sys.path:
        sys.path.append(folder)
