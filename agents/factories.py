"""Finds and calls the factory that makes a user's agent: `module:factory`, or a Python file's."""

import importlib
import inspect
import re
import sys
from collections.abc import Callable
from functools import cache, partial
from hashlib import sha256
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from cardnight.envs.games import Rules
from cardnight.errors import FAILURES, InputError, cause_of
from cardnight.storage import typed_path

Factory = Callable[..., Any]

FACTORY_MODULES: set[str] = set()  # The modules that factories have been loaded from.
MODULE_FACTORY = re.compile(r"[\w.]+:[^\W\d]\w*(:.*)?", re.DOTALL)
_FILE = re.compile(r"(?:[a-z]:(?=[\\/]))?[^:]+\.py(?=:|\Z)", re.IGNORECASE)
_USUAL_FACTORY = "make"
_BY_PLACE = (inspect.Parameter.POSITIONAL_ONLY, inspect.Parameter.POSITIONAL_OR_KEYWORD)


class InFile(NamedTuple):
    """A factory in a Python file. It holds the file's text, so a worker needs no copy on disk."""

    path: Path
    source: bytes
    attribute: str
    argument: list[str]


def file_named(name: str) -> str | None:
    """The Python file in an agent's name. With no such file, `package.py:make` names a module."""
    if not (file := _FILE.match(name)) or (path := typed_path(file[0])).is_dir():
        return None
    return None if MODULE_FACTORY.fullmatch(name) and not path.exists() else file[0]


def find_factory(name: str) -> Factory | InFile:
    _look_in(Path.cwd())  # As `python` does, and the installed commands do not.
    if file := file_named(name):
        if not (path := typed_path(file).absolute()).is_file():
            raise InputError(f"there is no Python file at {file}")
        attribute, *argument = name.removeprefix(file).split(":", 2)[1:] or [_USUAL_FACTORY]
        return InFile(path, path.read_bytes(), attribute, argument)
    module, attribute, *_ = name.split(":")
    factory = _imported(name, module, attribute, lambda: importlib.import_module(module))
    FACTORY_MODULES.add(module)
    return factory


def _imported(name: str, place: str, attribute: str, load: Callable[[], ModuleType]) -> Factory:
    try:
        module = load()
    except FAILURES as error:
        cause = cause_of(error)
        raise InputError(f"cannot import {place} for the agent {name}: {cause}") from error
    factory: Factory | None = getattr(module, attribute, None)
    if not callable(factory):
        raise InputError(f"{place} has no function or class named {attribute!r}")
    return factory


@cache
def _module_of(path: Path, source: bytes) -> ModuleType:
    """Run a file under a module name of its own, so that `random.py` takes nobody's place."""
    module = ModuleType(f"agent_{sha256(bytes(path) + source).hexdigest()[:16]}")
    module.__file__, sys.modules[module.__name__] = str(path), module
    _look_in(path.parent)
    exec(compile(source, path, "exec", dont_inherit=True), vars(module))
    return module


def call_factory(name: str, factory: Factory | InFile, rules: Rules, seed: int | None) -> Any:
    """Call `factory` with `env` and `seed` if it takes them, and with any argument in `name`."""
    argument = name.split(":", 2)[2:]
    if isinstance(factory, InFile):
        path, source, attribute, argument = factory
        factory = _imported(name, path.name, attribute, partial(_module_of, path, source))
    try:
        signature, given = inspect.signature(factory), dict[str, Any]()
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
        return factory(*call.args, **call.kwargs)
    except FAILURES as error:
        raise InputError(f"{name} raised {cause_of(error)}") from error


def is_a_module(name: str) -> bool:
    _look_in(Path.cwd())
    return name in sys.modules or find_spec(name) is not None


def _look_in(folder: Path) -> None:
    if str(folder) not in sys.path:
        sys.path.append(str(folder))
