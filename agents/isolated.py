"""A user's agent in a process of its own, which can be ended if the agent hangs.

This is no sandbox: the agent can do whatever its user can.
"""

import os
import pickle
import random
import threading
import time
import weakref
from collections.abc import Iterator, Sequence
from contextlib import suppress
from multiprocessing import Pipe
from multiprocessing.connection import wait
from typing import Any, NamedTuple

import cloudpickle
import numpy as np

from cardnight.agents.agent import Agent
from cardnight.agents.factories import file_named, find_factory
from cardnight.agents.loading import load_agent
from cardnight.agents.own import OwnAgent
from cardnight.agents.processes import Child
from cardnight.agents.program import CMD, command_in
from cardnight.envs.compiled.arrays import Array, Floats, Ints, Masks
from cardnight.envs.engine.kernels import NO_MOVE
from cardnight.envs.games import Rules
from cardnight.errors import FAILURES, InputError, cause_of

ILLEGAL, ERROR, TIMEOUT = "illegal", "errors", "timeouts"
# After so many late moves or crashes in a row an agent is not asked again: it would waste hours.
MOST_IN_A_ROW = {TIMEOUT: 5, ERROR: 50}
LOADING_SECONDS, LOADING_MOVES = 30, 10  # An agent has the sum of these two times to load.
STARTING_SECONDS = 3  # A program has these too for its first move, before which it starts.
MOST_PRINTED = 10_000  # Bytes that are passed on from one process.
_GRACE = 0.5  # Seconds. Waiting for a late move costs less than starting the process again.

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
    broken: Fault | None = None  # Once set, this is the answer to everything.

    def __init__(
        self, name: str, source: Any, rules: Rules, seed: int, limit: float | None, lenient: bool
    ) -> None:
        """`source` is for `load_agent`. `limit` is the seconds for a move."""
        self._is_a_program = isinstance(source, str) and source.startswith(CMD)
        # A mistyped path is the user's fault, and not the agent's.
        if self._is_a_program:
            command_in(source)
        elif isinstance(source, str) and file_named(source):
            find_factory(source)
        try:
            self._source = cloudpickle.dumps(source)
        except FAILURES as error:
            raise InputError(f"{name} cannot be copied to another process: {error}") from None
        self._rules, self._limit, self._in_a_row = rules, limit, 0
        self.faults: dict[int, Fault] = {}
        self.seconds = 0.0
        super().__init__(name, rules.game, seed)
        self.rest()
        if self.broken and self.broken.kind == ERROR and not lenient:
            raise InputError(f"{name} {self.broken.cause}")

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_process": None}

    def rest(self) -> None:
        """End the process. Another is started when it is needed."""
        self._process = self._process and self._process.end()

    def reseed(self, seed: int | None) -> None:
        super().reseed(seed)
        self._seed, self._keys = seed, 0
        self._load()

    def _load(self) -> None:
        if self.broken:
            return
        self._process = self._process or _Process(STARTING_SECONDS * self._is_a_program)
        self._process.send("load", self._source, self._rules, self._seed)
        reply = self._reply(self._limit and LOADING_SECONDS + LOADING_MOVES * self._limit)
        if isinstance(reply, Fault):
            self.broken = reply._replace(cause=f"did not load: {reply.cause}")
        else:
            self.slow, self.history, self.remembers = reply

    def _reply(self, seconds: float | None) -> Any:
        assert self._process
        pipe, child = self._process.pipe, self._process.child
        if is_ready := wait([pipe, child.sentinel], seconds):
            with suppress(EOFError, OSError):
                if pipe in is_ready:
                    return pipe.recv()
            child.join(_GRACE)
        self.rest()
        if is_ready:
            return Fault(ERROR, f"ended its process, with status {child.exitcode}")
        advice = ". A program must flush each line that it prints" * self._is_a_program
        return Fault(TIMEOUT, f"gave no answer in {seconds:g} seconds{advice}")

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
            if self._process and not self.broken and self._process is not asked:
                (asked := self._process).ask(players[row:])
            reply = self.broken or self._in_time(len(shown))
            if isinstance(reply, Fault):
                self.faults[row] = reply
            else:
                moves[row] = reply
        return moves

    def _in_time(self, moves: int) -> int | Fault:
        """After a restart, a player is taken through its earlier `moves` before it answers."""
        assert self._process
        limit, self._process.starting = self._limit and self._limit + self._process.starting, 0
        reply = self._reply(limit and moves * limit + _GRACE)
        if not isinstance(reply, Fault):
            reply, seconds = reply
            if limit and seconds > limit:
                reply = Fault(TIMEOUT, f"took {seconds:.3g} seconds over a move")
            elif not isinstance(reply, Fault):
                self.seconds += seconds
        elif self._is_a_program:
            self.rest()
        is_costly = isinstance(reply, Fault) and (reply.kind == TIMEOUT or not self._process)
        self._in_a_row = (self._in_a_row + 1) * is_costly
        if is_costly and self._in_a_row >= MOST_IN_A_ROW[reply.kind]:
            failed = f"{'was late' if reply.kind == TIMEOUT else 'failed'} {self._in_a_row} times"
            cause = f"{failed} in a row, and was not asked again. It {reply.cause}"
            self.broken = Fault(reply.kind, cause)
        return reply  # type: ignore[no-any-return]


