"""One game's row in the store: its checksum, its first version, and what to call it if damaged."""

import json
import math
import zlib
from contextlib import suppress
from typing import Any, NamedTuple

from cardnight.envs.games import GAMES
from cardnight.envs.records import Seat
from cardnight.table.party.party import HOST, About
from cardnight.table.party.plan import PACES

# Whatever reading a damaged row can raise, since any of its values may have any type.
_DAMAGE = (ValueError, TypeError, LookupError, AttributeError, RecursionError)
_VERSION_1: dict[str, Any] = {
    **dict.fromkeys(("seats", "devices", "stand_ins"), list),
    **dict.fromkeys(("can_save", "between_rounds", "replay"), bool),
    **{"title": str, "round": int, "version": int, "moved": float},
    **{"setup": dict | None, "pace": str | None},
}
# What a row may lack, in either version.
_OPTIONAL: About = {"coach": None, "hand_overs": (), "levels": None}


class Row(NamedTuple):
    """The columns as SQLite gives them, with text as bytes."""

    rowid: int
    id: Any
    revision: Any
    finished: Any
    about: Any
    record: Any

    def checked(self) -> About | None:
        """The row's `about`, or `None` if the row is damaged."""
        with suppress(*_DAMAGE):
            about: About = json.loads(self.about, parse_float=_finite)
            if about.keys() == _VERSION_1.keys():
                return (upgraded := self._upgraded(about)) and _OPTIONAL | upgraded
            checksum = about.pop("checksum")
            if checksum == _checksum(self.id.decode(), self.revision, about, self.record):
                return _OPTIONAL | about
        return None

    def _upgraded(self, about: About) -> About | None:
        """Version 1 had no parties and no checksum, so only the row's shape can be checked."""
        seats, screens = [Seat(**seat) for seat in about["seats"]], dict(about["devices"])
        people = [number for number, seat in enumerate(seats) if seat.agent is None]
        is_sound = (
            all(isinstance(about[name], kind) for name, kind in _VERSION_1.items())
            and {*screens, *dict(about["stand_ins"])} <= {*people}
            and about["pace"] in (None, *PACES)
            and isinstance(self.revision, int)
            and json.loads(self.record)["seats"] == about["seats"]
        )
        new = {
            **dict.fromkeys(("rules", "standing")),
            **{"finished": bool(self.finished), "ended": False, "shouts": {}, "notices": []},
            **{"party": self.id.decode(), "arrival": 0, "covered": False},
            **{"tally": {}, "wins": {}, "next_agents": {}},
            "people": {seats[n].name: {"face": n, "screen": screens.get(n, HOST)} for n in people},
        }
        return about | new if is_sound else None

    def title(self) -> str:
        """The game and its players, from whichever column still tells them."""
        for column in self.record, self.about:
            with suppress(*_DAMAGE):
                fields = json.loads(column)
                game = GAMES[fields.get("rules", fields)["game"]]
                return f"{game.title} with {', '.join(Seat(**s).name for s in fields['seats'])}"
        return f"Game number {self.rowid}"


def sealed(game_id: str, revision: int, about: About, record: str) -> str:
    """The text of the column `about`."""
    return json.dumps(about | {"checksum": _checksum(game_id, revision, about, record.encode())})


def _checksum(game_id: str, revision: int, about: About, record: bytes) -> int:
    return zlib.crc32(record, zlib.crc32(json.dumps([game_id, revision, about]).encode()))


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError(text)
    return number
