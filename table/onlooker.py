"""Whom the card table speaks to, and what they may see."""

from dataclasses import dataclass

from cardnight.envs.engine.events import EVERYONE, MOST_SEATS

NOBODY = MOST_SEATS  # No table has this seat, so it sees only what lies face up.


@dataclass(frozen=True)
class Onlooker:
    """Whom the table is shown to: the person in seat `me`, or nobody in particular."""

    names: tuple[str, ...]
    me: int | None
    open_hands: bool

    @property
    def observer(self) -> int:
        """Whose share of the events they get."""
        return EVERYONE if self.open_hands else NOBODY if self.me is None else self.me

    def hands(self, hands: list[list[str]]) -> list[list[str | None]]:
        return [self.shown(hand, seat) for seat, hand in enumerate(hands)]

    def sees(self, *seats: int) -> bool:
        """Whether they may see what any of these seats holds."""
        return self.open_hands or self.me in seats

    def shown(self, cards: list[str], *holders: int) -> list[str | None]:
        return [card if self.sees(*holders) else None for card in cards]

    def name(self, seat: int) -> str:
        return "you" if seat == self.me else self.names[seat]

    def whose(self, seat: int) -> str:
        return "Your" if seat == self.me else f"{self.names[seat]}'s"

    def does(self, seat: int, verb: str) -> str:
        """The start of a sentence: "You play", or "Fox plays"."""
        if seat == self.me:
            return f"You {verb}"
        plain = f"{verb}es" if verb.endswith(("s", "ch", "o")) else f"{verb}s"
        return f"{self.names[seat]} {({'are': 'is', 'have': 'has'}).get(verb, plain)}"
