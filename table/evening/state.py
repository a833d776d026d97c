"""All that the card table stores. Whatever a screen shows is worked out from these."""

import secrets
import time
from collections import Counter
from hashlib import sha256
from typing import Any, Literal

from msgspec import Struct, field

from cardnight.envs.records import GameRecord, json_object, record_in
from cardnight.table.game.shouting import Heard
from cardnight.table.game.table_game import Notice

HOST = "host"  # The host's screen. A guest's screen is known by their device's secret.
EVENING_HOURS = 6  # After a break this long, wins and stand-ins are forgotten.


def new_id() -> str:
    return secrets.token_urlsafe(12)


def file_name(moved: float, record: str) -> str:
    """Each game's is fixed as it finishes, so that exporting again adds only the new games."""
    when = time.strftime("%Y-%m-%d-%H%M%S", time.gmtime(moved))
    return f"game-{when}-{sha256(record.encode()).hexdigest()[:8]}.json"


class Stored(Struct, kw_only=True, tag=True):  # type: ignore[call-arg, unused-ignore]
    id: str = field(default_factory=new_id)
    revision: int = 0  # How many times it has been stored.

    @property
    def shelf(self) -> str:
        """The store can list the newest of each shelf quickly."""
        raise NotImplementedError


class Player(Struct):
    """A person, or an animal that some agent plays."""

    name: str
    face: int | None = None  # Only a person has one. An animal's goes with its name.
    agent: str | None = None  # Who plays for it in the next game. For a person, a stand-in.
    screen: str | None = HOST  # `None` while the seat is on offer to a device.

    @property
    def is_person(self) -> bool:
        return self.face is not None


class Evening(Stored):
    """Those who play together from game to game. One who sits a game out still belongs."""

    players: dict[str, Player] = {}  # By id.
    at: str = ""  # The id of the game that it last began, or came back to.
    seats: list[str] = []  # That game's players.
    game: str = ""  # That game's name.
    options: dict[str, dict[str, Any]] = {}  # By a game's name, those that it was last played by.
    wins: dict[str, list[str]] = {}  # By a game's id, its winners.
    moved: float = 0

    @property
    def shelf(self) -> str:
        has_people = any(self.players[each].is_person for each in self.seats)
        return "guests" if self.has_guests else "people" if has_people else "agents"

    @property
    def has_guests(self) -> bool:
        """If so, all its screens show the one game that it is `at`."""
        return any(
            player.screen != HOST and (player.screen or each in self.seats)
            for each, player in self.players.items()
        )

    def includes(self, screen: str) -> bool:
        return screen in (HOST, *(player.screen for player in self.players.values()))

    @property
    def tally(self) -> list[tuple[str, int]]:
        """The winners' names with their numbers of wins, most first."""
        wins = Counter(each for winners in self.wins.values() for each in winners)
        return [(self.players[each].name, count) for each, count in wins.most_common()]

    def after_any_break(self) -> "Evening":
        if time.time() - self.moved >= EVENING_HOURS * 3600:
            self.wins = {}
            for player in self.players.values():
                player.agent = None if player.is_person else player.agent
        return self


class StoredGame(Stored):
    evening: str
    seats: list[str]  # The ids of its players.
    # By id, the agents as they were chosen, for a new deal of this game. One that cannot play it
    # has had another in its place.
    opponents: dict[str, str] = {}
    record: str = ""  # As in a saved file, which says who stood in for whom, and when.
    status: Literal["unfinished", "finished", "replay"] = "unfinished"
    coach: str | None = None
    pace: str | None = None
    moved: float = 0
    covered: bool = False  # The host's screen hides even a lone hand.
    version: int = 0
    round: int = 1
    between_rounds: bool = False
    heard: Heard = field(default_factory=Heard)
    notices: list[Notice] = []
    standing: list[str] = []  # For a list of games, which plays no record through.
    file_name: str = ""  # Under which it is exported, once it is finished.

    @property
    def shelf(self) -> str:
        return self.status

    def read(self) -> GameRecord:
        return record_in(json_object(self.record.encode()))

    def __str__(self) -> str:
        record = self.read()
        return f"{record.rules.game.title} with {', '.join(seat.name for seat in record.seats)}"


class RuleSet(Stored):
    """A family's own rules."""

    game: str
    name: str
    options: dict[str, Any]

    @property
    def shelf(self) -> str:
        return f"rules of {self.game}"


class Key(Stored):
    """The host's secret, or the invitation's."""

    value: str

    @property
    def shelf(self) -> str:
        return "keys"
