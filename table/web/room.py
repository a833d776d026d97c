"""The games that a server has open."""

import asyncio
import secrets
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from starlette.exceptions import HTTPException

from cardnight.table.games.presenter import Shown
from cardnight.table.turns import TableGame, Waiting

MAX_OPEN_GAMES = 100
IDLE_SECONDS = 3600


@dataclass
class OpenGame:
    id: str
    game: TableGame
    setup: Shown | None  # What the page asked for, so that it can ask for the same again.
    touched: float
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)


class Room:
    """Holds at most `limit` games. A finished or abandoned one makes way for a new one."""

    def __init__(
        self, limit: int = MAX_OPEN_GAMES, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self._limit, self._clock = limit, clock
        self._games: dict[str, OpenGame] = {}

    def add(self, game: TableGame, setup: Shown | None = None) -> OpenGame:
        if len(self._games) >= self._limit:
            self._make_way()
        opened = OpenGame(secrets.token_urlsafe(12), game, setup, self._clock())
        self._games[opened.id] = opened
        return opened

    def _make_way(self) -> None:
        spare = [
            opened
            for opened in self._games.values()
            if opened.game.waiting is Waiting.NOTHING
            or self._clock() - opened.touched >= IDLE_SECONDS
        ]
        if not spare:
            raise HTTPException(
                429, f"{self._limit} games are open, which is the limit. Finish or leave one."
            )
        self.close(min(spare, key=lambda opened: opened.touched))

    def find(self, game_id: str) -> OpenGame:
        if game_id not in self._games:
            raise HTTPException(404, "That game is no longer open.")
        opened = self._games[game_id]
        opened.touched = self._clock()
        return opened

    def close(self, opened: OpenGame) -> None:
        self._games.pop(opened.id, None)
