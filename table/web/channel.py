"""An open game's line to its screens: applying changes, pacing the agents, and sending views."""

import asyncio
import os
import sys
import time
from collections.abc import AsyncGenerator, Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, TypeVar

from anyio import CapacityLimiter, move_on_after
from anyio.lowlevel import RunVar
from anyio.to_thread import run_sync

from cardnight.errors import AgentError
from cardnight.table.evening.open_game import OpenGame
from cardnight.table.evening.plan import DEFAULT_PACE, PACES
from cardnight.table.evening.state import HOST
from cardnight.table.evening.store import OvertakenError
from cardnight.table.evening.view import table_for
from cardnight.table.game.table_game import Waiting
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
    screen: str
    paused: bool
    holds: bool = False  # It pauses the game for every screen.
    heard: float = field(default_factory=time.monotonic)


class Channel:
    """Changes run on a worker thread, under the game's `lock`, so that no game holds up another.

    The agents move by themselves only while some screen listens unpaused, and none holds the game.
    """

    def __init__(self, opened: OpenGame, on_change: Callable[["Channel"], None]) -> None:
        self.opened, self._on_change, self.lock = opened, on_change, asyncio.Lock()
        self.listeners: list[_Listener] = []
        self.closed = self.is_changing = self.may_be_behind = False
        self._changed = asyncio.Event()
        self._clock: asyncio.Task[None] | None = None

    def notify(self) -> None:
        self._changed.set()
        self._changed = asyncio.Event()

    def has_changed(self) -> None:
        """Tell this game's screens, and those of the evening's other games."""
        self.notify()
        self._on_change(self)

    async def refresh(self) -> None:
        self.may_be_behind = False
        if await run_sync(self.opened.refresh):
            self.notify()

    async def go_on(self) -> list[Shown]:
        self.opened.fault, game = None, self.opened.game
        return await self.change(game.go_on, thinkers() if game.thinks_slowly else None)

    async def change(self, work: Callable[[], T], limiter: CapacityLimiter | None = None) -> T:
        """Run `work`, store the game, and only then notify the screens. Hold `lock` to call it."""
        try:
            return await run_sync(self._change, work, limiter=limiter)
        finally:
            self.has_changed()

    def _change(self, work: Callable[[], T]) -> T:
        opened, self.is_changing = self.opened, True
        try:
            return work()
        except AgentError as error:
            print(error, file=sys.stderr, flush=True)
            # An agent's error message may reveal its cards.
            opened.fault = str(error) if opened.is_private else "An agent has failed."
            raise AgentError(opened.fault) from error
        finally:
            self.is_changing = False
            if not self.closed:
                opened.keep()

    # What a screen is sent

    def table(self, screen: str, seat: int | None = None, **news: Any) -> Shown:
        present = {each.screen for each in self.listeners}
        return (
            table_for(self.opened, screen, present, seat)
            | {"held": self._is_held, "events": []}
            | news
        )

    def hear_from(self, screen: str) -> None:
        for listener in self.listeners:
            if listener.screen == screen:
                listener.heard = time.monotonic()

    async def listen(
        self, screen: str, version: int, paused: bool, pings: bool = False, holds: bool = False
    ) -> AsyncGenerator[Shown, None]:
        """Yield `table` at each change, with the events since the version last sent.

        A device that loses its network closes nothing. If it `pings`, its silence ends the stream.
        """
        listener, last, shown = _Listener(screen, paused, holds and screen == HOST), None, NOBODY
        opened = self.opened
        self.listeners.append(listener)
        self._listeners_changed()
        try:
            while not pings or time.monotonic() - listener.heard < AWAY_SECONDS:
                async with self.lock:
                    if self.may_be_behind:
                        await self.refresh()
                    changed, game = self._changed, opened.game
                    if self.closed or not opened.evening.includes(screen):
                        return
                    now, tables = opened.shown_to(screen), []
                    # Before the curtain falls, a person sees what their own last move did.
                    is_parting = shown != now and opened.parting == (shown, game.version)
                    for seat in (shown, None) if is_parting else (None,):
                        events = game.events_since(version, now if seat is None else seat)
                        tables.append(self.table(screen, seat, events=events, since=version))
                        version = game.version
                    shown = now
                for table in tables:
                    if (state := table | {"events": [], "since": 0}) != last:
                        last = state
                        yield table
                with move_on_after(AWAY_SECONDS / 4) as waited:
                    await changed.wait()
                self.may_be_behind |= waited.cancelled_caught  # Another table may have played on.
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
        opened = self.opened
        game, beat = opened.game, PACES[opened.stored.pace or DEFAULT_PACE]
        is_hidden = game.waiting is Waiting.PASS and opened.behind_curtain(HOST) == game.turn
        is_stuck = opened.fault or opened.now_at or is_hidden or opened.who_may_have_caught
        if game.waiting not in _BEATS or is_stuck:
            return None
        acting = sum(each.get("beats", 0) for each in game.events_since(since, NOBODY))
        least = SHORTEST_MOMENT if game.waiting is Waiting.MOMENT else 0
        return acting * beat + max(_BEATS[game.waiting] * beat, least)

    async def nudge(self) -> None:
        """Make one of the clock's moves, if no screen is there to keep the clock going."""
        if not self.listeners and self._seconds_to_wait(self.opened.game.version) is not None:
            with suppress(AgentError, OvertakenError):  # The screen learns of both anyway.
                await self.go_on()

    async def _keep_time(self) -> None:
        version, since, began = self.opened.game.version - 1, -1, 0.0
        while self._is_running:
            async with self.lock:
                changed = self._changed
                if version != self.opened.game.version:
                    since, version, began = version, self.opened.game.version, time.monotonic()
                wait = self._seconds_to_wait(since)
                if wait is not None and (wait := began + wait - time.monotonic()) <= 0:
                    with suppress(AgentError, OvertakenError):  # Screens learn of both anyway.
                        await self.go_on()
                    continue
            with move_on_after(wait):
                await changed.wait()
