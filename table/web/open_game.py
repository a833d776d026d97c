"""A game that the server has open: applying changes, pacing the agents, and updating screens."""

import asyncio
import os
import sys
import time
from collections.abc import AsyncGenerator, Callable, Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from typing import Any, TypeVar

from anyio import CapacityLimiter, move_on_after
from anyio.lowlevel import RunVar
from anyio.to_thread import run_sync

from cardnight.errors import AgentError
from cardnight.table.game.table_game import Waiting
from cardnight.table.party.organiser import level_of
from cardnight.table.party.party import DEFAULT_PACE, HOST, Party
from cardnight.table.party.plan import PACES
from cardnight.table.party.store import OvertakenError, Store
from cardnight.table.presenters.onlooker import NOBODY
from cardnight.table.presenters.presenter import Shown

T = TypeVar("T")

SHORTEST_MOMENT = 3.0  # Seconds. The time to call or to catch does not shrink with the pace.
AWAY_SECONDS = 10.0  # A page pings every second. One that is silent for this long has gone.
_BEATS = {Waiting.AGENT: 0.65, Waiting.PASS: 1.2, Waiting.MOMENT: 2.5}
_THINKERS = RunVar[CapacityLimiter]("thinkers")


def thinkers() -> CapacityLimiter:
    """The limit on threads for slow agents and the coach, which leaves a core free."""
    if _THINKERS.get(None) is None:
        _THINKERS.set(CapacityLimiter(2 if (os.cpu_count() or 1) > 2 else 1))
    return _THINKERS.get()


@dataclass(eq=False)
class _Listener:
    visitor: str
    paused: bool
    holds: bool = False  # It pauses the game for every screen.
    heard: float = field(default_factory=time.monotonic)


