"""A game with the people round it: who holds which seat, and how fast they like to play."""

import secrets
import time
from dataclasses import KW_ONLY, asdict, dataclass, field
from typing import Any

from cardnight.errors import InputError
from cardnight.table.game.table_game import TableGame
from cardnight.table.presenters.onlooker import NOBODY
from cardnight.table.presenters.presenter import Shown

HOST = "host"  # The visitor id of the host. A guest's id is their device's secret.
DEFAULT_PACE = "normal"


def new_id() -> str:
    return secrets.token_urlsafe(12)


@dataclass
class Sitting:
    id: str
    game: TableGame
    setup: Shown | None = None  # The start screen's choices for this game.
    _: KW_ONLY
    pace: str | None = None
    # The seats that are not at the host's screen, and the guest in each, if it has been taken.
    devices: dict[int, str | None] = field(default_factory=dict)
    begun: int | None = None  # `game.turns_ended` when the curtain was last lifted.
    revision: int = 0  # How many times the sitting has been stored.
    moved: float = field(default_factory=time.time)
    unsaved: str | None = None  # Why its last change could not be stored.

    def seats_of(self, visitor: str) -> list[int]:
        return [seat for seat in self.game.people if self.devices.get(seat, HOST) == visitor]

    # On a shared screen, the curtain hides the hands. A person lifts it for their own turn only.

    def shown_to(self, visitor: str) -> int:
        """The seat whose cards the visitor's screen shows, or `NOBODY`."""
        here, game = self.seats_of(visitor), self.game
        asked = [seat for seat in here if seat == game.turn and self.begun == game.turns_ended]
        return here[0] if len(here) == 1 else next(iter(asked), NOBODY)

    def behind_curtain(self, visitor: str) -> int | None:
        """The seat at the visitor's screen whose turn is waiting for `begin_turn`, if any."""
        seat = self.game.person_to_act
        return seat if seat in self.seats_of(visitor) and self.shown_to(visitor) == NOBODY else None

    def begin_turn(self) -> None:
        self.begun = self.game.turns_ended

    def mover(self, visitor: str, move: object) -> int:
        """The seat that made `move` at the visitor's screen. A shout may be from a hidden hand."""
        shouter = self.game.shouting.shouter(move, self.seats_of(visitor), self.game.playing)
        return self.shown_to(visitor) if shouter is None else shouter

    # Seats on other devices

    def join(self, seat: int, guest: str) -> None:
        if guest == HOST or self.seats_of(guest) not in ([], [seat]):
            raise InputError("This device has its place at that game already.")
        if self.devices.get(seat, HOST) not in (None, guest):
            raise InputError("That seat is taken. The host can free it.")
        if self.devices[seat] is None:
            self.devices[seat] = guest
            self.game.announce(f"{self.game.seats[seat].name} sits down.")

    def free(self, seat: int) -> None:
        """Offer a person's seat to another device. That device sees the hand, so all are told."""
        if seat not in self.game.people:
            raise InputError("That is not a person's seat.")
        self.devices[seat] = None
        self.game.announce(f"{self.game.seats[seat].name}'s seat is free for another device.")

    @property
    def is_private(self) -> bool:
        """Whether there are no guests and at most one person, so no cards need be kept secret."""
        return len(self.game.people) < 2 and not self.devices

    def about(self) -> dict[str, Any]:
        """What is stored besides the record. It has guests' secrets: never send it to a page."""
        game = self.game
        return {
            "title": game.rules.game.title,
            "seats": [asdict(seat) for seat in game.seats],
            "devices": list(self.devices.items()),
            "stand_ins": list(game.stand_ins.items()),
            "can_save": self.is_private,
            "round": game.finished_rounds + (game.turn is not None),
            "between_rounds": game.turn is None,
            "version": game.version,
            "replay": game.is_replay,
            "setup": self.setup,
            "pace": self.pace,
            "moved": self.moved,
        }