class _Process:
    """This end of the other process, which lasts until `end()` or until nothing refers to this."""

    def __init__(self, starting: float) -> None:
        self.starting, self._known = starting, set[int]()
        self.pipe, far_end = Pipe()
        with far_end:
            self.child = Child(target=_serve, args=(far_end,))
            self.child.start()
        self.end = weakref.finalize(self, self.child.terminate)

    def send(self, *request: Any) -> None:
        if request[0] == "load":
            self._known.clear()
        with suppress(OSError):  # If the process has died, its replies end too.
            self.pipe.send(request)

    def ask(self, players: Sequence[tuple[int, list[Seen]]]) -> None:
        self.send(
            "play", [(key, rows[-1:] if key in self._known else rows) for key, rows in players]
        )
        self._known.update(key for key, _ in players)


class _Host:
    """The agent's side of the pipe."""

    _agent: Agent | None = None

    def load(self, source: bytes, rules: Rules, seed: int) -> Iterator[Any]:
        random.seed(seed)
        np.random.seed(seed % 2**32)
        try:
            if self._agent:
                self._agent.reseed(seed)
            agent = self._agent or load_agent(pickle.loads(source), rules, seed)
        except FAILURES as error:
            yield Fault(ERROR, str(error) if isinstance(error, InputError) else cause_of(error))
            return
        if not self._agent:
            warm_up(rules, agent.menu)
        agent.forgives = True  # type: ignore[attr-defined]
        self._agent, self._players = agent, dict[int, Agent]()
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


def warm_up(rules: Rules, menu: bool) -> None:
    """Load the compiled code now, or the first move would be charged for it."""
    (env := rules.env()).reset(seed=0)
    practice = OwnAgent("practice", rules, 0, lambda seen: seen["action_mask"].argmax())
    practice.menu = menu
    practice.act(env.last()[0])


def _serve(pipe: Any) -> None:
    """Answer the parent's requests. The agent finds stdin empty, and prints to stderr."""
    (printed, sink), stderr, host = os.pipe(), os.dup(2), _Host()
    for target, source in enumerate([os.open(os.devnull, os.O_RDONLY), sink, sink]):
        os.dup2(source, target)
    threading.Thread(target=_pass_on, args=(printed, stderr), daemon=True).start()
    with suppress(EOFError, OSError):
        while True:
            method, *arguments = pipe.recv()
            for reply in getattr(host, method)(*arguments):
                pipe.send(reply)


def _pass_on(printed: int, stderr: int) -> None:
    room = MOST_PRINTED
    while text := os.read(printed, 2**16):
        if room > 0:
            left_out = b"\n(The rest of what this agent prints is left out.)\n"
            os.write(stderr, text[:room] + left_out * (len(text) >= room))
        room -= len(text)
