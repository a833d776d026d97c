"""Whom the card table speaks to, and what they may see."""

from dataclasses import dataclass
from typing import Self

from cardnight.envs.engine.events import EVERYONE, MOST_SEATS
from cardnight.envs.records import GameRecord

NOBODY = MOST_SEATS  # No table has this seat, so an onlooker there sees only face-up cards.


@dataclass(frozen=True)
class Onlooker:
    """Whom the table is shown to: the person in seat `me`, or a spectator if `me` is `None`."""

    names: tuple[str, ...]
    me: int | None
    open_hands: bool
    is_only_person: bool = False
    stood_in: int | None = None  # The seat whose move, now being told, a stand-in made.

    @classmethod
    def of(cls, record: GameRecord, seat: int | None = None, open_hands: bool = False) -> Self:
        """`seat` defaults to the only person's. In a game with no people, all hands are open."""
        me = record.people[0] if seat is None and len(record.people) == 1 else seat
        names = tuple(each.name for each in record.seats)
        is_open, is_only = open_hands or not record.people, record.people == [me]
        return cls(names, None if me == NOBODY else me, is_open, is_only)

    @property
    def observer(self) -> int:
        """The observer for which the engine should filter this onlooker's events."""
        return EVERYONE if self.open_hands else NOBODY if self.me is None else self.me

    def hands(self, hands: list[list[str]]) -> list[list[str | None]]:
        return [self.shown(hand, seat) for seat, hand in enumerate(hands)]

    def sees(self, *seats: int) -> bool:
        """Whether this onlooker may see the cards of any of these seats."""
        return self.open_hands or self.me in seats

    def shown(self, cards: list[str], *holders: int) -> list[str | None]:
        return [card if self.sees(*holders) else None for card in cards]

    def name(self, seat: int) -> str:
        return "you" if seat == self.me else self.names[seat]

    def whose(self, seat: int, inside: bool = False) -> str:
        """The start of a sentence, unless it is to stand `inside` one."""
        return ("your" if inside else "Your") if seat == self.me else f"{self.names[seat]}'s"

    def does(self, seat: int, verb: str) -> str:
        """The start of a sentence: "You play", or "Fox plays"."""
        if seat == self.me and seat != self.stood_in:
            return f"You {verb}"
        who = f"{self.whose(seat)} stand-in" if seat == self.stood_in else self.names[seat]
        plain = f"{verb}es" if verb.endswith(("s", "ch", "o")) else f"{verb}s"
        return f"{who} {({'are': 'is', 'have': 'has'}).get(verb, plain)}"
