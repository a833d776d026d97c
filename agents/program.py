"""An agent that is a program in any language: it reads a line of JSON, and answers with a line."""

import json
import os
import shlex
import shutil
import subprocess
import sys
import weakref
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from cardnight.agents.own import OwnAgent
from cardnight.agents.processes import end, start_program
from cardnight.envs.compiled.arrays import Array
from cardnight.envs.games import Rules
from cardnight.envs.reader import Reader
from cardnight.errors import InputError

CMD = "cmd:"
_LONGEST_ANSWER = 1000  # Bytes.


class Program(OwnAgent):
    def __init__(self, name: str, rules: Rules, seed: int | None) -> None:
        super().__init__(name, rules, seed, _Pipes(command_in(name), Reader(rules.game)))

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_player": None}

    def reseed(self, seed: int | None) -> None:
        self._player = self._player or _Pipes(command_in(self.name), Reader(self.game))
        super().reseed(seed)

    def rest(self) -> None:
        """End the program. It is started again when it is needed."""
        self._player = None

    def _read(self, answer: str, _seen: Mapping[str, Array]) -> int:
        """Only a move's name will do, since a number might count from 0 or from 1."""
        raise InputError(f'it answered {answer[:60]!r}, which is not in "legal"')


def command_in(name: str) -> str | list[str]:
    """The command in an agent's name, split as a shell would split it. No shell is run."""
    line, on_windows = name.removeprefix(CMD), sys.platform == "win32"
    try:
        words = [os.path.expanduser(word) for word in shlex.split(line, posix=not on_windows)]  # noqa: PTH111
    except ValueError as error:
        raise InputError(f"cannot read the command in {name}: {error}") from None
    if not shutil.which(program := "".join(words[:1]).strip('"')):
        raise InputError(
            f'there is no program {program!r} to run for {name}. Write it as "cmd:node bot.js"'
        )
    return line if on_windows else words


class _Pipes:
    """The program, which is started for its first move, and again after it has failed."""

    history, needs_history = 30, False
    _running: "subprocess.Popen[bytes] | None" = None

    def __init__(self, command: str | list[str], reader: Reader) -> None:
        self._command, self._reader = command, reader

    def act(self, observation: Mapping[str, Array]) -> str:
        if not self._running:
            self._running = start_program(self._command)
            self._end = weakref.finalize(self, _end, self._running)
        assert self._running.stdin
        assert self._running.stdout
        with suppress(OSError):  # If it has died, its output ends too.
            self._running.stdin.write(f"{json.dumps(self._reader.as_data(observation))}\n".encode())
        said = b""
        while b"\n" not in said and len(said) <= _LONGEST_ANSWER:
            if not (more := self._running.stdout.read(_LONGEST_ANSWER)):
                self._running = None
                raise ChildProcessError(f"the program ended, with status {self._end()}")
            said += more
        line, ending, rest = said.partition(b"\n")
        if rest.strip() or not ending:
            self._running, _ = None, self._end()
            raise ChildProcessError(
                f"the program wrote more than a move: {said[:60].decode(errors='replace')!r}. "
                "Print all else to standard error"
            )
        return line.decode("utf-8-sig", "replace").strip().strip('"')


def _end(program: "subprocess.Popen[bytes]") -> int:
    with program:
        end(program.pid)
    return program.returncode
