"""The errors that a user can cause. Commands print them as one message, with no traceback."""

import sysconfig
import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches

__all__ = ["AgentError", "IllegalMoveError", "InputError", "WorkerError"]


class InputError(ValueError):
    """A wrong option, name, deck, array or file."""


class IllegalMoveError(InputError):
    """A move that the rules do not allow now. The game is left unchanged."""


class DivergedError(InputError):
    """Training has diverged, as happens when the learning rate is too high."""


class AgentError(RuntimeError):
    """An agent raised an exception, or chose an illegal move."""


class WorkerError(RuntimeError):
    """The worker processes or the Ray cluster failed to run the jobs."""


FAILURES = (Exception, SystemExit)  # What an agent's code may raise. Ctrl-C is not its doing.
LIBRARY_FOLDERS = tuple(map(sysconfig.get_path, ("stdlib", "purelib", "platlib")))


def cause_of(error: BaseException) -> str:
    """An exception in words, with the last line that ran of the user's own code."""
    places = [
        f" ({frame.f_code.co_filename}, line {line})"
        for frame, line in traceback.walk_tb(error.__traceback__)
        if not frame.f_code.co_filename.startswith((*LIBRARY_FOLDERS, "<frozen"))
        and not frame.f_globals.get("__name__", "").startswith("cardnight.")
    ]
    return f"{type(error).__name__}: {error}".removesuffix(": ") + "".join(places[-1:])


@contextmanager
def blamed_on(agent: str) -> Iterator[None]:
    """Re-raise any failure in the block as an `AgentError` that names the agent."""
    try:
        yield
    except FAILURES as error:
        raise AgentError(f"{agent} raised {cause_of(error)}") from error


@contextmanager
def needing_packages(extra: str | None = None) -> Iterator[None]:
    """Around imports that an `extra` brings, or that the install for the envs alone lacks."""
    try:
        yield
    except ModuleNotFoundError as error:
        if "pip install" in str(error):
            raise
        module = (error.name or "").partition(".")[0]
        package = {"PIL": "pillow"}.get(module, module.replace("_", "-"))
        remedy = f'Run pip install {package}, or get all that cardnight needs: pip install "."'
        remedy = f'Run pip install ".[{extra}]"' if extra else remedy
        raise ModuleNotFoundError(f"{error}. {remedy} in the checkout", name=error.name) from None


def unknown(what: str, given: object, choices: Iterable[str]) -> InputError:
    """The error for a name that is not among `choices`, with the nearest one suggested."""
    names = list(choices)
    near = get_close_matches(str(given), names, n=1)
    hint = f" Did you mean {near[0]!r}?" if near else ""
    return InputError(f"unknown {what} {given!r}.{hint} Choose from: {', '.join(names)}")
