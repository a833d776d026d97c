"""A user's agent in a process of its own, which can be ended if the agent hangs.

This is no sandbox: the agent can do whatever its user can.
"""

import os
import pickle
import subprocess
import sys
import threading
import time
import weakref
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import IO, Any, NamedTuple

import cloudpickle
import numpy as np

from cardnight.agents.agent import Agent
from cardnight.agents.factories import file_named, find_factory
from cardnight.agents.loading import load_agent
from cardnight.agents.own import OwnAgent
from cardnight.envs.compiled.arrays import Array, Floats, Ints, Masks
from cardnight.envs.engine.kernels import NO_MOVE
from cardnight.envs.games import Rules
from cardnight.errors import FAILURES, InputError, cause_of

ILLEGAL, ERROR, TIMEOUT = "illegal", "errors", "timeouts"
MOST_TIMEOUTS = 5  # In a row. After these an agent is not asked again: it would waste hours.
LOADING_SECONDS, LOADING_MOVES = 30, 10  # An agent has the sum of these two times to load.
_GRACE = 1.0  # Seconds. Waiting for a late move costs less than starting the process again.

Seen = tuple[Array, ...]  # The arrays of `act_batch`, with one row.


class Fault(NamedTuple):
    kind: str
    cause: str  # A sentence without its subject, which is the agent.


def is_own(agent: Agent) -> bool:
    return isinstance(agent, OwnAgent) or not type(agent).__module__.startswith("cardnight.")


class Isolated(Agent):
    """An agent whose fault costs one row: that row's move is `NO_MOVE`, and `faults` says why.

    `seconds` is the time that the other rows of the last call took.
    """

    _process: "_Process | None" = None
    _broken: Fault | None = None  # Once set, this is the answer to everything.

    def __init__(
        self, name: str, source: Any, rules: Rules, seed: int, limit: float | None, lenient: bool
    ) -> None:
        """`source` is for `load_agent`. `limit` is the seconds for a move."""
        if isinstance(source, str) and file_named(source):
            find_factory(source)  # A mistyped path is the user's fault, and not the agent's.
        try:
            self._source = cloudpickle.dumps(source)
        except FAILURES as error:
            raise InputError(f"{name} cannot be copied to another process: {error}") from None
        self._rules, self._limit, self._timeouts = rules, limit, 0
        self._given = source  # Kept alive, since a `Contest` knows an object by its `id`.
        self.faults: dict[int, Fault] = {}
        self.seconds = 0.0
        super().__init__(name, rules.game, seed)
        if self._broken and self._broken.kind == ERROR and not lenient:
            raise InputError(f"{name} {self._broken.cause}")

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_process": None, "_given": None}

    def reseed(self, seed: int | None) -> None:
        super().reseed(seed)
        self._seed, self._keys = seed, 0
        self._load()

    def _load(self) -> None:
        if self._broken:
            return
        self._process = self._process or _Process()
        self._process.send("load", self._source, self._rules, self._seed)
        reply = self._reply(self._limit and LOADING_SECONDS + LOADING_MOVES * self._limit)
        if isinstance(reply, Fault):
            self._broken = reply._replace(cause=f"did not load: {reply.cause}")
        else:
            self.slow, self.history, self.remembers = reply

    def _reply(self, seconds: float | None) -> Any:
        assert self._process
        try:
            if (reply := self._process.replies.get(timeout=seconds)) is not None:
                return reply
            fault = Fault(ERROR, f"ended its process, with status {self._process.end()}")
        except Empty:
            fault = Fault(TIMEOUT, f"gave no answer in {seconds:g} seconds")
            self._process.end()
        self._process = None
        return fault

    def new_game(self) -> Any:
        """A key for the player in the other process, and a list of all that it has been shown."""
        self._keys += 1
        return self._keys, []

    def choose(self, observations: Floats, masks: Masks, *histories: Array) -> Ints:
        return self.ask_players([(0, []) for _ in masks], observations, masks, *histories)

    def ask_players(self, players: Sequence[Any], *seen: Array) -> Ints:
        for (_, shown), *arrays in zip(players, *(each[:, None] for each in seen), strict=True):
            shown.append(tuple(arrays))
        self.faults, self.seconds = {}, 0.0
        moves, asked = np.full(len(players), NO_MOVE), None
        for row, (_, shown) in enumerate(players):
            if not self._process:
                self._load()
            if self._process and not self._broken and self._process is not asked:
                (asked := self._process).ask(players[row:])
            reply = self._broken or self._in_time(len(shown))
            if isinstance(reply, Fault):
                self.faults[row] = reply
            else:
                moves[row] = reply
        return moves

    def _in_time(self, moves: int) -> int | Fault:
        """After a restart, a player is taken through its earlier `moves` before it answers."""
        reply = self._reply(self._limit and moves * self._limit + _GRACE)
        if not isinstance(reply, Fault):
            reply, seconds = reply
            if self._limit and seconds > self._limit:
                reply = Fault(TIMEOUT, f"took {seconds:.3g} seconds over a move")
            elif not isinstance(reply, Fault):
                self.seconds += seconds
        is_late = isinstance(reply, Fault) and reply.kind == TIMEOUT
        self._timeouts = (self._timeouts + 1) * is_late
        if self._timeouts == MOST_TIMEOUTS:
            cause = f"was late {MOST_TIMEOUTS} times in a row, and was not asked again"
            self._broken, self._process = Fault(TIMEOUT, cause), None
        return reply  # type: ignore[no-any-return]


