"""The games that a server has open, those that it can open from the store, and their parties."""

import asyncio
import threading
import time
from collections.abc import Callable
from contextlib import AsyncExitStack, suppress
from typing import Any
from weakref import WeakValueDictionary

from anyio.to_thread import run_sync
from starlette.exceptions import HTTPException

from cardnight.table.game.table_game import TableGame, Waiting
from cardnight.table.party.party import About, Party, new_id, where_parties_are
from cardnight.table.party.store import (
    OvertakenError,
    Store,
    as_ended,
)
from cardnight.table.party.store_file import StoreError
from cardnight.table.web.open_game import OpenGame

MAX_OPEN_GAMES = 100
IDLE_SECONDS = 3600
GONE = "That game is no longer open."


class Room:
    """Holds at most `limit` games in memory, evicting a finished, idle or stored one for a new one.

    Most of its methods may wait for the store, so a server calls them on a thread.
    """

    def __init__(
        self,
        limit: int = MAX_OPEN_GAMES,
        clock: Callable[[], float] = time.monotonic,
        store: Store | None = None,
    ) -> None:
        self._limit, self._clock, self._store = limit, clock, store
        self._games: dict[str, OpenGame] = {}
        self._lock = threading.RLock()
        self._moving = WeakValueDictionary[str, asyncio.Lock]()

    def add(self, game: TableGame, **seating: Any) -> OpenGame:
        """Start a new party at this game."""
        opened = self.open(Party(new_id(), game, **seating))
        opened.keep()
        return opened

    def open(self, party: Party) -> OpenGame:
        with self._lock:
            self._games.pop(party.id, None)
            if len(self._games) >= self._limit:
                self._make_way()
            opened = OpenGame(**vars(party), touched=self._clock(), store=self._store)
            self._games[opened.id] = opened
            return opened

    def _make_way(self) -> None:
        def is_spare(opened: OpenGame) -> bool:
            idle = self._clock() - opened.touched >= IDLE_SECONDS
            done_with = opened.game.waiting is Waiting.NOTHING or opened.closed or idle
            is_stored = opened.revision and not opened.unsaved and not opened.lock.locked()
            return bool(done_with or is_stored) and not opened.listeners

        if not (spare := list(filter(is_spare, self._games.values()))):
            raise HTTPException(
                429, f"{self._limit} games are open, which is the limit. Finish or leave one."
            )
        self._games.pop(min(spare, key=lambda opened: opened.touched).id).closed = True

    def at_hand(self, game_id: str) -> OpenGame | None:
        """The game, if it is in memory. This never blocks."""
        if (opened := self._games.get(game_id)) is None or opened.closed:
            return None
        opened.touched = self._clock()
        return opened

    def find(self, game_id: str) -> OpenGame:
        with self._lock:
            if opened := self.at_hand(game_id):
                return opened
            with suppress(StoreError):
                if party := self._store and self._store.load(game_id):
                    now_at = where_parties_are(self.contents()[0]).get(party.key)
                    opened = self.open(party)
                    opened.now_at = None if now_at == game_id else now_at
                    return opened
        raise HTTPException(404, GONE)

    def end(self, game_id: str) -> None:
        """Close a game for good, whether or not it can still be opened. Its party lives on."""
        with self._lock:
            opened = self._games.get(game_id)
            if self._store and (opened is None or opened.revision):
                self._store.forget(game_id)
            if opened:
                opened.closed = opened.ended = True

    def contents(self) -> tuple[dict[str, About], dict[str, str]]:
        """As `Store.contents`, with what is only in memory."""
        games: dict[str, About] = {}
        damaged: dict[str, str] = {}
        with suppress(StoreError):
            games, damaged = self._store.contents() if self._store else (games, damaged)
        for opened in list(self._games.values()):
            if opened.unsaved or opened.id not in games:
                games[opened.id] = as_ended(opened.about()) if opened.ended else opened.about()
        return games, damaged

    async def move_party(self, key: str, arrive: Callable[[str, About], Party]) -> OpenGame:
        """Take a party to the game that `arrive` gives, and tell all its screens.

        `arrive` is told the id and the `about` of the game that the party is at now.
        """

        def move() -> OpenGame:
            games = self.contents()[0]
            if (at := where_parties_are(games).get(key)) is None:
                raise HTTPException(404, "This table does not know that party.")
            party = arrive(at, games[at])
            opened = party if isinstance(party, OpenGame) else self.open(party)
            opened.keep()
            return opened

        async with self._moving.setdefault(key, asyncio.Lock()), AsyncExitStack() as held:
            for each in self._games_of(key):
                await held.enter_async_context(each.lock)
            opened = await run_sync(move)
            for each in self._games_of(key):
                each.now_at = None if each is opened else opened.id
                each.notify()
            return opened

    def _games_of(self, key: str) -> list[OpenGame]:
        return [each for each in list(self._games.values()) if each.key == key]

    def hear_from(self, visitor: str) -> None:
        for opened in list(self._games.values()):
            opened.hear_from(visitor)

    @property
    def is_busy(self) -> bool:
        return any(opened.is_changing for opened in list(self._games.values()))

    def store_the_rest(self) -> list[OpenGame]:
        """Try once more to store the games that could not be. Returns those that still are not."""
        unsaved = [each for each in list(self._games.values()) if each.unsaved and not each.closed]
        for opened in unsaved:
            with suppress(OvertakenError):
                opened.keep()
        return [each for each in unsaved if each.unsaved]
