"""The games that a server has open."""

import threading
from collections import OrderedDict

from starlette.exceptions import HTTPException

from cardnight.table.evening.dealer import Dealer
from cardnight.table.evening.open_game import OpenGame
from cardnight.table.evening.state import HOST
from cardnight.table.presenters.presenter import Shown
from cardnight.table.web.channel import Channel

MAX_OPEN_GAMES = 100
GONE = "That game is no longer open."


class Room:
    """A game that no screen shows makes way for another, and is loaded again when it is wanted."""

    def __init__(self, dealer: Dealer, limit: int = MAX_OPEN_GAMES) -> None:
        self.dealer, self._limit = dealer, limit
        self._channels = OrderedDict[str, Channel]()  # The one that was last wanted comes last.
        self._lock = threading.Lock()

    @property
    def channels(self) -> list[Channel]:
        return [*self._channels.values()]

    def open(self, opened: OpenGame) -> Channel:
        with self._lock:
            if opened.id not in self._channels:
                self._make_way()
                self._channels[opened.id] = Channel(opened, self._tell_evening)
            self._channels.move_to_end(opened.id)
            return self._channels[opened.id]

    def _make_way(self) -> None:
        if len(self._channels) < self._limit:
            return
        spare = (each for each in self.channels if not (each.listeners or each.lock.locked()))
        if (oldest := next(spare, None)) is None:
            raise HTTPException(429, f"Screens show {self._limit} games, which is the limit.")
        self.close(oldest)

    def begin(self, opened: OpenGame) -> Shown:
        """Open a new deal, and tell the evening's screens. Gives the host's, with the dealing."""
        (channel := self.open(opened)).has_changed()
        game, seat = channel.opened.game, channel.opened.shown_to(HOST)
        return channel.table(HOST, events=game.events_since(-1, seat))

    def close(self, channel: Channel) -> None:
        channel.closed = True
        self._channels.pop(channel.opened.id, None)

    def at_hand(self, game_id: str) -> Channel | None:
        channel = self._channels.get(game_id)
        return channel and self.open(channel.opened)

    def find(self, game_id: str) -> Channel:
        """This may wait for the store and for agents, so a server calls it on a thread."""
        if channel := self.at_hand(game_id):
            return channel
        if opened := self.dealer.open(game_id):
            return self.open(opened)
        raise HTTPException(404, GONE)

    def _tell_evening(self, changed: Channel) -> None:
        evening = changed.opened.evening
        for channel in self.channels:
            if channel.opened.evening.id == evening.id and channel.opened.evening != evening:
                channel.may_be_behind = True
                channel.notify()
