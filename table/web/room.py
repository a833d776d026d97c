"""The games that a server has open, and those that it can open from the store."""

import threading
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any

from starlette.exceptions import HTTPException

from cardnight.table.game.table_game import TableGame, Waiting
from cardnight.table.presenters.presenter import Shown
from cardnight.table.sitting.sitting import Sitting, new_id
from cardnight.table.sitting.store import Store, StoreError
from cardnight.table.web.open_game import OpenGame

MAX_OPEN_GAMES = 100
IDLE_SECONDS = 3600
GONE = "That game is no longer open."


class Room:
    """Holds at most `limit` games in memory, evicting a finished, idle or stored one for a new one.

    Its methods may wait for the store, so a server calls them on a thread.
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

    def add(self, game: TableGame, setup: Shown | None = None, **seating: Any) -> OpenGame:
        opened = self.open(Sitting(new_id(), game, setup, **seating))
        opened.keep()
        return opened

    def open(self, sitting: Sitting) -> OpenGame:
        with self._lock:
            self._games.pop(sitting.id, None)
            if len(self._games) >= self._limit:
                self._make_way()
            opened = OpenGame(**vars(sitting), touched=self._clock(), store=self._store)
            self._games[opened.id] = opened
            return opened

    def _make_way(self) -> None:
        def is_spare(opened: OpenGame) -> bool:
            idle = self._clock() - opened.touched >= IDLE_SECONDS
            done_with = opened.game.waiting is Waiting.NOTHING or idle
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
                if sitting := self._store and self._store.load(game_id):
                    return self.open(sitting)
        raise HTTPException(404, GONE)

    def end(self, game_id: str) -> None:
        """Close a game for good, whether or not it can still be opened."""
        with self._lock:
            if opened := self._games.pop(game_id, None):
                opened.closed = True
            with suppress(StoreError):
                if self._store:
                    self._store.forget(game_id)

    def unfinished(self) -> Iterable[tuple[str, dict[str, Any]]]:
        """Each game's id and its `about`, the last played first."""
        games = {}
        with suppress(StoreError):
            games = self._store.unfinished() if self._store else {}
        for opened in list(self._games.values()):
            if opened.unsaved or not opened.revision:
                games[opened.id] = opened.about()
                if opened.game.waiting is Waiting.NOTHING:
                    del games[opened.id]
        return sorted(games.items(), key=lambda each: -each[1]["moved"])