class _Process:
    """This end of the other process, which lasts until `end()` or until nothing refers to this."""

    def __init__(self) -> None:
        command = [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"]
        child = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
            start_new_session=True,  # Ctrl-C is for the parent alone.
        )
        assert child.stdin
        assert child.stdout
        self._requests, self._known = child.stdin, set[int]()
        self.replies: SimpleQueue[Any] = SimpleQueue()
        _listen(child.stdout, self.replies.put)
        self.end = weakref.finalize(self, _end, child)

    def send(self, *request: Any) -> None:
        if request[0] == "load":
            self._known.clear()
        with suppress(OSError):  # If the process has died, its replies end too.
            _write(self._requests, request)

    def ask(self, players: Sequence[tuple[int, list[Seen]]]) -> None:
        self.send(
            "play", [(key, rows[-1:] if key in self._known else rows) for key, rows in players]
        )
        self._known.update(key for key, _ in players)


def _end(child: "subprocess.Popen[bytes]") -> int:
    child.kill()
    with suppress(OSError):
        child.stdin.close()  # type: ignore[union-attr]
    return child.wait()


def _write(pipe: IO[bytes], message: Any) -> None:
    pipe.write(pickle.dumps(message))
    pipe.flush()


def _listen(pipe: IO[bytes], hear: Callable[[Any], object]) -> None:
    """Pass on each message, and then `None`. A thread does it, as Windows cannot poll a pipe."""

    def pass_on() -> None:
        with pipe, suppress(EOFError, OSError, pickle.UnpicklingError):
            while True:
                hear(pickle.load(pipe))
        hear(None)

    threading.Thread(target=pass_on, daemon=True).start()


class _Host:
    """The agent's side of the pipes."""

    _agent: Agent | None = None

    def load(self, source: bytes, rules: Rules, seed: int | None) -> Iterator[Any]:
        try:
            if self._agent:
                self._agent.reseed(seed)
            agent = self._agent = self._agent or load_agent(pickle.loads(source), rules, seed)
        except FAILURES as error:
            yield Fault(ERROR, str(error) if isinstance(error, InputError) else cause_of(error))
            return
        agent.forgives = True  # type: ignore[attr-defined]
        self._players: dict[int, Agent] = {}
        # Load the compiled code now, or the first move would be charged for it.
        (env := rules.env()).reset(seed=0)
        practice = OwnAgent("practice", rules, 0, lambda seen: seen["action_mask"].argmax())
        practice.menu = agent.menu
        practice.act(env.last()[0])
        yield agent.slow, agent.history, agent.remembers

    def play(self, turns: list[tuple[int, list[Seen]]]) -> Iterator[Any]:
        assert self._agent
        for key, rows in turns:
            try:
                player = self._players[key] = self._players.get(key) or self._agent.new_game()
                for seen in rows:
                    started = time.perf_counter()
                    move: Any = player.act_batch(*seen)
                    seconds = time.perf_counter() - started
                (move,) = player.game.checked_actions(move, 1).tolist()
            except BaseException as error:  # Ctrl-C does not reach this process.
                yield Fault(ERROR, f"raised {cause_of(error)}")
                continue
            if move == NO_MOVE and isinstance(player, OwnAgent):
                move = Fault(ILLEGAL, f"made a wrong move: {player.refusal}")
            yield move, seconds


def serve() -> None:
    """Answer the parent's requests. The agent finds stdin empty, and prints to stderr."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout, host, inbox = sys.stderr, _Host(), SimpleQueue[Any]()
    _listen(requests, lambda request: inbox.put(request) if request else os._exit(0))
    while True:
        method, *arguments = inbox.get()
        for reply in getattr(host, method)(*arguments):
            _write(replies, reply)