@dataclass
class OpenGame(Party):
    """Changes run on a worker thread, under the game's `lock`, so that no game holds up another.

    The agents move by themselves only while some screen listens unpaused, and none holds the game.
    """

    touched: float = 0
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    store: Store | None = None

    def __post_init__(self, devices: Mapping[int, str | None] | None) -> None:
        super().__post_init__(devices)
        self.listeners: list[_Listener] = []
        self.closed = self.ended = self.is_changing = False
        self.fault: str | None = None  # The error, if the agent that is to move has failed.
        self.now_at: str | None = None  # The game that the party is at, if it has left this one.
        self._changed = asyncio.Event()
        self._clock: asyncio.Task[None] | None = None

    def notify(self) -> None:
        self._changed.set()
        self._changed = asyncio.Event()

    async def go_on(self) -> list[Shown]:
        self.fault = None
        return await self.change(self.game.go_on, thinkers() if self.game.thinks_slowly else None)

    async def change(self, work: Callable[[], T], limiter: CapacityLimiter | None = None) -> T:
        """Run `work`, store the game, and only then notify the screens. Hold `lock` to call it."""
        try:
            return await run_sync(self._change, work, limiter=limiter)
        finally:
            self.notify()

    def _change(self, work: Callable[[], T]) -> T:
        before, self.is_changing = self.about(), True
        try:
            return work()
        except AgentError as error:
            print(error, file=sys.stderr, flush=True)
            # An agent's error message may reveal its cards.
            self.fault = str(error) if self.is_private else "An agent has failed."
            raise AgentError(self.fault) from error
        finally:
            self.is_changing = False
            if self.about() != before:
                self.moved = time.time()
                self.keep()

    def keep(self) -> None:
        if self.store and not self.closed:
            try:
                self.store.keep(self)
            except OvertakenError:
                self.closed = True  # The next request opens it afresh.
                raise

    # What a screen is sent

    def table(self, visitor: str, seat: int | None = None, **news: Any) -> Shown:
        """What the visitor's screen is sent. `seat` shows that seat's view, with no curtain."""
        game, here, is_host = self.game, self.seats_of(visitor), visitor == HOST
        return {
            "id": self.id,
            "title": game.rules.game.title,
            "seats": self._seats(),
            "replay": game.is_replay,
            "finished": game.finished,
            "finished_rounds": game.finished_rounds,
            "coach": game.coach.name,
            "host": is_host,
            "here": here,
            "curtain": self.behind_curtain(visitor) if seat is None else None,
            "pace": self.pace or DEFAULT_PACE,
            "held": self._is_held,
            "can_save": is_host and self.can_save,
            "fault": self.fault,
            "unsaved": self.unsaved and (self.unsaved if is_host else "This game is not stored."),
            "party": self.key,
            "rematch": self.now_at,
            "catchers": self.who_may_have_caught if is_host else [],
            "view": game.view(self.shown_to(visitor) if seat is None else seat),
            "events": [],
            **news,
        }

    def opening_table(self) -> Shown:
        seat = self.shown_to(HOST)
        return self.table(HOST, events=self.game.events_since(-1, seat))

    def _seats(self) -> list[Shown]:
        game, tally, elsewhere = self.game, self.tally, self.elsewhere
        present = {each.visitor for each in self.listeners}
        seats = []
        for number, seat in enumerate(game.seats):
            person = self.person_in(number) if seat.agent is None else None
            # With no guests, nobody is there to wonder where the host is.
            away = bool(elsewhere and person and person.screen and person.screen not in present)
            device = "away" if away else "there" if elsewhere.get(number) else "free"
            more = {
                "face": person and person.face,
                "device": device if number in elsewhere else None,
                "away": away,
                "stand_in": game.stand_ins.get(number),
                "level": level_of(game.stand_ins.get(number, seat.agent), game.rules),
                "next_agent": self.next_agents.get(seat.name),
                "wins": tally.get(seat.name, 0),
            }
            seats.append(asdict(seat) | more)
        return seats

    def hear_from(self, visitor: str) -> None:
        for listener in self.listeners:
            if listener.visitor == visitor:
                listener.heard = time.monotonic()

    async def listen(
        self, visitor: str, version: int, paused: bool, pings: bool = False, holds: bool = False
    ) -> AsyncGenerator[Shown, None]:
        """Yield `table` at each change, with the events since the version last sent.

        A device that loses its network closes nothing. If it `pings`, its silence ends the stream.
        """
        listener, last, shown = _Listener(visitor, paused, holds and visitor == HOST), None, NOBODY
        self.listeners.append(listener)
        self._listeners_changed()
        try:
            while not pings or time.monotonic() - listener.heard < AWAY_SECONDS:
                async with self.lock:
                    changed, game = self._changed, self.game
                    if self.closed or not self.includes(visitor):
                        return
                    now, tables = self.shown_to(visitor), []
                    # Before the curtain falls, a person sees what their own last move did.
                    is_parting = shown != now and self.parting == (shown, game.version)
                    for seat in (shown, None) if is_parting else (None,):
                        events = game.events_since(version, now if seat is None else seat)
                        tables.append(self.table(visitor, seat, events=events, since=version))
                        version = game.version
                    shown = now
                for table in tables:
                    if (state := table | {"events": [], "since": 0}) != last:
                        last = state
                        yield table
                with move_on_after(AWAY_SECONDS / 4 if pings else None):
                    await changed.wait()
        finally:
            self.listeners.remove(listener)
            self._listeners_changed()

    # The clock

    @property
    def _is_held(self) -> bool:
        return any(each.holds for each in self.listeners)

    @property
    def _is_running(self) -> bool:
        is_watched = any(not each.paused for each in self.listeners)
        return is_watched and not (self.closed or self._is_held)

    def _listeners_changed(self) -> None:
        self.notify()
        if self._is_running and (self._clock is None or self._clock.done()):
            self._clock = asyncio.create_task(self._keep_time())

    def _seconds_to_wait(self, since: int) -> float | None:
        """Seconds from the last change until `go_on`, animation included. `None` means never."""
        game, beat = self.game, PACES[self.pace or DEFAULT_PACE]
        is_hidden = game.waiting is Waiting.PASS and self.behind_curtain(HOST) == game.turn
        is_stuck = self.fault or self.now_at or is_hidden or self.who_may_have_caught
        if game.waiting not in _BEATS or is_stuck:
            return None
        acting = sum(each.get("beats", 0) for each in game.events_since(since, NOBODY))
        least = SHORTEST_MOMENT if game.waiting is Waiting.MOMENT else 0
        return acting * beat + max(_BEATS[game.waiting] * beat, least)

    async def nudge(self) -> None:
        """Make one of the clock's moves, if no screen is there to keep the clock going."""
        if not self.listeners and self._seconds_to_wait(self.game.version) is not None:
            with suppress(AgentError):  # It is in `fault`.
                await self.go_on()

    async def _keep_time(self) -> None:
        version, since, began = self.game.version - 1, -1, 0.0
        while self._is_running:
            async with self.lock:
                changed = self._changed
                if version != self.game.version:
                    since, version, began = version, self.game.version, time.monotonic()
                wait = self._seconds_to_wait(since)
                if wait is not None and (wait := began + wait - time.monotonic()) <= 0:
                    with suppress(AgentError, OvertakenError):  # Screens learn of both anyway.
                        await self.go_on()
                    continue
            with move_on_after(wait):
                await changed.wait()
